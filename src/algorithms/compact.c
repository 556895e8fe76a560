/* Compaction counts what each chunk keeps, scans the counts, and then has each chunk copy from its own start. */
#include "common.h"

enum { RUN = 4 }; /* the neighbours that a cell takes in each round */

/* A bit for each of the RUN elements from `at`, set if the element is kept. */
static uint32_t kept_in_run(const uint8_t *keep, size_t at, size_t end) {
    uint32_t kept = 0;
    UNROLLED for (int i = 0; i < RUN; i++) kept |= (uint32_t)(at + i < end && keep[at + i]) << i;
    return kept;
}

static NAM void count_kept(const nam_space *s, nam_slice(uint8_t) keep, size_t chunk, NAM_PER_TILE uint64_t *count) {
    size_t first = chunk_start(s->tile_x, chunk), end = min(first + chunk, keep.len);
    uint32_t kept = 0;
    for (size_t at = first + s->cell_x * RUN; at < end; at += (size_t)TILE * RUN)
        kept += (uint32_t)__builtin_popcount(kept_in_run(keep.ptr, at, end));
    *count = nam_tile_reduce(s, NAM_SUM, kept);
}

static void copy_element(uint8_t *to, const uint8_t *from, uint32_t size, bool by_words) {
    if (by_words)
        for (uint32_t i = 0; i < size; i += 4)
            __builtin_memcpy(__builtin_assume_aligned(to + i, 4), __builtin_assume_aligned(from + i, 4), 4);
    else
        for (uint32_t i = 0; i < size; i++) to[i] = from[i];
}

static NAM void copy_kept(const nam_space *s, nam_slice(uint8_t) values, nam_slice_mut(uint8_t) out,
                          nam_slice_mut(uint64_t) count, nam_slice(uint8_t) keep, NAM_PER_TILE const uint64_t *start,
                          size_t chunk, uint32_t size, bool by_words) {
    size_t first = chunk_start(s->tile_x, chunk), end = min(first + chunk, keep.len), done = *start;
    for (size_t round = first; round < end; round += (size_t)TILE * RUN) {
        size_t at = round + s->cell_x * RUN;
        uint32_t kept = kept_in_run(keep.ptr, at, end);
        nam_scanned(int) cells = nam_tile_scan(s, NAM_SUM, __builtin_popcount(kept));
        for (size_t to = done + (size_t)cells.exclusive; kept; kept &= kept - 1, to++)
            copy_element(out.ptr + to * size, values.ptr + (at + (size_t)__builtin_ctz(kept)) * size, size, by_words);
        done += (size_t)cells.all;
    }
    if (s->x == s->size_x - 1) count.ptr[0] = done;
}

static NAM void count_serially(const nam_space *s, nam_slice(uint8_t) keep, size_t chunk, uint64_t *count) {
    const uint64_t low_bits = 0x7F7F7F7F7F7F7F7F;
    size_t at = s->tile_x * chunk, end = min(at + chunk, keep.len), kept = 0;
    for (uint64_t flags; at + sizeof flags <= end; at += sizeof flags) {
        __builtin_memcpy(&flags, keep.ptr + at, sizeof flags);
        /* A 1 in each byte that is not 0. The product adds them up in its highest byte. */
        uint64_t ones = ((((flags & low_bits) + low_bits) | flags) & ~low_bits) >> 7;
        kept += ones * 0x0101010101010101 >> 56;
    }
    for (; at < end; at++) kept += keep.ptr[at] != 0;
    *count = kept;
}

/* A branch on each flag would be mispredicted, so small elements are all copied, and overwritten unless kept. */
static inline void overwrite_until(uint8_t *to, const uint8_t *end, const uint8_t *from, const uint8_t *keep,
                                   size_t size) {
    for (; to < end; from += size, to += *keep++ ? size : 0) __builtin_memcpy(to, from, size);
}

static NAM void copy_serially(const nam_space *s, nam_slice(uint8_t) values, nam_slice_mut(uint8_t) out,
                              nam_slice_mut(uint64_t) count, nam_slice(uint8_t) keep, nam_slice(uint64_t) ends,
                              size_t chunk, size_t size) {
    uint8_t *to = out.ptr + (s->tile_x ? ends.ptr[s->tile_x - 1] : 0) * size,
            *end = out.ptr + ends.ptr[s->tile_x] * size;
    const uint8_t *from = values.ptr + s->tile_x * chunk * size, *flags = keep.ptr + s->tile_x * chunk;
    if (s->tile_x == ends.len - 1) count.ptr[0] = ends.ptr[s->tile_x];
    if (size == 4) return overwrite_until(to, end, from, flags, 4);
    if (size == 8) return overwrite_until(to, end, from, flags, 8);
    for (; to < end; from += size)
        if (*flags++) to = (uint8_t *)__builtin_memcpy(to, from, size) + size;
}

static nam_span_ bytes_of(nam_span_ view) { return (nam_span_){view.handle, view.len * view.size, 1}; }

static void record_serially(Call call, nam_span_ out, nam_span_ count, nam_span_ values, nam_span_ keep,
                            nam_span_ ends) {
    size_t chunk = chunk_size(keep.len);
    nam_run(call.flow, count_serially, serial_space(keep.len), AS(nam_slice(uint8_t), keep), chunk,
            (uint64_t *)ends.handle);
    nam_scan_u64_(call, (Operation){NAM_SUM, false}, false, ends, ends, part_of(ends, 0, 1));
    nam_run_unchecked(call.flow, copy_serially, serial_space(keep.len), AS(nam_slice(uint8_t), bytes_of(values)),
                      AS(nam_slice_mut(uint8_t), bytes_of(out)), AS(nam_slice_mut(uint64_t), count),
                      AS(nam_slice(uint8_t), keep), AS(nam_slice(uint64_t), ends), chunk, values.size);
}

void nam_compact_(NAM_SITE_, nam_flow *flow, nam_span_ out, nam_span_ count, nam_span_ values, nam_span_ keep) {
    Call call = {file, line, flow};
    require_length(call, "the output of nam_compact", out, values.len);
    require_length(call, "the view of flags of nam_compact", keep, values.len);
    require_length(call, "the count of nam_compact", count, 1);
    nam_span_ starts = scratch_for(call, chunk_count(keep.len), sizeof(uint64_t));
    if (is_serial(call)) return record_serially(call, out, count, values, keep, starts);
    size_t chunk = chunk_size(keep.len);
    nam_run(flow, count_kept, chunk_space(keep.len), AS(nam_slice(uint8_t), keep), chunk, (uint64_t *)starts.handle);
    nam_scan_u64_(call, (Operation){NAM_SUM, false}, true, starts, starts, part_of(starts, 0, 1));
    nam_run_unchecked(flow, copy_kept, chunk_space(keep.len), AS(nam_slice(uint8_t), bytes_of(values)),
                      AS(nam_slice_mut(uint8_t), bytes_of(out)), AS(nam_slice_mut(uint64_t), count),
                      AS(nam_slice(uint8_t), keep), (const uint64_t *)starts.handle, chunk, (uint32_t)values.size,
                      (values.size | values.handle | out.handle) % 4 == 0);
}
