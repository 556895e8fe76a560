/* Radix sort of keys of KEY_BITS bits, a byte at a time from the lowest. A pass counts each chunk's digits, scans the
 * counts digit by digit, which gives each chunk a place for each digit, and moves the keys there.
 *
 * With subgroups, a tile moves its chunk in batches, each sorted in tile memory first so that neighbours write
 * neighbouring keys. Without them, as on a processor, one cell takes a chunk key by key. */
#include "common.h"

#include <stdatomic.h>

typedef NAM_JOIN_(NAM_JOIN_(uint, KEY_BITS), _t) key;
NAM_TYPE(key);

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

/* A tile has at most this many subgroups and cells, and each cell holds this many keys of a batch. */
enum { GROUPS = 8, CELLS = 256, HELD = 64 / sizeof(key) };

/* What move_batches needs, with that of its scan. */
enum { TILE_BYTES = 4 * (GROUPS * DIGITS + 2 * DIGITS + NAM_MAX_SUBGROUPS_) + CELLS * HELD * sizeof(key) };

/* A chunk grows by whole batches, to keep the counts small, once there are enough chunks to fill a device. */
enum { ENOUGH_CHUNKS = 4096, MAX_BATCHES = 4, SERIAL_CHUNK = 16384 };

typedef struct {
    uint32_t len, chunk, chunks;
    uint32_t shift;
    uint32_t flip, negative_flip; /* on the digit: they make signed integers and floats sort as unsigned ones */
    uint32_t words;               /* in a value */
} Pass;

typedef struct {
    nam_slice(key) keys;
    nam_slice(uint32_t) values;
} Source;

typedef struct {
    nam_slice_mut(key) keys;
    nam_slice_mut(uint32_t) values;
} Target;

static uint32_t digit_of(Pass pass, key k) {
    return ((uint32_t)(k >> pass.shift) ^ (k >> (KEY_BITS - 1) ? pass.negative_flip : pass.flip)) % DIGITS;
}

static uint32_t chunk_length(Pass pass, size_t chunk) {
    return (uint32_t)least(pass.len - chunk * pass.chunk, pass.chunk);
}

static uint32_t get(_Atomic uint32_t *count) { return atomic_load_explicit(count, memory_order_relaxed); }
static void set(_Atomic uint32_t *count, uint32_t value) { atomic_store_explicit(count, value, memory_order_relaxed); }
static uint32_t add(_Atomic uint32_t *count, uint32_t more) {
    return atomic_fetch_add_explicit(count, more, memory_order_relaxed);
}

static NAM void count_digits(const nam_space *s, nam_slice(key) keys, nam_slice_mut(uint32_t) places, Pass pass,
                             NAM_TILE _Atomic uint32_t counts[DIGITS]) {
    enum { RUN = 16 / sizeof(key) };
    size_t first = chunk_start(s, pass.chunk), at = s->cell_x * RUN, len = chunk_length(pass, s->tile_x);
    for (size_t digit = s->cell_x; digit < DIGITS; digit += TILE) set(&counts[digit], 0);
    nam_sync(s);
    for (; at + RUN <= len; at += (size_t)TILE * RUN) {
        key run[RUN];
        UNROLLED for (int i = 0; i < RUN; i++) run[i] = keys.ptr[first + at + i];
        UNROLLED for (int i = 0; i < RUN; i++) add(&counts[digit_of(pass, run[i])], 1);
    }
    for (; at < len; at++) add(&counts[digit_of(pass, keys.ptr[first + at])], 1);
    nam_sync(s);
    for (size_t digit = s->cell_x; digit < DIGITS; digit += TILE)
        places.ptr[digit * pass.chunks + s->tile_x] = get(&counts[digit]);
}

static NAM void count_chunks(const nam_space *s, nam_slice(key) keys, nam_slice_mut(uint32_t) places, Pass pass) {
    uint32_t counts[DIGITS] = {0};
    for (size_t at = s->x * pass.chunk, end = at + chunk_length(pass, s->x); at < end; at++)
        counts[digit_of(pass, keys.ptr[at])]++;
    for (size_t digit = 0; digit < DIGITS; digit++) places.ptr[digit * pass.chunks + s->x] = counts[digit];
}

static NAM void move_chunks(const nam_space *s, Source from, Target to, nam_slice(uint32_t) places, Pass pass) {
    uint32_t next[DIGITS];
    for (size_t digit = 0; digit < DIGITS; digit++) next[digit] = places.ptr[digit * pass.chunks + s->x];
    for (size_t at = s->x * pass.chunk, end = at + chunk_length(pass, s->x); at < end; at++) {
        size_t place = next[digit_of(pass, from.keys.ptr[at])]++;
        to.keys.ptr[place] = from.keys.ptr[at];
        for (size_t word = 0; word < pass.words; word++)
            to.values.ptr[place * pass.words + word] = from.values.ptr[at * pass.words + word];
    }
}

/* The number of the subgroup's earlier keys with this digit. The lowest lane that has it counts for all that do. */
static uint32_t rank_in_subgroup(const nam_space *s, uint32_t digit, _Atomic uint32_t counts[DIGITS]) {
    uint32_t width = nam_subgroup_size(s), lane = nam_lane(s);
    uint32_t peers = width < 32 ? (1u << width) - 1 : UINT32_MAX;
    UNROLLED for (int bit = 0; bit < DIGIT_BITS; bit++) {
        bool is_set = digit >> bit & 1;
        uint32_t lanes = (uint32_t)nam_ballot(s, is_set);
        peers &= is_set ? lanes : ~lanes;
    }
    uint32_t below = (uint32_t)__builtin_popcount(peers & ((1u << lane) - 1));
    uint32_t before = below ? 0 : add(&counts[digit], (uint32_t)__builtin_popcount(peers));
    return nam_shuffle(s, before, (uint32_t)__builtin_ctz(peers)) + below;
}

/* Turns each subgroup's counts into its places in the sorted batch. `shifts` gets what takes a place there to one in
 * the target, and `next` moves on. */
static void place_digits(const nam_space *s, _Atomic uint32_t counts[GROUPS][DIGITS], uint32_t *next,
                         uint32_t *shifts) {
    uint32_t cells = (uint32_t)s->tile_size_x, done = 0;
    for (uint32_t first = 0; first < DIGITS; first += cells) {
        uint32_t digit = first + (uint32_t)s->cell_x, before[GROUPS], total = 0;
        UNROLLED for (int group = 0; group < GROUPS; group++) {
            before[group] = total;
            total += get(&counts[group][digit]);
        }
        nam_scanned(uint32_t) digits = nam_tile_scan(s, NAM_SUM, total);
        uint32_t start = done + digits.exclusive;
        UNROLLED for (int group = 0; group < GROUPS; group++) set(&counts[group][digit], start + before[group]);
        shifts[digit] = next[digit] - start;
        next[digit] += total;
        done += digits.all;
    }
}

/* Each subgroup reads a run of the batch, a row of lanes at a time. Past the end it takes the last digit, which keeps
 * those places past the end. */
static NAM void move_batches(const nam_space *s, Source from, Target to, nam_slice(uint32_t) places, Pass pass,
                             NAM_TILE _Atomic uint32_t counts[GROUPS][DIGITS], NAM_TILE uint32_t next[DIGITS],
                             NAM_TILE uint32_t shifts[DIGITS], NAM_TILE key sorted[CELLS * HELD]) {
    uint32_t cells = (uint32_t)s->tile_size_x, cell = (uint32_t)s->cell_x, width = nam_subgroup_size(s);
    uint32_t group = cell / width, own = group * width * HELD + nam_lane(s), len = chunk_length(pass, s->tile_x);
    for (size_t digit = cell; digit < DIGITS; digit += cells) next[digit] = places.ptr[digit * pass.chunks + s->tile_x];

    for (uint32_t batch = 0; batch < len; batch += cells * HELD) {
        size_t first = s->tile_x * pass.chunk + batch + own;
        uint32_t left = len - batch, near[HELD], far[HELD]; /* places in the batch, and in the target */
        key held[HELD];
        UNROLLED for (uint32_t i = 0; i < HELD; i++) held[i] =
            own + i * width < left ? from.keys.ptr[first + (size_t)i * width] : 0;
        for (uint32_t digit = 0; digit < DIGITS; digit += cells)
            UNROLLED for (int each = 0; each < GROUPS; each++) set(&counts[each][digit + cell], 0);
        nam_sync(s);
        UNROLLED for (uint32_t i = 0; i < HELD; i++) {
            uint32_t digit = own + i * width < left ? digit_of(pass, held[i]) : DIGITS - 1;
            near[i] = rank_in_subgroup(s, digit, counts[group]) * DIGITS + digit;
        }
        nam_sync(s);
        place_digits(s, counts, next, shifts);
        nam_sync(s);
        UNROLLED for (uint32_t i = 0; i < HELD; i++) {
            near[i] = get(&counts[group][near[i] % DIGITS]) + near[i] / DIGITS;
            sorted[near[i]] = held[i];
        }
        nam_sync(s);
        UNROLLED for (uint32_t i = 0; i < HELD; i++) {
            uint32_t at = i * cells + cell;
            key k = sorted[at];
            far[i] = shifts[digit_of(pass, k)] + at;
            if (at < left) to.keys.ptr[far[i]] = k;
        }
        for (uint32_t word = 0; word < pass.words; word++) {
            UNROLLED for (uint32_t i = 0; i < HELD; i++) held[i] =
                own + i * width < left ? from.values.ptr[(first + (size_t)i * width) * pass.words + word] : 0;
            nam_sync(s);
            UNROLLED for (uint32_t i = 0; i < HELD; i++) sorted[near[i]] = held[i];
            nam_sync(s);
            UNROLLED for (uint32_t i = 0; i < HELD; i++) {
                uint32_t at = i * cells + cell;
                if (at < left) to.values.ptr[(size_t)far[i] * pass.words + word] = (uint32_t)sorted[at];
            }
        }
    }
}

/* The tile of move_batches, or 0 if the device does not suit it. */
static size_t batch_tile(const nam_device_info *info) {
    size_t cells = GROUPS * info->subgroup_size;
    bool suits = info->subgroup_size >= 4 && cells <= least(CELLS, info->max_tile_cells) &&
                 info->tile_memory_bytes >= TILE_BYTES;
    return suits ? cells : 0;
}

static void set_digit(Pass *pass, nam_number_ number, uint32_t shift) {
    pass->shift = shift;
    pass->flip = number != NAM_UNSIGNED_ && shift + DIGIT_BITS == KEY_BITS ? DIGITS / 2 : 0;
    pass->negative_flip = number == NAM_REAL_ ? DIGITS - 1 : pass->flip;
}

static void record_pass(Call call, size_t tile, Pass pass, Source from, Target to, nam_span_ places, nam_span_ totals) {
    nam_space serial = nam_tiled(nam_gpu_x(pass.chunks), 1);
    if (tile)
        nam_run_unchecked(call.flow, count_digits, nam_tiled(nam_gpu_x((size_t)pass.chunks * TILE), TILE), from.keys,
                          AS(nam_slice_mut(uint32_t), places), pass, NAM_TILE_MEM);
    else
        nam_run_unchecked(call.flow, count_chunks, serial, from.keys, AS(nam_slice_mut(uint32_t), places), pass);
    nam_scan_u32_(call, (Operation){NAM_SUM, false}, true, places, places, totals);
    if (tile)
        nam_run_unchecked(call.flow, move_batches, nam_tiled(nam_gpu_x(pass.chunks * tile), tile), from, to,
                          AS(nam_slice(uint32_t), places), pass, NAM_TILE_MEM, NAM_TILE_MEM, NAM_TILE_MEM,
                          NAM_TILE_MEM);
    else
        nam_run_unchecked(call.flow, move_chunks, serial, from, to, AS(nam_slice(uint32_t), places), pass);
}

/* In words, and a multiple of 256 bytes. */
static size_t room_for(size_t words) { return divide_up(words, 64) * 64; }

void NAM_JOIN_(NAM_JOIN_(nam_sort_, KEY_BITS), _)(Call call, nam_number_ number, nam_span_ out_keys,
                                                  nam_span_ out_values, nam_span_ keys, nam_span_ values) {
    size_t tile = batch_tile(nam_info(nam_flow_device(call.flow))), batch = tile * HELD;
    size_t chunk = tile ? batch * least(keys.len / (batch * ENOUGH_CHUNKS) + 1, MAX_BATCHES) : SERIAL_CHUNK;
    size_t chunks = divide_up(keys.len, chunk), words = values.size / 4, place_count = chunks * DIGITS;
    Pass pass = {(uint32_t)keys.len, (uint32_t)chunk, (uint32_t)chunks, .words = (uint32_t)words};

    size_t values_at = room_for(keys.len * (sizeof(key) / 4)), places_at = values_at + room_for(keys.len * words);
    size_t totals_at = places_at + place_count;
    nam_span_ scratch = scratch_for(call, totals_at + chunk_count(place_count), 4);
    nam_span_ places = part_of(scratch, places_at, place_count);
    nam_span_ spare_keys = {scratch.handle, keys.len, keys.size},
              spare_values = part_of(scratch, values_at, keys.len * words);
    if (!words) values = out_values = spare_values;

    /* The passes are even in number, and write the spare room and the output in turn. */
    const Target targets[2] = {{AS(nam_slice_mut(key), spare_keys), AS(nam_slice_mut(uint32_t), spare_values)},
                               {AS(nam_slice_mut(key), out_keys), {(uint32_t *)out_values.handle, spare_values.len}}};
    Source from = {AS(nam_slice(key), keys), {(const uint32_t *)values.handle, spare_values.len}};
    for (uint32_t shift = 0; shift < KEY_BITS; shift += DIGIT_BITS) {
        set_digit(&pass, number, shift);
        Target to = targets[shift / DIGIT_BITS % 2];
        record_pass(call, tile, pass, from, to, places, part_of(scratch, totals_at, chunk_count(place_count)));
        from = (Source){{to.keys.ptr, to.keys.len}, {to.values.ptr, to.values.len}};
    }
}
