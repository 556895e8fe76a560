/* Reduction and scan of one type, which NUMBER names. A reduction totals each chunk, and then the totals. A scan totals
 * each chunk, scans the totals, and then scans each chunk from its own start. */
#include "common.h"

typedef uint32_t u32;
typedef uint64_t u64;
typedef float f32;
typedef double f64;
typedef NUMBER number;
NAM_TYPE(number);

#define FOR_NUMBER(prefix) NAM_JOIN_(NAM_JOIN_(prefix, NUMBER), _)
#define identity FOR_NUMBER(nam_identity_)
#define combine FOR_NUMBER(nam_combine_)

/* The neighbours that a cell takes in each round: one 16-byte access in a reduction, and two in a scan. */
enum { REDUCED = 16 / sizeof(number), SCANNED = 32 / sizeof(number) };

static number flipped(Operation how, number x) {
    return _Generic(x, u32: (u32)x ^ (u32)how.flips_sign << 31, u64: (u64)x ^ (u64)how.flips_sign << 63, default: x);
}

/* A cell's share of values[at, end). */
static number cell_total(Operation how, const number *values, const number *weights, size_t at, size_t end,
                         bool weighs) {
    number total = identity(how.op);
    for (; at + REDUCED <= end; at += (size_t)TILE * REDUCED) {
        number x[REDUCED];
        UNROLLED for (int i = 0; i < REDUCED; i++) x[i] = weighs ? values[at + i] * weights[at + i] : values[at + i];
        UNROLLED for (int i = 0; i < REDUCED; i++) total = combine(how.op, total, flipped(how, x[i]));
    }
    for (; at < end; at++) total = combine(how.op, total, flipped(how, weighs ? values[at] * weights[at] : values[at]));
    return total;
}

static NAM void reduce_chunks(const nam_space *s, nam_slice(number) values, nam_slice(number) weights, Operation how,
                              size_t chunk, NAM_PER_TILE number *result) {
    size_t first = chunk_start(s, chunk), at = first + s->cell_x * REDUCED, end = least(first + chunk, values.len);
    number total = weights.len ? cell_total((Operation){NAM_SUM, false}, values.ptr, weights.ptr, at, end, true)
                               : cell_total(how, values.ptr, NULL, at, end, false);
    *result = flipped(how, nam_tile_reduce(s, how.op, total));
}

/* Scans a round of the tile, in which this cell has `count` values, from `carry` on. Returns the next carry. */
static number scan_round(const nam_space *s, Operation how, bool is_exclusive, number carry, const number *from,
                         number *to, size_t count) {
    number run[SCANNED], total = identity(how.op), padding = flipped(how, total);
    UNROLLED for (size_t i = 0; i < SCANNED; i++) run[i] = i < count ? from[i] : padding;
    UNROLLED for (size_t i = 0; i < SCANNED; i++) {
        number before = total;
        total = combine(how.op, total, flipped(how, run[i]));
        run[i] = is_exclusive ? before : total;
    }
    nam_scanned(number) cells = nam_tile_scan(s, how.op, total);
    number start = combine(how.op, carry, cells.exclusive);
    UNROLLED for (size_t i = 0; i < SCANNED; i++) run[i] = flipped(how, combine(how.op, start, run[i]));
    UNROLLED for (size_t i = 0; i < SCANNED; i++) if (i < count) to[i] = run[i];
    return combine(how.op, carry, cells.all);
}

/* With no values it scans `out` in place, and with no starts from the identity. */
static NAM void scan_chunks(const nam_space *s, nam_slice(number) values, nam_slice_mut(number) out,
                            nam_slice(number) starts, Operation how, bool is_exclusive, size_t chunk) {
    enum { ROUND = TILE * SCANNED };
    size_t first = chunk_start(s, chunk), end = least(first + chunk, out.len), own = s->cell_x * SCANNED;
    const number *from = values.len ? values.ptr : out.ptr;
    number carry = starts.len ? flipped(how, starts.ptr[s->tile_x]) : identity(how.op);
    for (; first + ROUND <= end; first += ROUND)
        carry = scan_round(s, how, is_exclusive, carry, from + first + own, out.ptr + first + own, SCANNED);
    if (first < end)
        scan_round(s, how, is_exclusive, carry, from + first + own, out.ptr + first + own,
                   end - least(first + own, end));
}

static void record_totals(Call call, Operation how, nam_span_ totals, nam_span_ values, nam_span_ weights) {
    nam_run(call.flow, reduce_chunks, chunk_space(values.len), AS(nam_slice(number), values),
            AS(nam_slice(number), weights), how, chunk_size(values.len), (number *)totals.handle);
}

void FOR_NUMBER(nam_reduce_)(Call call, Operation how, nam_span_ result, nam_span_ values, nam_span_ weights,
                             nam_span_ totals) {
    record_totals(call, how, totals.len > 1 ? totals : result, values, weights);
    if (totals.len > 1) record_totals(call, how, result, totals, part_of(totals, 0, 0));
}

static void record_scan(Call call, Operation how, bool is_exclusive, nam_span_ out, nam_span_ values,
                        nam_span_ starts) {
    if (values.handle == out.handle) values.len = 0;
    nam_run_unchecked(call.flow, scan_chunks, chunk_space(out.len), AS(nam_slice(number), values),
                      AS(nam_slice_mut(number), out), AS(nam_slice(number), starts), how, is_exclusive,
                      chunk_size(out.len));
}

void FOR_NUMBER(nam_scan_)(Call call, Operation how, bool is_exclusive, nam_span_ out, nam_span_ values,
                           nam_span_ totals) {
    nam_span_ none = part_of(out, 0, 0);
    if (totals.len > 1) {
        record_totals(call, how, totals, values, none);
        record_scan(call, how, true, totals, totals, none);
    }
    record_scan(call, how, is_exclusive, out, values, totals.len > 1 ? totals : none);
}
