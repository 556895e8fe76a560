/* Algorithms over views, recorded into a flow like any other work. They are ordinary nams, in which no tile waits for
 * another. An error fails the flow.
 *
 * A number is a 32- or 64-bit integer, a float or a double. Floats are combined in an order that depends on the length
 * alone, so the result has the same bits in every run and on every device. */
#ifndef NAM_ALGORITHMS_H
#define NAM_ALGORITHMS_H

#include "collectives.h"
#include "flow.h"

/* Both set the one element of `result`. With no values, that is the operation's identity, as in an exclusive scan. */
#define nam_reduce(flow, result, op, values)                                                              \
    __extension__({                                                                                       \
        NAM_OPERANDS_("nam_reduce", result, values)                                                       \
        nam_reduce_(NAM_HERE_, flow, NAM_NUMBER_(nam_to_), op, NAM_SPAN_(nam_to_), NAM_SPAN_(nam_from_)); \
    })
#define nam_dot(flow, result, a, b)                                                                       \
    __extension__({                                                                                       \
        NAM_OPERANDS_("nam_dot", result, a)                                                               \
        NAM_AUTO_ nam_other_ = (b);                                                                       \
        NAM_ASSERT_(NAM_SAME_ELEMENT_(nam_to_.ptr, nam_other_.ptr), "nam_dot: the element types differ"); \
        nam_dot_(NAM_HERE_, flow, NAM_NUMBER_(nam_to_), NAM_SPAN_(nam_to_), NAM_SPAN_(nam_from_),         \
                 NAM_SPAN_(nam_other_));                                                                  \
    })

/* Both set the one uint64_t of `index` to the place of the first greatest, or least, of the numbers. They pass over
 * NaN, and count -0 as equal to +0. If there is no such number, the place is the length of `values`. */
#define nam_argmax(flow, index, values) NAM_EXTREME_("nam_argmax", false, flow, index, values)
#define nam_argmin(flow, index, values) NAM_EXTREME_("nam_argmin", true, flow, index, values)

/* out[i] combines the values up to i, or before it. `out` has the same length, and may be `values` itself. */
#define nam_inclusive_scan(flow, out, op, values) NAM_SCAN_("nam_inclusive_scan", false, flow, out, op, values)
#define nam_exclusive_scan(flow, out, op, values) NAM_SCAN_("nam_exclusive_scan", true, flow, out, op, values)

/* Copies the values whose byte in `keep` is not zero to the start of `out`, in order, and sets the one uint64_t of
 * `count` to their number. The elements may be of any type; `out` and `keep` are as long as `values`. */
#define nam_compact(flow, out, count, values, keep)                                                    \
    __extension__({                                                                                    \
        NAM_OPERANDS_("nam_compact", out, values)                                                      \
        NAM_AUTO_ nam_count_ = (count);                                                                \
        NAM_AUTO_ nam_keep_ = (keep);                                                                  \
        NAM_CHECK_OUTPUT_("nam_compact", nam_count_, uint64_t);                                        \
        NAM_ASSERT_(sizeof *nam_keep_.ptr == 1, "nam_compact: the flags must be bytes");               \
        nam_compact_(NAM_HERE_, flow, NAM_SPAN_(nam_to_), NAM_SPAN_(nam_count_), NAM_SPAN_(nam_from_), \
                     NAM_SPAN_(nam_keep_));                                                            \
    })

/* Sets each uint32_t counts[k] to the number of keys that equal k, and ignores other keys. They are uint8_t or 32-bit
 * integers. */
#define nam_histogram(flow, counts, keys)                                                \
    __extension__({                                                                      \
        NAM_AUTO_ nam_to_ = (counts);                                                    \
        NAM_AUTO_ nam_from_ = (keys);                                                    \
        NAM_CHECK_OUTPUT_("nam_histogram", nam_to_, uint32_t);                           \
        NAM_ASSERT_(NAM_HOLDS_(nam_from_, uint8_t) || NAM_HOLDS_(nam_from_, uint32_t) || \
                        NAM_HOLDS_(nam_from_, int32_t),                                  \
                    "nam_histogram: the keys must be uint8_t or 32-bit integers");       \
        nam_histogram_(NAM_HERE_, flow, NAM_SPAN_(nam_to_), NAM_SPAN_(nam_from_));       \
    })

/* Sorts up to 2^32 - 1 numbers in rising order, stably. -0 comes before +0, and a NaN lies beyond the infinity of its
 * sign. The values, whose size is a multiple of 4 bytes, move with their keys. An output may be its input itself. */
#define nam_sort(flow, out, keys)                                                                   \
    __extension__({                                                                                 \
        NAM_OPERANDS_("nam_sort", out, keys)                                                        \
        nam_sort_(NAM_HERE_, flow, NAM_NUMBER_(nam_to_), NAM_SPAN_(nam_to_), nam_span_of_(0, 0, 0), \
                  NAM_SPAN_(nam_from_), nam_span_of_(0, 0, 0));                                     \
    })
#define nam_sort_pairs(flow, out_keys, out_values, keys, values)                                                    \
    __extension__({                                                                                                 \
        NAM_OPERANDS_("nam_sort_pairs", out_keys, keys)                                                             \
        NAM_AUTO_ nam_moved_ = (out_values);                                                                        \
        NAM_AUTO_ nam_other_ = (values);                                                                            \
        NAM_ASSERT_(NAM_SAME_ELEMENT_(nam_moved_.ptr, nam_other_.ptr), "nam_sort_pairs: the element types differ"); \
        NAM_ASSERT_(NAM_IS_WRITABLE_(nam_moved_.ptr), "nam_sort_pairs: the slice is read only");                    \
        NAM_ASSERT_(sizeof *nam_other_.ptr % 4 == 0, "nam_sort_pairs: a value's size must be a multiple of 4");     \
        nam_sort_(NAM_HERE_, flow, NAM_NUMBER_(nam_to_), NAM_SPAN_(nam_to_), NAM_SPAN_(nam_moved_),                 \
                  NAM_SPAN_(nam_from_), NAM_SPAN_(nam_other_));                                                     \
    })

/* A view with its element's size. */
typedef struct nam_span_ {
    uintptr_t handle;
    size_t len, size;
} nam_span_;

NAM_INLINE_ nam_span_ nam_span_of_(uintptr_t handle, size_t len, size_t size) {
    nam_span_ span = {handle, len, size};
    return span;
}

typedef enum nam_number_ { NAM_UNSIGNED_, NAM_SIGNED_, NAM_REAL_ } nam_number_;

#define NAM_SPAN_(view) nam_span_of_(NAM_VIEW_(view))
#define NAM_HOLDS_(view, T) NAM_SAME_ELEMENT_((view).ptr, (T *)0)
#define NAM_NUMBER_(view)                                                              \
    __extension__({                                                                    \
        enum {                                                                         \
            nam_real_ = NAM_HOLDS_(view, float) | NAM_HOLDS_(view, double),            \
            nam_signed_ = NAM_HOLDS_(view, int32_t) | NAM_HOLDS_(view, int64_t),       \
            nam_unsigned_ = NAM_HOLDS_(view, uint32_t) | NAM_HOLDS_(view, uint64_t)    \
        };                                                                             \
        NAM_ASSERT_((nam_real_ | nam_signed_ | nam_unsigned_) != 0,                    \
                    "the elements must be 32- or 64-bit integers, floats or doubles"); \
        nam_real_ != 0 ? NAM_REAL_ : nam_signed_ != 0 ? NAM_SIGNED_ : NAM_UNSIGNED_;   \
    })

#define NAM_CHECK_OUTPUT_(call, view, T) \
    NAM_ASSERT_(NAM_HOLDS_(view, T) && NAM_IS_WRITABLE_((view).ptr), call ": the result needs a writable view of " #T)

#define NAM_OPERANDS_(call, to, from)                                                              \
    NAM_AUTO_ nam_to_ = (to);                                                                      \
    NAM_AUTO_ nam_from_ = (from);                                                                  \
    NAM_ASSERT_(NAM_SAME_ELEMENT_(nam_to_.ptr, nam_from_.ptr), call ": the element types differ"); \
    NAM_ASSERT_(NAM_IS_WRITABLE_(nam_to_.ptr), call ": the slice is read only");

#define NAM_SCAN_(call, is_exclusive, flow, out, op, values)                                                          \
    __extension__({                                                                                                   \
        NAM_OPERANDS_(call, out, values)                                                                              \
        nam_scan_(NAM_HERE_, flow, NAM_NUMBER_(nam_to_), op, is_exclusive, NAM_SPAN_(nam_to_), NAM_SPAN_(nam_from_)); \
    })

#define NAM_EXTREME_(call, seeks_least, flow, index, values)                                                 \
    __extension__({                                                                                          \
        NAM_AUTO_ nam_to_ = (index);                                                                         \
        NAM_AUTO_ nam_from_ = (values);                                                                      \
        NAM_CHECK_OUTPUT_(call, nam_to_, uint64_t);                                                          \
        (sizeof *nam_from_.ptr == 8 ? nam_extreme_64_ : nam_extreme_32_)(                                    \
            NAM_HERE_, flow, NAM_NUMBER_(nam_from_), seeks_least, NAM_SPAN_(nam_to_), NAM_SPAN_(nam_from_)); \
    })

NAM_API void nam_reduce_(NAM_SITE_, nam_flow *flow, nam_number_ number, nam_op op, nam_span_ result, nam_span_ values);
NAM_API void nam_dot_(NAM_SITE_, nam_flow *flow, nam_number_ number, nam_span_ result, nam_span_ a, nam_span_ b);
NAM_API void nam_extreme_32_(NAM_SITE_, nam_flow *flow, nam_number_ number, bool seeks_least, nam_span_ index,
                             nam_span_ values);
NAM_API void nam_extreme_64_(NAM_SITE_, nam_flow *flow, nam_number_ number, bool seeks_least, nam_span_ index,
                             nam_span_ values);
NAM_API void nam_scan_(NAM_SITE_, nam_flow *flow, nam_number_ number, nam_op op, bool is_exclusive, nam_span_ out,
                       nam_span_ values);
NAM_API void nam_compact_(NAM_SITE_, nam_flow *flow, nam_span_ out, nam_span_ count, nam_span_ values, nam_span_ keep);
NAM_API void nam_histogram_(NAM_SITE_, nam_flow *flow, nam_span_ counts, nam_span_ keys);
NAM_API void nam_sort_(NAM_SITE_, nam_flow *flow, nam_number_ number, nam_span_ out_keys, nam_span_ out_values,
                       nam_span_ keys, nam_span_ values);

#endif
