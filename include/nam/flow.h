/* Flows: batches of dispatches and transfers. Work behaves as if run in order: within a flow as recorded, across flows
 * as ended. Any number of flows may be open, one thread to each.
 *
 * The first error in recording sticks: nothing in that flow runs, and nam_flow_end returns the code. Using a flow after
 * its end is E1011. */
#ifndef NAM_FLOW_H
#define NAM_FLOW_H

#include "mark.h"
#include "vec.h"

typedef struct nam_flow nam_flow;

/* A moment on the device's clock. */
typedef struct nam_mark {
    nam_device *device_;
    uint64_t serial_;
} nam_mark;

/* nam_flow *nam_flow_begin(nam_device *): starts recording. NULL on failure, which the calls below accept. */
#define nam_flow_begin(device) nam_flow_begin_(NAM_HERE_, device)

/* nam_status nam_flow_end(nam_flow *): submits without waiting, and frees the flow. */
#define nam_flow_end(flow) nam_flow_end_(NAM_HERE_, flow)

/* Discards what was recorded, and frees the flow. */
NAM_API void nam_flow_cancel(nam_flow *flow);

/* nam_run(flow, nam, space, arguments...): records a dispatch. The arguments are checked and converted against the
 * nam's prototype. nam_run_unchecked also allows plain writes through slices and shared pointers: keeping the cells'
 * writes apart is then up to you. */
#define nam_run(flow, nam, ...) NAM_RUN_(false, flow, nam, #nam, __VA_ARGS__)
#define nam_run_unchecked(flow, nam, ...) NAM_RUN_(true, flow, nam, #nam, __VA_ARGS__)

/* Records a copy between two views of equal length that do not overlap. */
#define nam_copy(flow, to, ...)                                                                           \
    __extension__({                                                                                       \
        NAM_AUTO_ nam_to_ = (to);                                                                         \
        NAM_AUTO_ nam_from_ = (__VA_ARGS__);                                                              \
        NAM_ASSERT_(NAM_SAME_ELEMENT_(nam_to_.ptr, nam_from_.ptr), "nam_copy: the element types differ"); \
        NAM_ASSERT_(NAM_IS_WRITABLE_(nam_to_.ptr), "nam_copy: the slice is read only");                   \
        nam_copy_(NAM_HERE_, flow, NAM_VIEW_(nam_to_), (uintptr_t)nam_from_.ptr, nam_from_.len);          \
    })

/* nam_fill(flow, view, T value): records setting every element of a view. */
#define nam_fill(flow, view, ...)                                                                 \
    __extension__({                                                                               \
        NAM_AUTO_ nam_to_ = (view);                                                               \
        NAM_ASSERT_(NAM_IS_WRITABLE_(nam_to_.ptr), "nam_fill: the slice is read only");           \
        NAM_STRICT_(NAM_VALUE_TYPE_(nam_to_.ptr) nam_value_ = (__VA_ARGS__);)                     \
        nam_fill_(NAM_HERE_, flow, NAM_VIEW_(nam_to_), &nam_value_, NAM_IS_ARRAY_(*nam_to_.ptr)); \
    })

/* nam_mark nam_flow_mark(nam_flow *): the moment at which all that was recorded before it has finished. */
#define nam_flow_mark(flow) nam_flow_mark_(NAM_HERE_, flow)

/* double nam_elapsed(nam_mark from, nam_mark to): seconds between two marks, waiting for them; NaN on failure. A
 * device's last 4096 marks stay valid. */
#define nam_elapsed(from, to) nam_elapsed_(NAM_HERE_, from, to)

/* For libraries that record into their caller's flow. */

/* NULL for a flow that is NULL or has ended. */
NAM_API nam_device *nam_flow_device(const nam_flow *flow);

/* The flow's first error so far, or NAM_OK. E1011 for a flow that is NULL or has ended. It reports nothing. */
NAM_API nam_status nam_flow_status(const nam_flow *flow);

/* A nam_vec(T) of `len` elements with unspecified contents, which the flow owns and frees. Later calls on the flow may
 * give the same memory again. `.ptr` is NULL if the flow has failed. */
#define nam_flow_scratch(flow, T, len) NAM_AS_VEC_(nam_vec(T), nam_flow_scratch_(NAM_HERE_, flow, sizeof(T), len))

/* nam_flow_fail(flow, nam_status code, format, ...): reports an error and fails the flow, unless it already has. */
#define nam_flow_fail(flow, code, ...) nam_flow_fail_(NAM_HERE_, flow, code, __VA_ARGS__)

/* How a launch works. For each nam, namcc adds a stub with the nam's own prototype, and registers both. nam_run looks
 * the stub up by the nam's address and calls it, so that the C compiler checks and converts the arguments. The space
 * that it passes is the first member of a nam_launch_. The stub hands the addresses of its arguments to nam_record_. */

typedef void (*nam_function_)(void);

typedef struct nam_launch_ {
    nam_space space;
    nam_flow *flow;
    const char *file;
    int line;
    bool unchecked;
} nam_launch_;

typedef struct nam_entry_ {
    nam_function_ function, stub;
    const void *descriptor;        /* its first word tells whether libnam can read the rest */
    const void *executors[5];      /* machine code for the cpu device */
    void *(*const *globals)(void); /* each gives the address of a global that the nam reads */
    uintptr_t *initial_pointers; /* room for the first value of each of the descriptor's slots that lies in a global */
    const char *overridden;      /* a definition that the nam was compiled with, and that the program does not use */
    const void *reflection;      /* its parameters and their types, for modules */
    /* Does the stub's work for nam_launch: counts the elements of each parameter `T m[h][w]`. NULL if it has none. */
    void (*measure)(const nam_space *space, const void *const *arguments, size_t *lengths);
} nam_entry_;

/* For stubs, which count the elements of `T m[h][w]`. A negative length or an overflow gives more than any vector has.
 */
NAM_INLINE_ size_t nam_times_(size_t count, long long length) {
    return length < 0 || __builtin_mul_overflow(count, (size_t)length, &count) ? SIZE_MAX : count;
}

#define NAM_RUN_(waived, target, nam, name, domain, ...)                                  \
    __extension__({                                                                       \
        nam_space nam_domain_ = domain;                                                   \
        nam_launch_ nam_call_ = {nam_domain_, target, NAM_HERE_, waived};                 \
        nam_function_ nam_stub_ = nam_find_stub_(&nam_call_, (nam_function_)(nam), name); \
        NAM_STRICT_(((__typeof__(&*(nam)))nam_stub_)(&nam_call_.space, ##__VA_ARGS__);)   \
        (void)0;                                                                          \
    })

NAM_API nam_flow *nam_flow_begin_(NAM_SITE_, nam_device *device);
NAM_API nam_status nam_flow_end_(NAM_SITE_, nam_flow *flow);
NAM_API void nam_copy_(NAM_SITE_, nam_flow *flow, uintptr_t to, size_t to_len, size_t size, uintptr_t from,
                       size_t from_len);
/* If `indirect`, the element is an array and `value` points at a pointer to it. */
NAM_API void nam_fill_(NAM_SITE_, nam_flow *flow, uintptr_t to, size_t len, size_t size, const void *value,
                       bool indirect);
NAM_API nam_view_ nam_flow_scratch_(NAM_SITE_, nam_flow *flow, size_t size, size_t len);
NAM_API void nam_flow_fail_(NAM_SITE_, nam_flow *flow, nam_status code, const char *format, ...)
    __attribute__((format(printf, 5, 6)));
NAM_API nam_mark nam_flow_mark_(NAM_SITE_, nam_flow *flow);
NAM_API double nam_elapsed_(NAM_SITE_, nam_mark from, nam_mark to);

/* Never NULL: for a function that is no nam it fails the flow, and returns a function that does nothing. */
NAM_API nam_function_ nam_find_stub_(const nam_launch_ *launch, nam_function_ function, const char *name);
/* `arguments[i]` points at the value of the i-th parameter after the space. */
NAM_API void nam_record_(const nam_space *launch, const nam_entry_ *entry, const void *const *arguments);
NAM_API void nam_register_(const nam_entry_ *entries, size_t count);
NAM_API void nam_unregister_(const nam_entry_ *entries, size_t count);

#endif
