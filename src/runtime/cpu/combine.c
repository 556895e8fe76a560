/* The values are combined in the same tree as <nam/collectives.h> uses on a GPU. That of a reduction joins neighbours
 * in pairs, level by level; a last value that has no partner moves up as it is. */
#include "combine.h"

#include "abi/executor.h"
#include "runtime/support/base.h"

#include <nam.h>
#include <string.h>

enum { VECTOR_BYTES = 32 };

#ifdef __x86_64__
#define VECTOR_CODE __attribute__((target("avx2")))
#define HAS_VECTORS __builtin_cpu_supports("avx2")
#else
#define VECTOR_CODE
#define HAS_VECTORS true
#endif

/* nam_combine_*_ for each lane of two Vectors. */
#define JOIN_NAM_SUM(a, b) (Vector)((Sums)(a) + (Sums)(b))
#define JOIN_NAM_MIN(a, b) BLEND(((b) < (a)) | ((a) != (a)), b, a)
#define JOIN_NAM_MAX(a, b) BLEND(((b) > (a)) | ((a) != (a)), b, a)
#define BLEND(mask, a, b) (Vector)(((mask) & (__typeof__(mask))(a)) | (~(mask) & (__typeof__(mask))(b)))

#define SPREAD(...) __VA_ARGS__
#define JOIN(op, a, b, left, right) \
    JOIN_##op(__builtin_shufflevector(a, b, SPREAD left), __builtin_shufflevector(a, b, SPREAD right))

/* PAIRS joins neighbours in two vectors. HALVES takes half as many vectors as one has lanes, and leaves the totals of
 * their lower halves in its own, and likewise the upper. TOTALS finishes two of those. Only that last step crosses the
 * middle of a vector, which is slow. */
#define PAIRS_32(op, a, b) JOIN(op, a, b, (0, 2, 8, 10, 4, 6, 12, 14), (1, 3, 9, 11, 5, 7, 13, 15))
#define HALVES_32(op, in)                                                                     \
    ({                                                                                        \
        Vector left = PAIRS_32(op, (in)[0], (in)[1]), right = PAIRS_32(op, (in)[2], (in)[3]); \
        PAIRS_32(op, left, right);                                                            \
    })
#define HALVES_64(op, in) JOIN(op, (in)[0], (in)[1], (0, 4, 2, 6), (1, 5, 3, 7))
#define TOTALS_32(op, a, b) JOIN(op, a, b, (0, 1, 2, 3, 8, 9, 10, 11), (4, 5, 6, 7, 12, 13, 14, 15))
#define TOTALS_64(op, a, b) JOIN(op, a, b, (0, 1, 4, 5), (2, 3, 6, 7))

#define DEFINE_COMBINER(name, T, Sum, bits, op)                                                             \
    static inline T of_two_##name##op(const T *at) { return nam_combine_##name##_(op, at[0], at[1]); }      \
    static inline T of_four_##name##op(const T *at) {                                                       \
        return nam_combine_##name##_(op, of_two_##name##op(at), of_two_##name##op(at + 2));                 \
    }                                                                                                       \
    /* Replaces whole vectors by their totals for as long as it can, and returns how many values remain. */ \
    VECTOR_CODE static size_t fold_##name##op(T *own, size_t count) {                                       \
        typedef T Vector __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(T)), may_alias));         \
        typedef Sum Sums __attribute__((vector_size(VECTOR_BYTES), unused));                                \
        for (size_t lanes = VECTOR_BYTES / sizeof(T); count % (4 * lanes) == 0; count /= lanes)             \
            for (size_t i = 0; i < count / lanes; i += lanes) {                                             \
                const Vector *in = (const Vector *)own + i;                                                 \
                Vector a = HALVES_##bits(op, in), b = a;                                                    \
                if (i + lanes <= count / lanes) b = HALVES_##bits(op, in + lanes / 2);                      \
                *(Vector *)(own + i) = TOTALS_##bits(op, a, b);                                             \
            }                                                                                               \
        return count;                                                                                       \
    }                                                                                                       \
    static void reduce_##name##op(void *all, void *values, size_t count) {                                  \
        T *own = values;                                                                                    \
        if (HAS_VECTORS) count = fold_##name##op(own, count);                                               \
        if (count == 16)                                                                                    \
            for (count = 0; count < 4; count++) own[count] = of_four_##name##op(own + 4 * count);           \
        for (; count > 1 && count != 4; count -= count / 2) {                                               \
            for (size_t i = 0; i < count / 2; i++) own[i] = of_two_##name##op(own + 2 * i);                 \
            if (count % 2) own[count / 2] = own[count - 1];                                                 \
        }                                                                                                   \
        *(T *)all = count == 4 ? of_four_##name##op(own) : *own;                                            \
    }                                                                                                       \
    static void scan_##name##op(void *all, void *values, size_t count) {                                    \
        T *own = values;                                                                                    \
        for (size_t step = 1; step < count; step *= 2)                                                      \
            for (size_t half = step; half < count; half += 2 * step) {                                      \
                T lower = own[half - 1];                                                                    \
                for (size_t i = half, end = min(half + step, count); i < end; i++)                          \
                    own[i] = nam_combine_##name##_(op, lower, own[i]);                                      \
            }                                                                                               \
        *(T *)all = own[count - 1];                                                                         \
    }

#define COMBINER(name, T, Sum, bits, op) [NAM_COMBINES_##name + op] = {reduce_##name##op, scan_##name##op, sizeof(T)},

#define EACH_OP(X, ...) X(__VA_ARGS__, NAM_SUM) X(__VA_ARGS__, NAM_MIN) X(__VA_ARGS__, NAM_MAX)
#define EACH_COMBINER(X)                    \
    EACH_OP(X, i32, int32_t, uint32_t, 32)  \
    EACH_OP(X, u32, uint32_t, uint32_t, 32) \
    EACH_OP(X, i64, int64_t, uint64_t, 64)  \
    EACH_OP(X, u64, uint64_t, uint64_t, 64) \
    EACH_OP(X, f32, float, float, 32)       \
    EACH_OP(X, f64, double, double, 64)

EACH_COMBINER(DEFINE_COMBINER)

static const struct {
    void (*reduce)(void *all, void *values, size_t count), (*scan)(void *all, void *values, size_t count);
    size_t size;
} combiners[] = {EACH_COMBINER(COMBINER)};

void combine_if_requested(char *tile_memory, size_t cells, bool scans) {
    nam_combiner_ *combiner = (nam_combiner_ *)tile_memory;
    uint64_t index = combiner->request - 1;
    combiner->request = 0;
    if (index >= COUNT_OF(combiners) || !combiners[index].size) return;
    if (!scans) return combiners[index].reduce(&combiner->all, combiner->values, cells);
    void *scanned = tile_memory + align_up(sizeof *combiner, NAM_EXECUTOR_LINE);
    memcpy(scanned, combiner->values, cells * combiners[index].size);
    combiners[index].scan(&combiner->all, scanned, cells);
}
