/* LSD radix sort of keys of KEY_BITS bits, a byte at a time. A pass counts the digits of each chunk, and of each
 * stretch, which is several consecutive chunks. Scanning the stretches' counts, digit by digit, gives each chunk an
 * offset for each digit, and the chunk's keys are scattered to those offsets.
 *
 * With subgroups, a tile sorts its chunk in tile memory first, so that neighbouring cells write neighbouring keys.
 * Without them, as on a CPU, one cell takes a chunk key by key, and a stretch is one chunk. */
#include "common.h"

#include <stdatomic.h>

typedef NAM_JOIN_(NAM_JOIN_(uint, KEY_BITS), _t) key;
NAM_TYPE(key);

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

/* A sorting tile has this many subgroups and at most this many cells. Each cell holds so many keys with values, or
 * without. More make longer runs in the target, but take registers, and so leave room for fewer tiles. */
enum { GROUPS = 8, CELLS = 32 * GROUPS, HELD = KEY_BITS == 32 ? 20 : 11, HELD_ALONE = KEY_BITS == 32 ? 16 : HELD };

typedef struct {
    union {
        uint32_t counts[GROUPS][DIGITS]; /* each subgroup's, and then its places in the sorted chunk */
        key sorted[CELLS * HELD];
        uint32_t sorted_words[CELLS * HELD];
    };
    uint32_t shifts[DIGITS]; /* from a place in the sorted chunk to one in the target */
} Room;

enum { TILE_BYTES = sizeof(Room) + 4 * NAM_MAX_SUBGROUPS_ }; /* including the tile memory of nam_tile_scan */

enum { STRETCH = 8, SERIAL_CHUNK = 16384 };

/* The bits to flip in a key, chosen by its highest bit, to make signed integers and floats sort as unsigned ones or to
 * undo that. Keys stay flipped from the first pass to the last. */
typedef struct {
    key if_clear, if_set;
} Flip;

typedef struct {
    Flip on_reading, on_writing;
    uint32_t len, chunk, stretches;
    uint32_t shift;
    uint32_t words, word; /* the words in a value, and the one that move_pairs moves */
} Pass;

typedef struct {
    nam_slice(key) keys;
    nam_slice(uint32_t) values;
} Source;

typedef struct {
    nam_slice_mut(key) keys;
    nam_slice_mut(uint32_t) values;
} Target;

typedef struct {
    nam_slice(uint32_t) of_stretches; /* [digit][stretch] */
    nam_slice(uint32_t) of_chunks;    /* [chunk][digit], from the stretch's */
} Places;

static key flipped(Flip flip, key k) { return k ^ (k >> (KEY_BITS - 1) ? flip.if_set : flip.if_clear); }
static uint32_t digit_of(Pass pass, key k) { return (uint32_t)(k >> pass.shift) % DIGITS; }

static uint32_t chunk_length(Pass pass, size_t chunk) {
    return (uint32_t)min(pass.len - min(chunk * pass.chunk, pass.len), pass.chunk);
}

static uint32_t get(_Atomic uint32_t *count) { return atomic_load_explicit(count, memory_order_relaxed); }
static void set(_Atomic uint32_t *count, uint32_t value) { atomic_store_explicit(count, value, memory_order_relaxed); }
static uint32_t add(_Atomic uint32_t *count, uint32_t more) {
    return atomic_fetch_add_explicit(count, more, memory_order_relaxed);
}

static NAM void count_chunks(const nam_space *s, nam_slice(key) keys, nam_slice_mut(uint32_t) totals, Pass pass) {
    uint32_t counts[DIGITS] = {0};
    for (size_t at = s->tile_x * pass.chunk, end = at + chunk_length(pass, s->tile_x); at < end; at++)
        counts[digit_of(pass, flipped(pass.on_reading, keys.ptr[at]))]++;
    for (size_t digit = 0; digit < DIGITS; digit++) totals.ptr[digit * pass.stretches + s->tile_x] = counts[digit];
}

static NAM void move_chunks(const nam_space *s, Source from, Target to, nam_slice(uint32_t) places, Pass pass) {
    uint32_t next[DIGITS];
    for (size_t digit = 0; digit < DIGITS; digit++) next[digit] = places.ptr[digit * pass.stretches + s->tile_x];
    for (size_t at = s->tile_x * pass.chunk, end = at + chunk_length(pass, s->tile_x); at < end; at++) {
        key k = flipped(pass.on_reading, from.keys.ptr[at]);
        size_t place = next[digit_of(pass, k)]++;
        to.keys.ptr[place] = flipped(pass.on_writing, k);
        for (size_t word = 0; word < pass.words; word++)
            to.values.ptr[place * pass.words + word] = from.values.ptr[at * pass.words + word];
    }
}

static void count_run(const nam_space *s, const key *keys, int count, Pass pass, _Atomic uint32_t counts[DIGITS]) {
    enum { RUN = 16 / sizeof(key) };
    int at = (int)s->cell_x * RUN;
    for (; at <= count - RUN; at += TILE * RUN) {
        const key *run = keys + at;
        UNROLLED for (int i = 0; i < RUN; i++) add(&counts[digit_of(pass, flipped(pass.on_reading, run[i]))], 1);
    }
    UNROLLED for (int i = at; i < at + RUN - 1; i++) if (i < count)
        add(&counts[digit_of(pass, flipped(pass.on_reading, keys[i]))], 1);
}

static NAM void count_stretches(const nam_space *s, nam_slice(key) keys, nam_slice_mut(uint32_t) totals,
                                nam_slice_mut(uint32_t) of_chunks, Pass pass,
                                NAM_TILE _Atomic uint32_t counts[STRETCH][DIGITS]) {
    size_t first = s->tile_x * STRETCH;
    for (size_t digit = s->cell_x; digit < DIGITS; digit += TILE)
        for (size_t i = 0; i < STRETCH; i++) set(&counts[i][digit], 0);
    nam_sync(s);
    _Pragma("nounroll") for (size_t i = 0; i < STRETCH; i++) count_run(
        s, keys.ptr + chunk_start(first + i, pass.chunk), (int)chunk_length(pass, first + i), pass, counts[i]);
    nam_sync(s);
    for (size_t digit = s->cell_x; digit < DIGITS; digit += TILE) {
        uint32_t total = 0;
        for (size_t i = 0; i < STRETCH; total += get(&counts[i++][digit]))
            of_chunks.ptr[(first + i) * DIGITS + digit] = total;
        totals.ptr[digit * pass.stretches + s->tile_x] = total;
    }
}

/* A mask of the lanes that hold the same digit, as CUDA's __match_any_sync gives. For each few bits of the digit, lane
 * i works out from ballots which lanes have i in those bits, and every lane fetches the mask for its own bits with a
 * shuffle. */
static uint32_t lanes_with(const nam_space *s, uint32_t digit) {
    uint32_t width = nam_subgroup_size(s), lane = nam_lane(s), peers = UINT32_MAX >> (32 - width), matching = peers;
    uint32_t span = (uint32_t)__builtin_ctz(width);
    UNROLLED for (uint32_t bit = 0; bit < DIGIT_BITS; bit++) {
        matching &= (uint32_t)nam_ballot(s, digit & 1u << bit) ^ ((lane >> bit % span & 1) - 1);
        if (bit % span != span - 1 && bit != DIGIT_BITS - 1) continue;
        peers &= nam_shuffle(s, matching, digit >> (bit - bit % span));
        matching = UINT32_MAX;
    }
    return peers;
}

/* The number of the subgroup's earlier keys with this digit. Of the lanes that hold the digit, the last updates the
 * count. */
static uint32_t rank_in_subgroup(const nam_space *s, uint32_t digit, uint32_t counts[DIGITS]) {
    uint32_t lane = nam_lane(s), peers = lanes_with(s, digit);
    uint32_t rank = counts[digit] + (uint32_t)__builtin_popcount(peers & ((1u << lane) - 1));
    nam_subgroup_sync(s);
    if (peers >> lane == 1) counts[digit] = rank + 1;
    nam_subgroup_sync(s);
    return rank;
}

/* Turns the subgroups' counts into their places, and the digits' places in the target into shifts. */
static void place_digits(const nam_space *s, Room *room) {
    uint32_t done = 0;
    for (uint32_t first = 0; first < DIGITS; first += (uint32_t)s->tile_size_x) {
        uint32_t digit = first + (uint32_t)s->cell_x, before[GROUPS], total = 0;
        UNROLLED for (int group = 0; group < GROUPS; group++) {
            before[group] = total;
            total += room->counts[group][digit];
        }
        nam_scanned(uint32_t) digits = nam_tile_scan(s, NAM_SUM, total);
        uint32_t start = done + digits.exclusive;
        UNROLLED for (int group = 0; group < GROUPS; group++) room->counts[group][digit] = start + before[group];
        room->shifts[digit] -= start;
        done += digits.all;
    }
}

/* A cell's part of a chunk. Each subgroup reads a run of the chunk, a row of lanes at a time, and the whole tile writes
 * the sorted chunk, a row of cells at a time. */
typedef struct {
    size_t first;          /* in the source */
    uint32_t width, cells; /* the lengths of the two kinds of row */
    int to_read, to_write; /* how far the chunk reaches past the cell's first place in each */
    uint32_t near[HELD];   /* the places of the keys that it reads in the sorted chunk */
    uint32_t far[HELD];    /* and of those that it writes in the target */
} Share;

/* Here and below, `count` is the constant number of keys in a cell. */
static Share share_of(const nam_space *s, Pass pass, uint32_t count) {
    uint32_t cell = (uint32_t)s->cell_x, width = nam_subgroup_size(s), len = chunk_length(pass, s->tile_x);
    uint32_t own = cell / width * width * count + nam_lane(s);
    return (Share){s->tile_x * pass.chunk + own, width, (uint32_t)s->tile_size_x, (int)(len - own),
                   .to_write = (int)(len - cell)};
}

static inline __attribute__((always_inline)) void flip_all(Flip flip, key held[HELD], uint32_t count) {
    if (flip.if_set) UNROLLED for (uint32_t i = 0; i < count; i++) held[i] = flipped(flip, held[i]);
}

/* Pads the chunk with the largest key, so that the padding sorts to the end. */
static inline __attribute__((always_inline)) void read_keys(const Share *share, uint32_t count, nam_slice(key) source,
                                                            Pass pass, key held[HELD]) {
    const key *keys = source.ptr + share->first;
    UNROLLED for (size_t i = 0; i < count; i++) held[i] =
        (int)(i * share->width) < share->to_read ? keys[i * share->width] : ~pass.on_reading.if_clear;
}

static inline __attribute__((always_inline)) void sort_chunk(const nam_space *s, Share *share, uint32_t count,
                                                             nam_slice(key) source, Places places, Pass pass,
                                                             Room *room) {
    key held[HELD];
    read_keys(share, count, source, pass, held);
    for (uint32_t first = 0; first < DIGITS; first += share->cells) {
        uint32_t digit = first + (uint32_t)s->cell_x;
        room->shifts[digit] = places.of_stretches.ptr[digit * pass.stretches + (uint32_t)s->tile_x / STRETCH] +
                              places.of_chunks.ptr[s->tile_x * DIGITS + digit];
        UNROLLED for (int group = 0; group < GROUPS; group++) room->counts[group][digit] = 0;
    }
    flip_all(pass.on_reading, held, count);
    uint32_t *counts = room->counts[(uint32_t)s->cell_x / share->width];
    nam_sync(s);
    UNROLLED for (uint32_t i = 0; i < count; i++) share->near[i] = rank_in_subgroup(s, digit_of(pass, held[i]), counts);
    nam_sync(s);
    place_digits(s, room);
    nam_sync(s);
    UNROLLED for (uint32_t i = 0; i < count; i++) share->near[i] += counts[digit_of(pass, held[i])];
    nam_sync(s);
    UNROLLED for (uint32_t i = 0; i < count; i++) room->sorted[share->near[i]] = held[i];
}

static inline __attribute__((always_inline)) void write_keys(const nam_space *s, Share *share, uint32_t count,
                                                             nam_slice_mut(key) target, Pass pass, const Room *room) {
    key held[HELD];
    UNROLLED for (uint32_t i = 0; i < count; i++) {
        uint32_t place = i * share->cells + (uint32_t)s->cell_x;
        held[i] = room->sorted[place];
        share->far[i] = room->shifts[digit_of(pass, held[i])] + place;
    }
    flip_all(pass.on_writing, held, count);
    UNROLLED for (uint32_t i = 0; i < count; i++) if ((int)(i * share->cells) < share->to_write)
        target.ptr[share->far[i]] = held[i];
}

static NAM void move_keys(const nam_space *s, Source from, Target to, Places places, Pass pass, NAM_TILE Room room[1]) {
    Share share = share_of(s, pass, HELD_ALONE);
    sort_chunk(s, &share, HELD_ALONE, from.keys, places, pass, room);
    nam_sync(s);
    write_keys(s, &share, HELD_ALONE, to.keys, pass, room);
}

/* Moves one word of each value. A loop over the words would have its addresses hoisted, which costs too many
 * registers. */
static NAM void move_pairs(const nam_space *s, Source from, Target to, Places places, Pass pass,
                           NAM_TILE Room room[1]) {
    Share share = share_of(s, pass, HELD);
    sort_chunk(s, &share, HELD, from.keys, places, pass, room);
    const uint32_t *values = from.values.ptr + share.first * pass.words + pass.word;
    uint32_t held[HELD];
    UNROLLED for (uint32_t i = 0; i < HELD; i++) held[i] =
        (int)(i * share.width) < share.to_read ? values[(size_t)(i * share.width) * pass.words] : 0;
    nam_sync(s);
    write_keys(s, &share, HELD, to.keys, pass, room);
    nam_sync(s);
    UNROLLED for (uint32_t i = 0; i < HELD; i++) room->sorted_words[share.near[i]] = held[i];
    nam_sync(s);
    UNROLLED for (uint32_t i = 0; i < HELD; i++) if ((int)(i * share.cells) < share.to_write)
        to.values.ptr[(size_t)share.far[i] * pass.words + pass.word] =
        room->sorted_words[i * share.cells + (uint32_t)s->cell_x];
}

/* The tile that sorts a chunk, or 0 if the device does not suit one. */
static size_t sorting_tile(const nam_device_info *info) {
    size_t cells = GROUPS * info->subgroup_size;
    bool suits =
        info->subgroup_size >= 4 && cells <= min(CELLS, info->max_tile_cells) && info->tile_memory_bytes >= TILE_BYTES;
    return suits ? cells : 0;
}

/* The parts of the scratch memory that hold counts. */
typedef struct {
    nam_span_ of_stretches, of_chunks, for_scan;
} Counts;

static void scan_counts(Call call, Counts counts) {
    nam_scan_u32_(call, (Operation){NAM_SUM, false}, true, counts.of_stretches, counts.of_stretches, counts.for_scan);
}

static void record_serial_pass(Call call, Pass pass, Source from, Target to, Counts counts) {
    nam_space space = nam_tiled(nam_gpu_x(pass.stretches), 1);
    nam_run_unchecked(call.flow, count_chunks, space, from.keys, AS(nam_slice_mut(uint32_t), counts.of_stretches),
                      pass);
    scan_counts(call, counts);
    nam_run_unchecked(call.flow, move_chunks, space, from, to, AS(nam_slice(uint32_t), counts.of_stretches), pass);
}

static void record_tiled_pass(Call call, size_t tile, Pass pass, Source from, Target to, Counts counts) {
    nam_run_unchecked(call.flow, count_stretches, nam_tiled(nam_gpu_x((size_t)pass.stretches * TILE), TILE), from.keys,
                      AS(nam_slice_mut(uint32_t), counts.of_stretches), AS(nam_slice_mut(uint32_t), counts.of_chunks),
                      pass, NAM_TILE_MEM);
    scan_counts(call, counts);
    nam_space space = nam_tiled(nam_gpu_x(divide_up(pass.len, pass.chunk) * tile), tile);
    Places places = {AS(nam_slice(uint32_t), counts.of_stretches), AS(nam_slice(uint32_t), counts.of_chunks)};
    if (!pass.words) nam_run_unchecked(call.flow, move_keys, space, from, to, places, pass, NAM_TILE_MEM);
    for (pass.word = 0; pass.word < pass.words; pass.word++)
        nam_run_unchecked(call.flow, move_pairs, space, from, to, places, pass, NAM_TILE_MEM);
}

static void set_digit(Pass *pass, nam_number_ number, uint32_t shift) {
    key sign = number == NAM_UNSIGNED_ ? 0 : (key)1 << (KEY_BITS - 1), negative = number == NAM_REAL_ ? ~(key)0 : sign;
    pass->shift = shift;
    pass->on_reading = shift == 0 ? (Flip){sign, negative} : (Flip){0};
    pass->on_writing = shift + DIGIT_BITS == KEY_BITS ? (Flip){negative, sign} : (Flip){0};
}

/* In words, and a multiple of 256 bytes. */
static size_t room_for(size_t words) { return divide_up(words, 64) * 64; }

void NAM_JOIN_(NAM_JOIN_(nam_sort_, KEY_BITS), _)(Call call, nam_number_ number, nam_span_ out_keys,
                                                  nam_span_ out_values, nam_span_ keys, nam_span_ values) {
    size_t tile = sorting_tile(nam_info(nam_flow_device(call.flow))),
           chunk = tile ? tile * (values.size ? HELD : HELD_ALONE) : SERIAL_CHUNK;
    size_t stretches = divide_up(keys.len, tile ? chunk * STRETCH : chunk), words = values.size / 4;
    Pass pass = {.len = (uint32_t)keys.len, (uint32_t)chunk, (uint32_t)stretches, .words = (uint32_t)words};

    size_t of_stretches = stretches * DIGITS, of_chunks = tile ? of_stretches * STRETCH : 0;
    size_t values_at = room_for(keys.len * (sizeof(key) / 4)), counts_at = values_at + room_for(keys.len * words);
    nam_span_ scratch = scratch_for(call, counts_at + of_stretches + of_chunks + chunk_count(of_stretches), 4);
    Counts counts = {part_of(scratch, counts_at, of_stretches), part_of(scratch, counts_at + of_stretches, of_chunks),
                     part_of(scratch, counts_at + of_stretches + of_chunks, chunk_count(of_stretches))};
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
        if (tile)
            record_tiled_pass(call, tile, pass, from, to, counts);
        else
            record_serial_pass(call, pass, from, to, counts);
        from = (Source){{to.keys.ptr, to.keys.len}, {to.values.ptr, to.values.len}};
    }
}
