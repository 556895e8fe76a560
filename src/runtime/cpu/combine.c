/* The values are combined in the same tree as <nam/collectives.h> uses on a GPU. That of a reduction joins neighbours
 * in pairs, level by level; a last value that has no partner moves up as it is. */
#include "combine.h"

#include "abi/executor.h"
#include "runtime/support/base.h"

#include <nam.h>
#include <string.h>

#define DEFINE_COMBINER(name, T, op)                                                                   \
    static inline T of_two_##name##op(const T *at) { return nam_combine_##name##_(op, at[0], at[1]); } \
    static inline T of_four_##name##op(const T *at) {                                                  \
        return nam_combine_##name##_(op, of_two_##name##op(at), of_two_##name##op(at + 2));            \
    }                                                                                                  \
    static void reduce_##name##op(void *all, void *values, size_t count) {                             \
        T *own = values;                                                                               \
        for (; count % 16 == 0; count /= 4)                                                            \
            for (size_t i = 0; i < count; i += 16) {                                                   \
                T four[4];                                                                             \
                for (size_t j = 0; j < 4; j++) four[j] = of_four_##name##op(own + i + 4 * j);          \
                memcpy(own + i / 4, four, sizeof four);                                                \
            }                                                                                          \
        for (; count > 1; count -= count / 2) {                                                        \
            for (size_t i = 0; i < count / 2; i++) own[i] = of_two_##name##op(own + 2 * i);            \
            if (count % 2) own[count / 2] = own[count - 1];                                            \
        }                                                                                              \
        *(T *)all = *own;                                                                              \
    }                                                                                                  \
    static void scan_##name##op(void *all, void *values, size_t count) {                               \
        T *own = values;                                                                               \
        for (size_t step = 1; step < count; step *= 2)                                                 \
            for (size_t half = step; half < count; half += 2 * step) {                                 \
                T lower = own[half - 1];                                                               \
                for (size_t i = half, end = min(half + step, count); i < end; i++)                     \
                    own[i] = nam_combine_##name##_(op, lower, own[i]);                                 \
            }                                                                                          \
        *(T *)all = own[count - 1];                                                                    \
    }

#define COMBINER(name, T, op) [NAM_COMBINES_##name + op] = {reduce_##name##op, scan_##name##op, sizeof(T)},

#define EACH_OP(X, name, T) X(name, T, NAM_SUM) X(name, T, NAM_MIN) X(name, T, NAM_MAX)
#define EACH_COMBINER(X)      \
    EACH_OP(X, i32, int32_t)  \
    EACH_OP(X, u32, uint32_t) \
    EACH_OP(X, i64, int64_t) EACH_OP(X, u64, uint64_t) EACH_OP(X, f32, float) EACH_OP(X, f64, double)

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
