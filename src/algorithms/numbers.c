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
enum { REDUCED = 16 / sizeof(number), SCANNED = 32 / sizeof(number), ROUND = TILE * SCANNED };

static number flipped(Operation how, number x) {
    return _Generic(x, u32: (u32)x ^ (u32)how.flips_sign << 31, u64: (u64)x ^ (u64)how.flips_sign << 63, default: x);
}

/* Combines this cell's share of the `count` values, of which its own first is values[0]. */
static number cell_total(Operation how, const number *values, const number *weights, int count, bool weighs) {
    number total = identity(how.op);
    int at = 0;
    for (; at <= count - REDUCED; at += TILE * REDUCED) {
        const number *run = values + at, *factors = weighs ? weights + at : NULL;
        UNROLLED for (int i = 0; i < REDUCED; i++) total =
            combine(how.op, total, flipped(how, weighs ? run[i] * factors[i] : run[i]));
    }
    UNROLLED for (int i = at; i < at + REDUCED - 1; i++) if (i < count) total =
        combine(how.op, total, flipped(how, weighs ? values[i] * weights[i] : values[i]));
    return total;
}

/* Branches on the operation, so that each gets a specialised loop. */
static number share_of_chunk(Operation how, nam_slice(number) values, nam_slice(number) weights, size_t first,
                             int count) {
    const number *from = values.ptr + first;
    if (weights.len) return cell_total((Operation){NAM_SUM, false}, from, weights.ptr + first, count, true);
    if (how.op == NAM_SUM) return cell_total((Operation){NAM_SUM, false}, from, NULL, count, false);
    if (how.op == NAM_MIN) return cell_total((Operation){NAM_MIN, how.flips_sign}, from, NULL, count, false);
    return cell_total((Operation){NAM_MAX, how.flips_sign}, from, NULL, count, false);
}

static NAM void reduce_chunks(const nam_space *s, nam_slice(number) values, nam_slice(number) weights, Operation how,
                              size_t chunk, nam_slice_mut(number) totals) {
    for (size_t index = s->tile_x; index < totals.len; index += s->size_x / TILE) {
        size_t first = chunk_start(index, chunk), own = s->cell_x * REDUCED;
        int count = (int)min(chunk, values.len - first) - (int)own;
        number total = nam_tile_reduce(s, how.op, share_of_chunk(how, values, weights, first + own, count));
        if (s->cell_x == 0) totals.ptr[index] = flipped(how, total);
    }
}

/* Scans a round of the tile, of which this cell holds `run`, from `carry` on. Returns the next carry. */
static number scan_round(const nam_space *s, Operation how, bool is_exclusive, number carry, number run[SCANNED]) {
    number total = identity(how.op);
    UNROLLED for (size_t i = 0; i < SCANNED; i++) {
        number before = total;
        total = combine(how.op, total, flipped(how, run[i]));
        run[i] = is_exclusive ? before : total;
    }
    nam_scanned(number) cells = nam_tile_scan(s, how.op, total);
    number start = combine(how.op, carry, cells.exclusive);
    UNROLLED for (size_t i = 0; i < SCANNED; i++) run[i] = flipped(how, combine(how.op, start, run[i]));
    return combine(how.op, carry, cells.all);
}

/* With no values, scans `out` in place; with no starts, starts from the identity. Each round's loads are issued one
 * round early. */
static NAM void scan_chunks(const nam_space *s, nam_slice(number) values, nam_slice_mut(number) out,
                            nam_slice(number) starts, Operation how, bool is_exclusive, size_t chunk) {
    size_t first = chunk_start(s->tile_x, chunk), own = s->cell_x * SCANNED;
    uint32_t left = (uint32_t)min(out.len - first, chunk);
    const number *from = (values.len ? values.ptr : out.ptr) + first + own;
    number *to = out.ptr + first + own, run[SCANNED], next[SCANNED] = {0};
    number carry = starts.len ? flipped(how, starts.ptr[s->tile_x]) : identity(how.op);
    if (left >= ROUND) UNROLLED for (size_t i = 0; i < SCANNED; i++) next[i] = from[i];
    for (; left >= ROUND; left -= ROUND, from += ROUND, to += ROUND) {
        UNROLLED for (size_t i = 0; i < SCANNED; i++) run[i] = next[i];
        if (left >= 2 * ROUND) UNROLLED for (size_t i = 0; i < SCANNED; i++) next[i] = from[ROUND + i];
        carry = scan_round(s, how, is_exclusive, carry, run);
        UNROLLED for (size_t i = 0; i < SCANNED; i++) to[i] = run[i];
    }
    if (!left) return;
    int count = (int)left - (int)own;
    UNROLLED for (int i = 0; i < SCANNED; i++) run[i] = i < count ? from[i] : flipped(how, identity(how.op));
    scan_round(s, how, is_exclusive, carry, run);
    UNROLLED for (int i = 0; i < SCANNED; i++) if (i < count) to[i] = run[i];
}

/* Up to TILE whole runs, and room for their totals. */
typedef struct {
    const number *from;
    number *to, *totals;
    size_t cells;
} Runs;

/* Does on one cell what a tile does in scan_round, in the same order, so that floats get the same bits. */
static inline __attribute__((always_inline)) number scan_runs(Operation how, bool is_exclusive, number carry,
                                                              Runs runs) {
    const number *from = runs.from;
    number *to = runs.to, *totals = runs.totals;
    size_t cells = runs.cells;
    for (size_t cell = 0; cell < cells; cell++) {
        number total = identity(how.op);
        UNROLLED for (size_t i = 0; i < SCANNED; i++) {
            number before = total;
            total = combine(how.op, total, flipped(how, from[cell * SCANNED + i]));
            to[cell * SCANNED + i] = is_exclusive ? before : total;
        }
        totals[cell] = total;
    }
    /* Sklansky's scan, as in nam_tile_scan. */
    for (size_t step = 1; step < cells; step *= 2)
        for (size_t middle = step; middle < cells; middle += 2 * step)
            for (size_t cell = middle; cell < min(middle + step, cells); cell++)
                totals[cell] = combine(how.op, totals[middle - 1], totals[cell]);
    for (size_t cell = 0; cell < cells; cell++) {
        number start = combine(how.op, carry, cell ? totals[cell - 1] : identity(how.op));
        UNROLLED for (size_t i = 0; i < SCANNED; i++) to[cell * SCANNED + i] =
            flipped(how, combine(how.op, start, to[cell * SCANNED + i]));
    }
    return combine(how.op, carry, totals[cells - 1]);
}

/* Branches on the operation, so that each gets specialised loops. */
static number scan_runs_by(Operation how, bool is_exclusive, number carry, Runs runs) {
    if (how.op == NAM_SUM) return scan_runs((Operation){NAM_SUM, false}, is_exclusive, carry, runs);
    if (how.op == NAM_MIN) return scan_runs((Operation){NAM_MIN, how.flips_sign}, is_exclusive, carry, runs);
    return scan_runs((Operation){NAM_MAX, how.flips_sign}, is_exclusive, carry, runs);
}

/* scan_chunks for one cell. A last round that ends within a run goes through `copy`. The arrays are tile memory, since
 * local ones would count against the program's stack_bytes. */
static NAM void scan_chunks_serially(const nam_space *s, nam_slice(number) values, nam_slice_mut(number) out,
                                     nam_slice(number) starts, Operation how, bool is_exclusive, size_t chunk,
                                     NAM_TILE number totals[TILE], NAM_TILE number copy[ROUND]) {
    const number *from = values.len ? values.ptr : out.ptr;
    number carry = starts.len ? flipped(how, starts.ptr[s->tile_x]) : identity(how.op);
    for (size_t at = s->tile_x * chunk, end = min(at + chunk, out.len); at < end; at += ROUND) {
        size_t count = min(end - at, ROUND);
        Runs runs = {from + at, out.ptr + at, totals, divide_up(count, SCANNED)};
        if (count % SCANNED) {
            for (size_t i = 0; i < runs.cells * SCANNED; i++) copy[i] = i < count ? from[at + i] : 0;
            runs.from = runs.to = copy;
        }
        carry = scan_runs_by(how, is_exclusive, carry, runs);
        for (size_t i = 0; count % SCANNED && i < count; i++) out.ptr[at + i] = copy[i];
    }
}

static void record_totals(Call call, Operation how, nam_span_ totals, nam_span_ values, nam_span_ weights) {
    enum { MOST_TILES = 1024 }; /* a large GPU holds them all at once, so that none starts late */
    nam_space space = nam_tiled(nam_gpu_x(min(chunk_count(values.len), MOST_TILES) * TILE), TILE);
    nam_run_unchecked(call.flow, reduce_chunks, space, AS(nam_slice(number), values), AS(nam_slice(number), weights),
                      how, chunk_size(values.len), AS(nam_slice_mut(number), totals));
}

void FOR_NUMBER(nam_reduce_)(Call call, Operation how, nam_span_ result, nam_span_ values, nam_span_ weights,
                             nam_span_ totals) {
    record_totals(call, how, totals.len > 1 ? totals : result, values, weights);
    if (totals.len > 1) record_totals(call, how, result, totals, part_of(totals, 0, 0));
}

static void record_scan(Call call, Operation how, bool is_exclusive, nam_span_ out, nam_span_ values,
                        nam_span_ starts) {
    if (values.handle == out.handle) values.len = 0;
    nam_slice(number) from = AS(nam_slice(number), values), carries = AS(nam_slice(number), starts);
    nam_slice_mut(number) to = AS(nam_slice_mut(number), out);
    size_t chunk = chunk_size(out.len);
    if (is_serial(call))
        nam_run_unchecked(call.flow, scan_chunks_serially, serial_space(out.len), from, to, carries, how, is_exclusive,
                          chunk, NAM_TILE_MEM, NAM_TILE_MEM);
    else
        nam_run_unchecked(call.flow, scan_chunks, chunk_space(out.len), from, to, carries, how, is_exclusive, chunk);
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
