/* Operations across a subgroup or a tile, for use inside nams.
 *
 * A subgroup is nam_subgroup_size cells of a tile with consecutive nam_cell_index; a tile's last may have fewer. All
 * but the first three below are collectives: every cell of the subgroup, or of the tile for nam_tile_*, must reach the
 * same call, trailing ones too. On the cpu device and in a direct call, a subgroup is one cell.
 *
 * Reductions and scans combine values in a tree that the cells' indices fix, so the tile-wide ones give the same bits
 * on every device. */
#ifndef NAM_COLLECTIVES_H
#define NAM_COLLECTIVES_H

#include "types.h"

/* Integer sums wrap. The minimum and maximum pass over NaN, as fmin and fmax do. */
typedef enum nam_op { NAM_SUM, NAM_MIN, NAM_MAX } nam_op;

#ifndef __cplusplus

/* uint32_t nam_subgroup_size(s): a power of two, at most 64. uint32_t nam_lane(s): this cell's place in its subgroup.
 * uint32_t nam_subgroup_index(s): the subgroup's place in its tile. */
#define nam_subgroup_size(space) ((void)(space), NAM_WIDTH_)
#define nam_lane(space) ((uint32_t)nam_cell_index(space) & (NAM_WIDTH_ - 1))
#define nam_subgroup_index(space) ((uint32_t)NAM_SAME_IN_LANES_((uint32_t)nam_cell_index(space) / NAM_WIDTH_))

/* Waits for the subgroup, and orders its accesses to tile memory. */
#define nam_subgroup_sync(space) ((void)(space), NAM_SUBGROUP_SYNC_)

/* uint64_t nam_ballot(s, condition): a bit for each lane whose condition holds. nam_any and nam_all give a bool. */
#define nam_ballot(space, ...) ((void)(space), nam_ballot_(__VA_ARGS__))
#define nam_any(space, ...) (nam_ballot(space, __VA_ARGS__) != 0)
#define nam_all(space, ...) (nam_ballot(space, !(__VA_ARGS__)) == 0)

/* The values below are integers, halves, floats or doubles; narrow integers are promoted, as in arithmetic. */

/* The value of the given lane, which is taken modulo the subgroup's size; unspecified if the tile has no such cell. In
 * a broadcast all lanes name the same one. */
#define nam_shuffle(space, value, lane) ((void)(space), NAM_BY_NUMBER_(nam_shuffle, value)(value, lane))
#define nam_broadcast(space, value, lane) nam_shuffle(space, value, (uint32_t)NAM_SAME_IN_LANES_((uint32_t)(lane)))

/* The values of all cells combined; of those up to this one; and of those before it, where the first gets 0 for a sum
 * and the type's largest or smallest value, or an infinity, for a minimum or a maximum. */
#define nam_subgroup_reduce(space, op, value) \
    NAM_BY_NUMBER_(nam_agreed, value)(NAM_BY_NUMBER_(nam_subgroup_total, value)(space, op, value))
#define nam_subgroup_inclusive_scan(space, op, value) NAM_BY_NUMBER_(nam_subgroup, value)(space, op, value).inclusive
#define nam_subgroup_exclusive_scan(space, op, value) NAM_BY_NUMBER_(nam_subgroup, value)(space, op, value).exclusive

/* The same over the whole tile. Each acts as a nam_sync too, and a reduction is uniform. */
#define nam_tile_reduce(space, op, value) \
    nam_uniform(NAM_BY_NUMBER_(nam_tile_total, value)(__FILE__, __LINE__, space, op, value))
#define nam_tile_inclusive_scan(space, op, value) nam_tile_scan(space, op, value).inclusive
#define nam_tile_exclusive_scan(space, op, value) nam_tile_scan(space, op, value).exclusive

/* The reduction and both scans for the price of one, as the members `all`, `inclusive` and `exclusive` of a
 * nam_scanned(T). */
#define nam_tile_scan(space, op, value) NAM_BY_NUMBER_(nam_tile, value)(__FILE__, __LINE__, space, op, value)
#define nam_scanned(T) __typeof__(nam_tile_scan(NULL, NAM_SUM, (T)0))

// clang-format off
#define NAM_BY_NUMBER_(name, value)                                                                          \
    _Generic(+(value), int: name##_i32_, unsigned: name##_u32_, long: name##_i64_, unsigned long: name##_u64_, \
             long long: name##_i64_, unsigned long long: name##_u64_, float: name##_f32_, double: name##_f64_ \
             NAM_OR_HALF_(name))
#ifdef __FLT16_MAX__
#define NAM_OR_HALF_(name) , nam_half_: name##_f16_
#else
#define NAM_OR_HALF_(name)
#endif
// clang-format on

/* Errors inside a function with this attribute are reported at the user's call. */
#ifdef __NAM_DEVICE__
#define NAM_SEAMLESS_ NAM_INLINE_ __attribute__((nodebug))
#else
#define NAM_SEAMLESS_ NAM_INLINE_
#endif

enum { NAM_MAX_SUBGROUPS_ = 1024 }; /* in a tile */

/* Where one thread runs a whole tile, the cells leave their values here, and the runtime combines them at the next
 * barrier. `request` is 0, or 1 + the nam_op + NAM_COMBINES_ + the type's name. */
enum {
    NAM_COMBINES_i32 = 0,
    NAM_COMBINES_u32 = 4,
    NAM_COMBINES_i64 = 8,
    NAM_COMBINES_u64 = 12,
    NAM_COMBINES_f32 = 16,
    NAM_COMBINES_f64 = 20,
    NAM_COMBINES_f16 = 0 /* never asked for, since libnam's compiler may lack the type */
};
typedef struct {
    uint64_t values[NAM_MAX_SUBGROUPS_], all, request;
} nam_combiner_;

#ifdef __NAM_DEVICE__
uint32_t __nam_is_serial(void) __attribute__((const, nothrow));
extern nam_combiner_ __nam_tile_combiner;
extern uint64_t __nam_tile_scanned[NAM_MAX_SUBGROUPS_]; /* the inclusive scan, if a nam reads it */
uint32_t __nam_subgroup_size(void) __attribute__((const, nothrow));
uint32_t __nam_subgroup_shuffle(uint32_t bits, uint32_t lane) __attribute__((convergent, nothrow));
uint32_t __nam_subgroup_xor(uint32_t bits, uint32_t mask) __attribute__((convergent, nothrow));
uint32_t __nam_subgroup_ballot(uint32_t condition, uint32_t word) __attribute__((convergent, nothrow));
void __nam_subgroup_sync(void) __attribute__((convergent, nothrow));
uint64_t __nam_subgroup_uniform(uint64_t bits) __attribute__((const, nothrow));
/* Tile memory, which only the nams that use it have. */
extern uint32_t __nam_tile_totals32[NAM_MAX_SUBGROUPS_];
extern uint64_t __nam_tile_totals64[NAM_MAX_SUBGROUPS_];

#define NAM_WIDTH_ __nam_subgroup_size()
#define NAM_SAME_IN_LANES_(bits) __nam_subgroup_uniform(bits)
#define NAM_SUBGROUP_SYNC_ __nam_subgroup_sync()

NAM_SEAMLESS_ uint32_t nam_shuffle32_(uint32_t bits, uint32_t lane) {
    return __nam_subgroup_shuffle(bits, lane & (NAM_WIDTH_ - 1));
}

NAM_SEAMLESS_ uint32_t nam_exchange32_(uint32_t bits, uint32_t mask) { return __nam_subgroup_xor(bits, mask); }

NAM_SEAMLESS_ uint64_t nam_ballot_(bool condition) {
    uint32_t low = __nam_subgroup_ballot(condition, 0), high = __nam_subgroup_ballot(condition, 1);
    return (uint64_t)(NAM_WIDTH_ > 32 ? high : 0) << 32 | low;
}

/* Sklansky's scan over the subgroups' totals. Each step reads the totals whose index has the step's bit clear, and
 * writes the others. */
#define NAM_ACROSS_SUBGROUPS_(name, bits)                                                \
    nam_##name##_bits_ *totals = (nam_##name##_bits_ *)__nam_tile_totals##bits;          \
    uint32_t lane = nam_lane(s), group = (uint32_t)nam_cell_index(s) / NAM_WIDTH_;       \
    uint32_t groups = (nam_tile_cells_(s) + NAM_WIDTH_ - 1) / NAM_WIDTH_;                \
    bool is_last = lane == nam_last_lane_(s);                                            \
    if (is_last) totals[group].value = value;                                            \
    nam_sync(s);                                                                         \
    for (uint32_t step = 1; step < groups; step *= 2) {                                  \
        if (group & step) {                                                              \
            value = nam_combine_##name##_(op, totals[(group & -step) - 1].value, value); \
            if (is_last) totals[group].value = value;                                    \
        }                                                                                \
        nam_sync(s);                                                                     \
    }                                                                                    \
    result.inclusive = value;                                                            \
    result.all = totals[groups - 1].value;                                               \
    value = nam_shuffle_##name##_(value, lane - 1);                                      \
    if (lane || group) result.exclusive = lane ? value : totals[group - 1].value;
#define NAM_RETURN_IF_SERIAL_(name)                                                                                  \
    if (sizeof value > 2 && __nam_is_serial()) {                                                                     \
        size_t cell = nam_cell_index(s);                                                                             \
        const nam_##name##_bits_ *scanned = (const nam_##name##_bits_ *)__nam_tile_scanned;                          \
        ((nam_##name##_bits_ *)__nam_tile_combiner.values)[cell].value = value;                                      \
        __nam_tile_combiner.request = 1u + (op == NAM_SUM || op == NAM_MIN ? op : NAM_MAX) + NAM_COMBINES_##name;    \
        nam_sync(s);                                                                                                 \
        return (nam_scanned_##name##_){((nam_##name##_bits_ *)&__nam_tile_combiner.all)->value, scanned[cell].value, \
                                       cell ? scanned[cell - 1].value : nam_identity_##name##_(op)};                 \
    }

/* If one subgroup can hold the totals of all, each subgroup reduces those by itself. */
#define NAM_REDUCE_TOTALS_(name, bits)                                                             \
    uint32_t groups = nam_tile_cells_(s) / NAM_WIDTH_, lane = nam_lane(s);                         \
    if (groups > 1 && groups <= NAM_WIDTH_ && nam_has_whole_subgroups_(s)) {                       \
        nam_##name##_bits_ *totals = (nam_##name##_bits_ *)__nam_tile_totals##bits;                \
        value = nam_butterfly_##name##_(op, value, lane, NAM_WIDTH_, NAM_WIDTH_, true);            \
        if (!lane) totals[(uint32_t)nam_cell_index(s) / NAM_WIDTH_].value = value;                 \
        nam_sync(s);                                                                               \
        value = totals[lane % groups].value;                                                       \
        nam_sync(s);                                                                               \
        return nam_butterfly_##name##_(op, value, lane, groups, groups, !(groups & (groups - 1))); \
    }
#define NAM_SYNC_AT_SITE_(s) ((void)file, (void)line, nam_sync(s))
#define NAM_UNROLLED_ NAM_PRAGMA_(unroll)
#else
#define NAM_WIDTH_ 1u
#define NAM_SAME_IN_LANES_(bits) (bits)
#define NAM_SUBGROUP_SYNC_ (void)0
NAM_SEAMLESS_ uint32_t nam_shuffle32_(uint32_t bits, uint32_t lane) { return (void)lane, bits; }
NAM_SEAMLESS_ uint32_t nam_exchange32_(uint32_t bits, uint32_t mask) { return (void)mask, bits; }
NAM_SEAMLESS_ uint64_t nam_ballot_(bool condition) { return condition; }
#define NAM_REDUCE_TOTALS_(name, bits)
#define NAM_ACROSS_SUBGROUPS_(name, bits)
#define NAM_RETURN_IF_SERIAL_(name)
#define NAM_SYNC_AT_SITE_(s) nam_sync_(file, line, s)
#define NAM_UNROLLED_
#endif

NAM_SEAMLESS_ uint64_t nam_shuffle64_(uint64_t bits, uint32_t lane) {
    uint32_t low = nam_shuffle32_((uint32_t)bits, lane), high = nam_shuffle32_((uint32_t)(bits >> 32), lane);
    return (uint64_t)high << 32 | low;
}

NAM_SEAMLESS_ uint64_t nam_exchange64_(uint64_t bits, uint32_t mask) {
    uint32_t low = nam_exchange32_((uint32_t)bits, mask), high = nam_exchange32_((uint32_t)(bits >> 32), mask);
    return (uint64_t)high << 32 | low;
}

NAM_SEAMLESS_ uint32_t nam_tile_cells_(const nam_space *s) {
    return (uint32_t)(s->tile_size_x * s->tile_size_y * s->tile_size_z);
}

NAM_SEAMLESS_ bool nam_has_whole_subgroups_(const nam_space *s) { return !(nam_tile_cells_(s) & (NAM_WIDTH_ - 1)); }

NAM_SEAMLESS_ uint32_t nam_last_lane_(const nam_space *s) {
    uint32_t cells = nam_tile_cells_(s), mask = NAM_WIDTH_ - 1;
    return (cells & mask) && ((uint32_t)nam_cell_index(s) | mask) >= cells ? (cells - 1) & mask : mask;
}

/* Sklansky's scan: at each step, the upper half of every block takes in the total of the lower. A butterfly
 * reduces by the same tree, over `count` lanes, which is at most `bound`. If it `is_full`, every lane gets the total;
 * but only the first has its operands in order, which a minimum of two zeros shows. */
#define NAM_COLLECTIVES_(name, T, Sum, bits, lowest, highest, is_nan)                                                  \
    typedef union {                                                                                                    \
        T value;                                                                                                       \
        uint##bits##_t word;                                                                                           \
    } nam_##name##_bits_;                                                                                              \
    typedef struct {                                                                                                   \
        T all, inclusive, exclusive;                                                                                   \
    } nam_scanned_##name##_;                                                                                           \
    NAM_SEAMLESS_ T nam_identity_##name##_(nam_op op) { return op == NAM_SUM ? 0 : op == NAM_MIN ? highest : lowest; } \
    NAM_SEAMLESS_ T nam_combine_##name##_(nam_op op, T a, T b) {                                                       \
        if (op == NAM_SUM) return (T)((Sum)a + (Sum)b);                                                                \
        return (op == NAM_MIN ? b < a : b > a) || (is_nan) ? b : a;                                                    \
    }                                                                                                                  \
    NAM_SEAMLESS_ T nam_shuffle_##name##_(T value, uint32_t lane) {                                                    \
        nam_##name##_bits_ both = {value};                                                                             \
        both.word = nam_shuffle##bits##_(both.word, lane);                                                             \
        return both.value;                                                                                             \
    }                                                                                                                  \
    NAM_SEAMLESS_ T nam_agreed_##name##_(T value) {                                                                    \
        nam_##name##_bits_ both = {value};                                                                             \
        both.word = (uint##bits##_t)NAM_SAME_IN_LANES_(both.word);                                                     \
        return both.value;                                                                                             \
    }                                                                                                                  \
    NAM_SEAMLESS_ T nam_prefix_##name##_(const nam_space *s, nam_op op, T value) {                                     \
        uint32_t lane = nam_lane(s);                                                                                   \
        NAM_UNROLLED_ for (uint32_t step = 1; step < 64; step *= 2) {                                                  \
            if (step >= NAM_WIDTH_) continue;                                                                          \
            T lower = nam_shuffle_##name##_(value, (lane & -step) - 1);                                                \
            if (lane & step) value = nam_combine_##name##_(op, lower, value);                                          \
        }                                                                                                              \
        return value;                                                                                                  \
    }                                                                                                                  \
    NAM_SEAMLESS_ T nam_butterfly_##name##_(nam_op op, T value, uint32_t lane, uint32_t count, uint32_t bound,         \
                                            bool is_full) {                                                            \
        NAM_UNROLLED_ for (uint32_t step = 1; step < 64; step *= 2) {                                                  \
            if (step >= bound) continue;                                                                               \
            nam_##name##_bits_ other = {value};                                                                        \
            other.word = nam_exchange##bits##_(other.word, step);                                                      \
            if (is_full || (lane ^ step) < count) value = nam_combine_##name##_(op, value, other.value);               \
        }                                                                                                              \
        return is_full && (op == NAM_SUM || !(T)0.5) ? value : nam_shuffle_##name##_(value, 0);                        \
    }                                                                                                                  \
    NAM_SEAMLESS_ T nam_subgroup_total_##name##_(const nam_space *s, nam_op op, T value) {                             \
        return nam_butterfly_##name##_(op, value, nam_lane(s), nam_last_lane_(s) + 1, NAM_WIDTH_,                      \
                                       nam_has_whole_subgroups_(s));                                                   \
    }                                                                                                                  \
    NAM_SEAMLESS_ nam_scanned_##name##_ nam_subgroup_##name##_(const nam_space *s, nam_op op, T value) {               \
        value = nam_prefix_##name##_(s, op, value);                                                                    \
        T all = nam_shuffle_##name##_(value, nam_last_lane_(s));                                                       \
        T before = nam_shuffle_##name##_(value, nam_lane(s) - 1);                                                      \
        return (nam_scanned_##name##_){all, value, nam_lane(s) ? before : nam_identity_##name##_(op)};                 \
    }                                                                                                                  \
    NAM_SEAMLESS_ nam_scanned_##name##_ nam_tile_##name##_(NAM_SITE_, const nam_space *s, nam_op op, T value) {        \
        NAM_RETURN_IF_SERIAL_(name)                                                                                    \
        value = nam_prefix_##name##_(s, op, value);                                                                    \
        nam_scanned_##name##_ result = {value, value, nam_identity_##name##_(op)};                                     \
        NAM_ACROSS_SUBGROUPS_(name, bits)                                                                              \
        NAM_SYNC_AT_SITE_(s);                                                                                          \
        return result;                                                                                                 \
    }                                                                                                                  \
    NAM_SEAMLESS_ T nam_tile_total_##name##_(NAM_SITE_, const nam_space *s, nam_op op, T value) {                      \
        NAM_REDUCE_TOTALS_(name, bits)                                                                                 \
        return nam_tile_##name##_(file, line, s, op, value).all;                                                       \
    }

NAM_COLLECTIVES_(i32, int32_t, uint32_t, 32, INT32_MIN, INT32_MAX, false)
NAM_COLLECTIVES_(u32, uint32_t, uint32_t, 32, 0, UINT32_MAX, false)
NAM_COLLECTIVES_(i64, int64_t, uint64_t, 64, INT64_MIN, INT64_MAX, false)
NAM_COLLECTIVES_(u64, uint64_t, uint64_t, 64, 0, UINT64_MAX, false)
NAM_COLLECTIVES_(f32, float, float, 32, -__builtin_inff(), __builtin_inff(), __builtin_isnan(a))
NAM_COLLECTIVES_(f64, double, double, 64, -__builtin_inf(), __builtin_inf(), __builtin_isnan(a))
#ifdef __FLT16_MAX__
NAM_COLLECTIVES_(f16, nam_half_, float, 32, (nam_half_)-__builtin_inff(), (nam_half_)__builtin_inff(),
                 __builtin_isnan((float)a))
#endif

#endif

#endif
