/* Which iterations of a worksharing loop a thread gets. Every schedule is worked out from the thread's number alone, so
 * each run gives the same iterations to the same threads. */
#include "device/openmp/openmp.h"

INLINE nam_omp_share range(uint64_t first, uint64_t count, uint64_t begin, uint64_t length, uint64_t stride) {
    return (nam_omp_share){.lower = first + begin,
                           .upper = first + begin + length - 1,
                           .stride = stride,
                           .base = first + begin,
                           .step = 1,
                           .limit = first + begin + length,
                           .is_last = length && begin + length == count};
}

/* The first members take one more than the others. */
INLINE nam_omp_share block(uint64_t first, uint64_t count, uint64_t member, uint64_t members) {
    uint64_t each = count / members, rest = count - each * members, length = each + (member < rest);
    return range(first, count, member * each + least(member, rest), length, length);
}

/* The stride ends at the loop's end, so that the counter does not overflow. */
INLINE nam_omp_share chunks(uint64_t first, uint64_t count, uint64_t chunk, uint64_t member, uint64_t members) {
    uint64_t begin = least(member * chunk, count), left = count - begin;
    nam_omp_share share = range(first, count, begin, least(chunk, left), least(members * chunk, left));
    share.is_last = count && (count - 1) / chunk % members == member;
    share.is_in_chunks = true, share.next = first + begin, share.end = first + count;
    return share;
}

/* Neighbours take neighbouring iterations, so that their accesses coalesce. */
INLINE nam_omp_share in_turns(uint64_t first, uint64_t count, uint64_t member, uint64_t members) {
    return (nam_omp_share){.base = first + member,
                           .step = members,
                           .limit = first + count,
                           .start = first,
                           .is_last = count && (count - 1) % members == member};
}

INLINE nam_omp_share whole(uint64_t first, uint64_t count, bool is_last) {
    nam_omp_share share = range(first, count, 0, count, count);
    share.is_once = true, share.is_last = is_last;
    return share;
}

/* Among the teams, or among the threads of the innermost parallel region. */
void __nam_omp_share(nam_omp_share *share, uint32_t flags, uint64_t first, uint64_t count, uint64_t chunk) {
    uint64_t member = flags & NAM_OMP_DISTRIBUTES ? self.tile : self.task.thread;
    uint64_t members = flags & NAM_OMP_DISTRIBUTES ? self.tiles : self.task.threads;
    if (flags & NAM_OMP_IS_RUNTIME) {
        chunk = self.task.chunk ?: 1;
        if (!self.task.chunk && (self.task.schedule & ~MONOTONIC) == STATIC_SCHEDULE) flags &= ~NAM_OMP_IS_CHUNKED;
    }
    if (flags & NAM_OMP_IS_ORDERED)
        *share = member ? range(first, count, count, 0, 0) : range(first, count, 0, count, count);
    else if ((flags & NAM_OMP_MAY_STEP) && !(flags & NAM_OMP_DISTRIBUTES))
        *share = in_turns(first, count, member, members);
    else if (flags & NAM_OMP_IS_CHUNKED)
        *share = chunks(first, count, chunk, member, members);
    else
        *share = block(first, count, member, members);
}

INLINE nam_omp_share part_of_grid(uint32_t flags, uint64_t first, uint64_t count, uint64_t chunk) {
    uint64_t cell = (uint64_t)self.tile * self.cells + self.cell, cells = (uint64_t)self.tiles * self.cells;
    if (!(flags & NAM_OMP_MAY_STEP))
        return flags & NAM_OMP_IS_CHUNKED ? chunks(first, count, chunk, cell, cells) : block(first, count, cell, cells);
    uint64_t each = (count + cells - 1) / cells * self.cells, begin = least(self.tile * each, count);
    uint64_t length = least(each, count - begin);
    nam_omp_share share = in_turns(first + begin, length, self.cell, self.cells);
    share.is_last &= begin + length == count;
    return share;
}

/* For NAM_OMP_BLOCKS. An outer loop gets the flags of the one within, to tell which cell has the last iteration. */
void __nam_omp_share_grid(nam_omp_share *share, uint32_t flags, uint64_t first, uint64_t count, uint64_t chunk) {
    *share = part_of_grid(flags, first, count, chunk);
    if (flags & NAM_OMP_IS_OUTER) *share = whole(first, count, share->is_last);
}

/* For NAM_OMP_CELLS. */
void __nam_omp_share_cell(nam_omp_share *share, uint32_t flags, uint64_t first, uint64_t count, uint64_t iteration) {
    *share = range(first, count, iteration, 1, count - iteration);
    share->is_once = true;
    if (flags & NAM_OMP_IS_OUTER) *share = whole(first, count, share->is_last);
}

/* Moves on to the next chunk of a loop that asks for each. Returns whether there is one. */
uint32_t __nam_omp_next_chunk(nam_omp_share *share) {
    if (!share->is_in_chunks) {
        bool is_first = !share->next;
        share->next = 1;
        return is_first;
    }
    uint64_t length = share->limit - share->base;
    if (share->next >= share->end) return false;
    share->lower = share->base = share->next;
    share->limit = least(share->next + length, share->end);
    share->upper = share->limit - 1;
    share->next += share->stride;
    return true;
}
