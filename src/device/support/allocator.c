/* A lock-free bitmap allocator. A block is a run of granules, and a cell owns it once it has set their bits in `used`.
 * There are no size classes, free lists or headers. So freed neighbours merge by themselves, no cell ever waits for
 * another, and an overrun cannot damage the bookkeeping.
 *
 * First fit would fragment the heap least, but would send every cell to the same word. So cells approximate it by
 * random probing, in a window that starts at the bottom of the heap and grows by an eighth, one level, after each pair
 * of misses. The level of the last success is kept for each power of two of sizes, and the next search starts somewhat
 * below it. Small blocks thus fill the holes low down, and leave long runs to large ones. Past the top level a cell
 * visits every part of the heap before it gives up. docs/internals/heap.md has more. */
#include "device/support/heap.h"

enum { LEVELS_TO_DOUBLE = 8, TOP_LEVEL = 6 * LEVELS_TO_DOUBLE, LEVELS_BACK = 6 };

/* A search of no more steps than this is cheap, and so does not rely on another's refusal. */
enum { SHORT_SWEEP = 256 };

/* So many neighbouring cells probe neighbouring places, which coalesces a subgroup's accesses. */
enum { NEIGHBOURS = 32 };

enum { CELLS_TO_A_CURSOR = 1024 };

/* Just past the cell's latest block, where it looks first. */
static _Thread_local uint32_t cursor;

INLINE uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }
INLINE uint32_t scaled(uint32_t fraction, uint32_t whole) { return (uint32_t)((uint64_t)fraction * whole >> 32); }

INLINE uint32_t mix(uint32_t bits) {
    bits = (bits ^ bits >> 16) * 0x7FEB352D;
    bits = (bits ^ bits >> 15) * 0x846CA68B;
    return bits ^ bits >> 16;
}

/* ---- Runs of granules ---- */

INLINE void release_run(Heap heap, uint32_t first, uint32_t last) {
    for (uint32_t word = first / BITS; word <= last / BITS; word++)
        clear_bits(&heap.state->used[word], bits_in(word, first, last));
}

/* Takes the run unless another cell has any of it. It goes from the top down. So of two overlapping claims the lower
 * always succeeds, and a search that meets an unfinished one skips all of it. */
INLINE bool claim_run(Heap heap, uint32_t first, uint32_t last) {
    for (uint32_t word = last / BITS;; word--) {
        uint32_t wanted = bits_in(word, first, last), taken = set_bits(&heap.state->used[word], wanted) & wanted;
        if (taken) {
            clear_bits(&heap.state->used[word], wanted & ~taken);
            release_run(heap, (word + 1) * BITS, last);
            return false;
        }
        if (word == first / BITS) return true;
    }
}

/* The next two move `*at` past starts that cannot have `count` free granules, and say whether it now has them. */

INLINE bool seek_short_run(Heap heap, uint32_t *at, uint32_t count) {
    const uint32_t *words = &heap.state->used[*at / BITS];
    uint64_t starts = ~((uint64_t)peek(words + 1) << BITS | peek(words));
    for (uint32_t run = 1; run < count; run *= 2) starts &= starts >> least(run, count - run);
    uint32_t found = (uint32_t)starts & -bit_of(*at);
    *at = *at / BITS * BITS + (found ? (uint32_t)__builtin_ctz(found) : BITS);
    return found;
}

/* Looks from the far end, as Boyer and Moore's string search does, so that a full heap takes one load for each run. */
INLINE bool seek_long_run(Heap heap, uint32_t *at, uint32_t count) {
    uint32_t last = *at + count - 1, word = last / BITS, used;
    while (!(used = peek(&heap.state->used[word]) & bits_in(word, *at, last)) && word != *at / BITS) word--;
    if (used) *at = (word + 1) * BITS - (uint32_t)__builtin_clz(used);
    return !used;
}

typedef struct {
    uint32_t count, align; /* in granules */
    uint32_t span;         /* the starts that one attempt looks at: a multiple of `count`, and most of a word or more */
} Request;

INLINE uint32_t padding_at(Heap heap, uint32_t granule, uint32_t align) {
    return -(uint32_t)((uintptr_t)address_of(heap, granule) / GRANULE) & (align - 1);
}

/* Claims the first free run that starts in a span, or gives NO_GRANULE. If another cell gets there first, it looks
 * again only if it `persists`. */
INLINE uint32_t take_from_span(Heap heap, Request request, uint32_t at, bool persists) {
    uint32_t stop = least(at + request.span, heap.count - request.count + 1);
    while ((at += padding_at(heap, at, request.align)) < stop) {
        bool is_free = (request.count <= BITS ? seek_short_run : seek_long_run)(heap, &at, request.count);
        if (!is_free || at >= stop || padding_at(heap, at, request.align)) continue;
        if (claim_run(heap, at, at + request.count - 1)) return at;
        if (!persists) break;
    }
    return NO_GRANULE;
}

/* ---- Where to look ---- */

/* In granules: from a 64th of the heap to all of it. */
INLINE uint32_t window_at(Heap heap, uint32_t level) {
    uint32_t eighths = LEVELS_TO_DOUBLE + level % LEVELS_TO_DOUBLE;
    return heap.count / LEVELS_TO_DOUBLE * eighths >> (TOP_LEVEL / LEVELS_TO_DOUBLE - level / LEVELS_TO_DOUBLE);
}

/* Each level has two probes: anywhere in its window, and then in the part that the window has just gained. Places are
 * multiples of the size, so that equal blocks leave no gaps. */
INLINE uint32_t place_of_probe(Heap heap, uint32_t count, uint32_t probe, uint32_t random, uint32_t neighbour) {
    uint32_t places = window_at(heap, probe / 2) / count + 1;
    uint32_t choices = probe % 2 ? places / LEVELS_TO_DOUBLE + 1 : places;
    return (places - 1 - (scaled(random, choices) + neighbour) % choices) * count;
}

/* Differs between most cells, and is consecutive within a row. */
INLINE uint32_t cell_key(void) {
    uint32_t key = 0;
#pragma unroll
    for (uint32_t axis = 0; axis < 3; axis++)
        key += (__nam_group_id(axis) * __nam_tile_size(axis) + __nam_cell_id(axis)) * (axis ? mix(axis) << 5 : 1);
    return key;
}

/* A search for a block too large for this number is short, and never asks. */
INLINE uint32_t aligned_refusal(Request request) {
    return request.count >> 27 ? 0 : request.count << 5 | (uint32_t)__builtin_ctz(request.align);
}

INLINE bool was_refused(Heap heap, Request request) {
    return peek(&heap.state->refused) - 1 < request.count ||
           (request.align > 1 && peek(&heap.state->refused_aligned) == aligned_refusal(request));
}

/* A run with room for the block and for all its padding would have served. */
INLINE void note_refusal(Heap heap, Request request) {
    if (request.align > 1) __atomic_store_n(&heap.state->refused_aligned, aligned_refusal(request), __ATOMIC_RELAXED);
    __atomic_store_n(&heap.state->refused, request.count + request.align - 1, __ATOMIC_RELAXED);
}

/* The attempts are numbered: the cursor, then the probes up to the top level, and then the sweep. That takes the spans
 * in steps of an odd stride modulo a power of two, and so meets each once, in an order of its own. */
INLINE uint32_t find_room(Heap heap, Request request, uint32_t key) {
    enum { SWEEP = 2 * (TOP_LEVEL + 1) };
    uint32_t *hint = &heap.state->levels[__builtin_clz(request.count)], level = peek(hint);
    uint32_t seed = mix(key / NEIGHBOURS + mix(cursor));
    uint32_t spans = (heap.count - request.count) / request.span + 1, sweep_mask = ~0u >> __builtin_clz(spans);
    bool is_at_cursor = cursor && cursor < window_at(heap, level);
    uint32_t attempt = 2 * (level - least(level, LEVELS_BACK)), found;
    for (;; attempt += !is_at_cursor, is_at_cursor = false) {
        uint32_t at = cursor;
        if (attempt >= SWEEP) {
            if (spans > SHORT_SWEEP && was_refused(heap, request)) return NO_GRANULE;
            if (attempt - SWEEP > sweep_mask) break;
            at = least((mix(key + seed) + attempt * (seed | 1)) & sweep_mask, spans) * request.span;
        } else if (!is_at_cursor) {
            at = place_of_probe(heap, request.count, attempt, mix(seed + attempt), key % NEIGHBOURS);
        }
        if ((found = take_from_span(heap, request, at, attempt >= SWEEP)) == NO_GRANULE) continue;
        uint32_t reached = least(attempt / 2, TOP_LEVEL);
        if (!is_at_cursor && reached != level) __atomic_store_n(hint, reached, __ATOMIC_RELAXED);
        return found;
    }
    note_refusal(heap, request);
    return NO_GRANULE;
}

/* ---- Blocks ---- */

INLINE uint32_t granules_for(uint64_t bytes) { return bytes ? (uint32_t)((bytes - 1) / GRANULE) + 1 : 1; }
INLINE bool may_fit(Heap heap, uint64_t bytes) { return bytes <= (uint64_t)heap.count * GRANULE; }

/* This fence and the one in __nam_release order the accesses by a block's last owner before those by its next. */
INLINE void finish_claim(Heap heap, uint32_t last) {
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    set_bits(&heap.marks[last / BITS].ends, bit_of(last));
    cursor = last + 1;
}

void *__nam_allocate(uint64_t bytes, uint64_t align) {
    Heap heap = the_heap();
    uint32_t first = NO_GRANULE, count = granules_for(bytes), key = cell_key();
    /* A CPU runs neighbouring cells one after another, so each can go on where the last one stopped. */
    uint32_t *handed_on = heap.state->cursors[key / CELLS_TO_A_CURSOR % NAM_SHARED_CURSORS];
    bool hands_on = __nam_subgroup_size() == 1;
    if (hands_on && !cursor) cursor = peek(handed_on);
    if (may_fit(heap, bytes) && may_fit(heap, align))
        first =
            find_room(heap, (Request){count, granules_for(align), count < BITS ? BITS / count * count : count}, key);
    if (first == NO_GRANULE) {
        __atomic_fetch_add(&((nam_status_block *)__nam_header()->status)->failed_allocations, 1, __ATOMIC_RELAXED);
        return NULL;
    }
    finish_claim(heap, first + count - 1);
    if (hands_on) __atomic_store_n(handed_on, cursor, __ATOMIC_RELAXED);
    return address_of(heap, first);
}

void __nam_release(uint64_t address) {
    Heap heap = the_heap();
    uint32_t first = granule_at(heap, address);
    if (first == NO_GRANULE) return;
    uint32_t last = last_of_block(heap, first);
    if (is_guard(heap, last)) clear_bits(&heap.marks[last / BITS].guards, bit_of(last));
    clear_bits(&heap.marks[last / BITS].ends, bit_of(last));
    __atomic_thread_fence(__ATOMIC_RELEASE);
    release_run(heap, first, last);
    if (!peek(&heap.state->refused)) return;
    __atomic_store_n(&heap.state->refused_aligned, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&heap.state->refused, 0, __ATOMIC_RELAXED);
}

uint64_t __nam_block_size(uint64_t address) {
    Heap heap = the_heap();
    uint32_t first = granule_at(heap, address);
    if (first == NO_GRANULE) return UINT64_MAX;
    uint32_t last = last_of_block(heap, first);
    return is_guard(heap, last) ? *size_in_guard(heap, last) : (uint64_t)(last - first + 1) * GRANULE;
}

void *__nam_resize(uint64_t address, uint64_t old_bytes, uint64_t bytes) {
    Heap heap = the_heap();
    uint32_t first = granule_at(heap, address);
    uint32_t last = first + granules_for(old_bytes) - 1, new_last = first + granules_for(bytes) - 1;
    if (first == NO_GRANULE || !may_fit(heap, bytes) || new_last >= heap.count) return NULL;
    /* A checked block goes on to its red zone. */
    if (old_bytes % GRANULE || !old_bytes || !(peek(&heap.marks[last / BITS].ends) & bit_of(last))) return NULL;
    if (new_last > last) {
        if (is_used(heap, last + 1) || !claim_run(heap, last + 1, new_last)) return NULL;
        clear_bits(&heap.marks[last / BITS].ends, bit_of(last));
    }
    if (new_last != last) finish_claim(heap, new_last);
    return address_of(heap, first);
}
