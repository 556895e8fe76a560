/* Reductions. A record holds one thread's values of all of a construct's variables. Records are combined in a tree
 * that the threads' numbers fix, with the earlier one on the left, so the result has the same bits in every run. */
#include "device/openmp/openmp.h"

/* Combines the second record into the first. `layout` says where each variable lies. */
typedef void Combine(char *into, char *from, const uint64_t *layout);

/* Leaves the total in the first record. Every thread must call this. Where one of the host's threads runs the whole
 * tile, barriers cost more than sharing the work gains. */
INLINE void fold(char *records, uint64_t bytes, uint32_t count, Combine *combine, const uint64_t *layout) {
    if (__nam_is_serial()) {
        if (count > 1) sync_team();
        for (uint32_t step = 1; self.cell == 0 && step < count; step *= 2)
            for (uint32_t left = 0; left + step < count; left += 2 * step)
                combine(records + left * bytes, records + (left + step) * bytes, layout);
        return;
    }
    for (uint32_t step = 1; step < count; step *= 2) {
        sync_team();
        uint32_t left = 2 * step * self.cell;
        if (left + step < count) combine(records + left * bytes, records + (left + step) * bytes, layout);
    }
}

/* Returns whether the cell is the one that has the total. */
uint32_t __nam_omp_reduce_team(char *records, uint64_t bytes, uint32_t count, Combine *combine,
                               const uint64_t *layout) {
    fold(records, bytes, count, combine, layout);
    return self.cell == 0;
}

/* Each tile leaves its total among the partial results, which lie `stride` apart, and counts its arrival. The last to
 * arrive combines them all, so no tile waits for another. `records` has room for `room`, of which `count` are filled.
 */
uint32_t __nam_omp_reduce_grid(char *records, uint64_t bytes, uint32_t count, Combine *combine, const uint64_t *layout,
                               uint32_t room, char *partials, uint64_t stride, uint32_t *arrivals, uint32_t *is_last) {
    fold(records, bytes, count, combine, layout);
    if (self.tiles == 1) return self.cell == 0;
    if (self.cell == 0) {
        __builtin_memcpy(__builtin_assume_aligned(partials + self.tile * stride, 8),
                         __builtin_assume_aligned(records, 8), bytes);
        *is_last = __atomic_add_fetch(arrivals, 1, __ATOMIC_ACQ_REL) == self.tiles;
        if (*is_last) __atomic_store_n(arrivals, 0, __ATOMIC_RELAXED);
    }
    __nam_sync();
    if (!*is_last) return false;
    uint32_t used = (uint32_t)least(room, self.tiles);
    if (self.cell < used) {
        char *own = records + self.cell * bytes;
        __builtin_memcpy(__builtin_assume_aligned(own, 8), __builtin_assume_aligned(partials + self.cell * stride, 8),
                         bytes);
        for (uint32_t tile = self.cell + used; tile < self.tiles; tile += used)
            combine(own, partials + tile * stride, layout);
    }
    fold(records, bytes, used, combine, layout);
    return self.cell == 0;
}
