/* Each tile counts the first bins in its own memory and adds them to the result at the end. Later bins, which are hit
 * too seldom to contend, are counted in the result itself. */
#include "common.h"

#include <stdatomic.h>

enum { TILE_BINS = 2048, THREAD_BINS = 1 << 16 };

static void add(_Atomic uint32_t *count, uint32_t amount) {
    atomic_fetch_add_explicit(count, amount, memory_order_relaxed);
}

/* One of the two slices of keys is empty. */
static NAM void count_keys(const nam_space *s, nam_slice(uint8_t) bytes, nam_slice(uint32_t) words,
                           nam_slice_atomic(uint32_t) counts, size_t chunk, NAM_TILE _Atomic uint32_t own[TILE_BINS]) {
    size_t first = chunk_start(s->tile_x, chunk), end = min(first + chunk, bytes.len + words.len);
    size_t own_bins = min(counts.len, TILE_BINS);
    for (size_t bin = s->cell_x; bin < own_bins; bin += TILE) atomic_store_explicit(&own[bin], 0, memory_order_relaxed);
    nam_sync(s);
    for (size_t at = first + s->cell_x; at < end; at += TILE) {
        uint32_t key = bytes.len ? bytes.ptr[at] : words.ptr[at];
        if (key < own_bins)
            add(&own[key], 1);
        else if (key < counts.len)
            add(&counts.ptr[key], 1);
    }
    nam_sync(s);
    for (size_t bin = s->cell_x; bin < own_bins; bin += TILE) {
        uint32_t count = atomic_load_explicit(&own[bin], memory_order_relaxed);
        if (count) add(&counts.ptr[bin], count);
    }
}

/* On the cpu device, the runtime has each thread count in a private copy of up to THREAD_BINS bins. */
static NAM void count_key(const nam_space *s, nam_slice(uint8_t) bytes, nam_slice(uint32_t) words,
                          nam_slice_atomic(uint32_t) counts) {
    size_t at = nam_index(s);
    if (at >= bytes.len + words.len) return;
    uint32_t key = bytes.len ? bytes.ptr[at] : words.ptr[at];
    if (key < counts.len) add(&counts.ptr[key], 1);
}

void nam_histogram_(NAM_SITE_, nam_flow *flow, nam_span_ counts, nam_span_ keys) {
    Call call = {file, line, flow};
    nam_span_ none = part_of(counts, 0, 0), bytes = keys.size == 1 ? keys : none, words = keys.size == 1 ? none : keys;
    nam_fill(flow, AS(nam_slice_mut(uint32_t), counts), 0);
    if (is_serial(call) && counts.len <= THREAD_BINS)
        nam_run(flow, count_key, nam_gpu_xy(min(keys.len, CHUNK_UNIT), divide_up(keys.len, CHUNK_UNIT)),
                AS(nam_slice(uint8_t), bytes), AS(nam_slice(uint32_t), words), AS(nam_slice_atomic(uint32_t), counts));
    else
        nam_run(flow, count_keys, chunk_space(keys.len), AS(nam_slice(uint8_t), bytes), AS(nam_slice(uint32_t), words),
                AS(nam_slice_atomic(uint32_t), counts), chunk_size(keys.len), NAM_TILE_MEM);
}
