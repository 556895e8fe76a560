/* The single-pass scan of integers of BITS bits, which may be combined in any order.
 *
 * This is decoupled look-back (Merrill and Garland, 2016), with fallback (Smith, Levien and Owens, 2025). A tile takes
 * the next chunk, and publishes the chunk's own total in a status. It then adds up the statuses of the chunks before,
 * going back until one holds an inclusive total, and publishes its own inclusive total.
 *
 * Vulkan does not promise that another tile makes progress. So a status that stays empty is given up on, and the
 * waiting subgroup works out that chunk's total from the input, which therefore must not be overwritten.
 *
 * Each word of a status is valid by itself, so relaxed atomics are enough. Statuses start as zeros. */
#include "common.h"

#include <stdatomic.h>

/* How often an empty status is read before the fallback. */
#ifndef PATIENCE
#define PATIENCE 128
#endif

/* The tests define this, to have some chunks act as if their tiles had stalled. */
#ifndef PUBLISHES
#define PUBLISHES(chunk) true
#endif

typedef NAM_JOIN_(NAM_JOIN_(uint, BITS), _t) number;
NAM_TYPE(number);

/* A tile has GROUPS subgroups. Each reads ROWS rows, in which every lane has a run of 16 bytes. */
enum { GROUPS = 8, ROWS = 8, RUN = 16 / sizeof(number), HELD = ROWS * RUN };

/* Every operation is a sum or an unsigned maximum of the values with some bits flipped. Both start from 0. */
typedef struct {
    nam_op op;
    number flip;
    bool is_exclusive;
} Scan;

static number combine(Scan scan, number a, number b) { return scan.op == NAM_SUM ? a + b : a > b ? a : b; }

/* A status has a part of the total in each word, below the state. It counts only when all words have the same state. */
typedef enum { EMPTY, OWN, INCLUSIVE } State;
enum { PART_BITS = 30, PARTS = BITS / PART_BITS + 1 };

typedef struct {
    State state;
    number total;
} Status;

static uint32_t get(_Atomic uint32_t *word) { return atomic_load_explicit(word, memory_order_relaxed); }
static void set(_Atomic uint32_t *word, uint32_t to) { atomic_store_explicit(word, to, memory_order_relaxed); }

static void publish(_Atomic uint32_t *statuses, uint32_t chunk, Status status) {
    if (!PUBLISHES(chunk)) return;
    UNROLLED for (int i = 0; i < PARTS; i++)
        set(&statuses[(size_t)chunk * PARTS + i],
            status.state << PART_BITS | (uint32_t)(status.total >> i * PART_BITS) % (1u << PART_BITS));
}

static Status status_of(_Atomic uint32_t *statuses, uint32_t chunk) {
    uint32_t words[PARTS];
    UNROLLED for (int i = 0; i < PARTS; i++) words[i] = get(&statuses[(size_t)chunk * PARTS + i]);
    Status status = {words[0] >> PART_BITS, 0};
    UNROLLED for (int i = 0; i < PARTS; i++) {
        if (words[i] >> PART_BITS != status.state) status.state = EMPTY;
        status.total |= (number)(words[i] % (1u << PART_BITS)) << i * PART_BITS;
    }
    return status;
}

static uint32_t chunk_length(const nam_space *s) { return nam_subgroup_size(s) * GROUPS * HELD; }

/* The fallback: this lane's share of the total of a whole chunk. */
static number share_of_chunk(const nam_space *s, Scan scan, const number *values, uint32_t chunk) {
    const number *from = values + (size_t)chunk * chunk_length(s) + nam_lane(s);
    number total = 0;
    _Pragma("unroll 4") for (uint32_t i = 0; i < GROUPS * HELD; i++) total =
        combine(scan, total, from[i * nam_subgroup_size(s)] ^ scan.flip);
    return total;
}

/* The total of the first `chunks` chunks. Each lane of one subgroup reads a status, the first lane the latest. */
static number look_back(const nam_space *s, Scan scan, const number *values, _Atomic uint32_t *statuses,
                        uint32_t chunks) {
    uint32_t lane = nam_lane(s), polls = 0;
    number share = 0;
    while (chunks) {
        Status status = lane < chunks ? status_of(statuses, chunks - 1 - lane) : (Status){INCLUSIVE, 0};
        uint64_t stops = nam_ballot(s, status.state != OWN);
        uint32_t passed = stops ? (uint32_t)__builtin_ctzll(stops) : nam_subgroup_size(s);
        bool is_last = lane == passed && status.state == INCLUSIVE;
        if (lane < passed || is_last) share = combine(scan, share, status.total);
        chunks = nam_any(s, is_last) ? 0 : chunks - passed;
        polls = passed ? 0 : polls + 1;
        if (polls > PATIENCE && chunks) {
            share = combine(scan, share, share_of_chunk(s, scan, values, --chunks));
            polls = 0;
        }
    }
    return nam_subgroup_reduce(s, scan.op, share);
}

/* Scans the subgroup's rows, and returns their total. */
static number scan_rows(const nam_space *s, Scan scan, number held[ROWS][RUN]) {
    number carry = 0;
    UNROLLED for (int row = 0; row < ROWS; row++) {
        number total = 0;
        UNROLLED for (int i = 0; i < RUN; i++) {
            number before = total;
            total = combine(scan, total, held[row][i] ^ scan.flip);
            held[row][i] = scan.is_exclusive ? before : total;
        }
        number through = nam_subgroup_inclusive_scan(s, scan.op, total),
               previous = nam_shuffle(s, through, nam_lane(s) - 1);
        number start = combine(scan, carry, scan.op == NAM_SUM ? through - total : nam_lane(s) ? previous : 0);
        UNROLLED for (int i = 0; i < RUN; i++) held[row][i] = combine(scan, start, held[row][i]);
        carry = combine(scan, carry, nam_broadcast(s, through, nam_subgroup_size(s) - 1));
    }
    return carry;
}

typedef struct {
    number totals[GROUPS], before_chunk;
    uint32_t chunk;
} Room;

/* The total of all that precedes this subgroup's rows, given their own. */
static number total_before(const nam_space *s, Scan scan, const number *values, _Atomic uint32_t *statuses, Room *room,
                           number own) {
    uint32_t group = (uint32_t)s->cell_x / nam_subgroup_size(s), chunk = room->chunk;
    if (nam_lane(s) == 0) room->totals[group] = own;
    nam_sync(s);
    number before = 0, total = 0;
    UNROLLED for (uint32_t i = 0; i < GROUPS; i++) {
        if (i == group) before = total;
        total = combine(scan, total, room->totals[i]);
    }
    if (group == 0) {
        if (nam_lane(s) == 0) publish(statuses, chunk, (Status){OWN, total});
        number earlier = look_back(s, scan, values, statuses, chunk);
        if (nam_lane(s) == 0) {
            publish(statuses, chunk, (Status){INCLUSIVE, combine(scan, earlier, total)});
            room->before_chunk = earlier;
        }
    }
    nam_sync(s);
    return combine(scan, room->before_chunk, before);
}

/* Tiles may start in any order. Tickets give out the chunks in order, so that a tile waits only for ones that have
 * started. `shared` is tile memory. Acts as a nam_sync. */
static uint32_t take_ticket(const nam_space *s, _Atomic uint32_t *tickets, uint32_t *shared) {
    if (s->cell_x == 0) *shared = atomic_fetch_add_explicit(tickets, 1, memory_order_relaxed);
    nam_sync(s);
    return *shared;
}

/* Ends one arm of a branch. LLVM would otherwise merge the arms' last accesses, which breaks up a 16-byte one. */
static void keep_apart(const nam_space *s) { nam_subgroup_sync(s); }

#define EACH_HELD(row, i) UNROLLED for (int row = 0; row < ROWS; row++) UNROLLED for (int i = 0; i < RUN; i++)

/* The last word of `statuses` counts the tickets. */
static inline __attribute__((always_inline)) void scan_chunk(const nam_space *s, Scan scan, nam_slice(number) values,
                                                             number *out, nam_slice_atomic(uint32_t) statuses,
                                                             Room *room) {
    size_t first = (size_t)take_ticket(s, &statuses.ptr[statuses.len - 1], &room->chunk) * chunk_length(s);
    int pitch = (int)nam_subgroup_size(s) * RUN;
    uint32_t own = ((uint32_t)s->cell_x - nam_lane(s)) * HELD + nam_lane(s) * RUN;
    bool is_whole = values.len - first >= chunk_length(s);
    int count = (int)(values.len - first) - (int)own;
    const number *from = values.ptr + first + own;
    number *to = out + first + own, held[ROWS][RUN];
    if (is_whole) {
        EACH_HELD(row, i) held[row][i] = from[row * pitch + i];
    } else {
        EACH_HELD(row, i) held[row][i] = row * pitch + i < count ? from[row * pitch + i] : scan.flip;
        keep_apart(s);
    }
    number start = total_before(s, scan, values.ptr, statuses.ptr, room, scan_rows(s, scan, held));
    EACH_HELD(row, i) held[row][i] = combine(scan, start, held[row][i]) ^ scan.flip;
    if (is_whole) {
        EACH_HELD(row, i) to[row * pitch + i] = held[row][i];
    } else {
        EACH_HELD(row, i) if (row * pitch + i < count) to[row * pitch + i] = held[row][i];
        keep_apart(s);
    }
}

static NAM void scan_sums(const nam_space *s, nam_slice(number) values, nam_slice_mut(number) out,
                          nam_slice_atomic(uint32_t) statuses, bool is_exclusive, NAM_TILE Room room[1]) {
    scan_chunk(s, (Scan){NAM_SUM, 0, is_exclusive}, values, out.ptr, statuses, room);
}

static NAM void scan_maxima(const nam_space *s, nam_slice(number) values, nam_slice_mut(number) out,
                            nam_slice_atomic(uint32_t) statuses, bool is_exclusive, number flip,
                            NAM_TILE Room room[1]) {
    scan_chunk(s, (Scan){NAM_MAX, flip, is_exclusive}, values, out.ptr, statuses, room);
}

bool NAM_JOIN_(NAM_JOIN_(nam_scan_once_, BITS), _)(Call call, Operation how, bool is_exclusive, nam_span_ out,
                                                   nam_span_ values) {
    const nam_device_info *info = nam_info(nam_flow_device(call.flow));
    size_t tile = GROUPS * info->subgroup_size;
    if (is_serial(call) || tile > info->max_tile_cells || values.handle == out.handle || values.len <= CHUNK_UNIT)
        return false;
    size_t chunks = divide_up(values.len, tile * HELD);
    nam_span_ scratch = scratch_for(call, chunks * PARTS + 1, sizeof(uint32_t));
    nam_fill(call.flow, AS(nam_slice_mut(uint32_t), scratch), 0);
    nam_space space = nam_tiled(nam_gpu_x(chunks * tile), tile);
    nam_slice(number) from = AS(nam_slice(number), values);
    nam_slice_mut(number) to = AS(nam_slice_mut(number), out);
    nam_slice_atomic(uint32_t) statuses = AS(nam_slice_atomic(uint32_t), scratch);
    number flip = (how.op == NAM_MIN ? ~(number)0 : 0) ^ (number)how.flips_sign << (BITS - 1);
    if (how.op == NAM_SUM)
        nam_run_unchecked(call.flow, scan_sums, space, from, to, statuses, is_exclusive, NAM_TILE_MEM);
    else
        nam_run_unchecked(call.flow, scan_maxima, space, from, to, statuses, is_exclusive, flip, NAM_TILE_MEM);
    return true;
}
