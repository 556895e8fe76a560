/* LSD radix sort of keys of KEY_BITS bits, a byte at a time. A pass moves each chunk's keys to where their digits
 * belong, which is after all smaller digits, and after the same digit in earlier chunks.
 *
 * With subgroups this is Onesweep (Adinets and Merrill, 2022). One dispatch counts the digits for all passes. In a
 * pass, a tile sorts its chunk in tile memory, so that neighbouring cells write neighbouring keys, and looks back for
 * the earlier chunks' counts. Without subgroups, as on a CPU, each pass counts the digits of each chunk and scans the
 * counts, and then one cell moves a chunk key by key. */
#include "look_back.h"

typedef NAM_JOIN_(NAM_JOIN_(uint, KEY_BITS), _t) key;
NAM_TYPE(key);

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, PASSES = KEY_BITS / DIGIT_BITS };

#ifndef HELD
#define HELD (88 / (KEY_BITS / 8))
#define WINDOW 8
#endif
/* A sorting tile has this many subgroups and at most this many cells, and each cell holds this many keys. */
enum { GROUPS = 8, CELLS = 32 * GROUPS };

typedef struct {
    union {
        uint32_t counts[GROUPS][DIGITS]; /* each subgroup's, and then its places in the sorted chunk */
        key sorted[CELLS * HELD];
        uint32_t sorted_words[CELLS * HELD];
    };
    uint32_t shifts[DIGITS];            /* from a place in the sorted chunk to one in the target */
    uint32_t own[DIGITS];               /* the chunk's count of each digit */
    _Atomic uint32_t recounted[DIGITS]; /* that of a chunk whose tile has stalled */
    uint32_t chunk;
#ifdef BOTH
    uint32_t words[CELLS * HELD];
#endif
} Room;

/* A counting tile has a column of counters for each bank of tile memory, and each column serves one pass. */
enum { COLUMNS = 32, COUNTING_BYTES = DIGITS * COLUMNS * sizeof(uint32_t) };

enum { SORTING_BYTES = sizeof(Room) + 4 * NAM_MAX_SUBGROUPS_ }; /* including the tile memory of nam_tile_scan */

enum { SERIAL_CHUNK = 16384 };

/* The bits to flip in a key, chosen by its highest bit, to make signed integers and floats sort as unsigned ones or to
 * undo that. Keys stay flipped from the first pass to the last. */
typedef struct {
    key if_clear, if_set;
} Flip;

typedef struct {
    Flip on_reading, on_writing;
    uint32_t len, chunk, chunks;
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
    nam_slice(uint32_t) starts;          /* [pass][digit]: the exclusive scan of the counts */
    nam_slice_atomic(uint32_t) statuses; /* [chunk][digit], and then the count of tickets */
} Places;

static key flipped(Flip flip, key k) { return k ^ (k >> (KEY_BITS - 1) ? flip.if_set : flip.if_clear); }
static uint32_t digit_of(Pass pass, key k) { return (uint32_t)(k >> pass.shift) % DIGITS; }

static uint32_t chunk_length(Pass pass, size_t chunk) {
    return (uint32_t)min(pass.len - min(chunk * pass.chunk, pass.len), pass.chunk);
}

static NAM void count_chunks(const nam_space *s, nam_slice(key) keys, nam_slice_mut(uint32_t) totals, Pass pass) {
    uint32_t counts[DIGITS] = {0};
    for (size_t at = s->tile_x * pass.chunk, end = at + chunk_length(pass, s->tile_x); at < end; at++)
        counts[digit_of(pass, flipped(pass.on_reading, keys.ptr[at]))]++;
    for (size_t digit = 0; digit < DIGITS; digit++) totals.ptr[digit * pass.chunks + s->tile_x] = counts[digit];
}

static NAM void move_chunks(const nam_space *s, Source from, Target to, nam_slice(uint32_t) places, Pass pass) {
    uint32_t next[DIGITS];
    for (size_t digit = 0; digit < DIGITS; digit++) next[digit] = places.ptr[digit * pass.chunks + s->tile_x];
    for (size_t at = s->tile_x * pass.chunk, end = at + chunk_length(pass, s->tile_x); at < end; at++) {
        key k = flipped(pass.on_reading, from.keys.ptr[at]);
        size_t place = next[digit_of(pass, k)]++;
        to.keys.ptr[place] = flipped(pass.on_writing, k);
        for (size_t word = 0; word < pass.words; word++)
            to.values.ptr[place * pass.words + word] = from.values.ptr[at * pass.words + word];
    }
}

/* At each step, the lanes count in different columns. */
static void count_key(const nam_space *s, key k, _Atomic uint32_t counts[DIGITS][COLUMNS]) {
    UNROLLED for (uint32_t step = 0; step < PASSES; step++) {
        uint32_t column = ((uint32_t)s->cell_x ^ step) % COLUMNS;
        add(&counts[(k >> column % PASSES * DIGIT_BITS) % DIGITS][column], 1);
    }
}

/* Adds the digits of `share` keys for each tile to totals[pass][digit]. */
static NAM void count_digits(const nam_space *s, nam_slice(key) keys, nam_slice_atomic(uint32_t) totals, Flip flip,
                             size_t share, NAM_TILE _Atomic uint32_t counts[DIGITS][COLUMNS]) {
    enum { RUN = 16 / sizeof(key) };
    int cell = (int)s->cell_x, cells = (int)s->tile_size_x, at = cell * RUN;
    for (int i = cell; i < DIGITS * COLUMNS; i += cells) set(&counts[i / COLUMNS][i % COLUMNS], 0);
    nam_sync(s);
    size_t first = chunk_start(s->tile_x, share);
    int count = (int)min(keys.len - first, share);
    for (; at <= count - RUN; at += cells * RUN) {
        const key *run = keys.ptr + first + at;
        key held[RUN];
        UNROLLED for (int i = 0; i < RUN; i++) held[i] = run[i];
        UNROLLED for (int i = 0; i < RUN; i++) count_key(s, flipped(flip, held[i]), counts);
    }
    for (; at < count; at++) count_key(s, flipped(flip, keys.ptr[first + at]), counts);
    nam_sync(s);
    for (int i = cell; i < DIGITS * PASSES; i += cells) {
        uint32_t digit = (uint32_t)i / PASSES, pass = (uint32_t)i % PASSES, total = 0;
        UNROLLED for (uint32_t j = 0; j < COLUMNS; j += PASSES) total +=
            get(&counts[digit][((uint32_t)i + j) % COLUMNS]);
        if (total) add(&totals.ptr[pass * DIGITS + digit], total);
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
#ifdef RANK_ATOMIC
    return add((_Atomic uint32_t *)&counts[digit], 1);
#endif
    uint32_t lane = nam_lane(s), peers = lanes_with(s, digit);
    uint32_t rank = counts[digit] + (uint32_t)__builtin_popcount(peers & ((1u << lane) - 1));
    nam_subgroup_sync(s);
    if (peers >> lane == 1) counts[digit] = rank + 1;
    nam_subgroup_sync(s);
    return rank;
}

/* A status is 0 while it is empty, then OWN plus the chunk's count of a digit, and then INCLUSIVE plus the count in all
 * chunks so far. The last step is left out if the sum would overflow, which only the last few chunks can cause. */
enum { OWN = 1, INCLUSIVE = OWN + CELLS * HELD + 1 };

static void publish(Places places, uint32_t chunk, uint32_t digit, uint32_t state, uint32_t count) {
    if (PUBLISHES(chunk) && count <= UINT32_MAX - state)
        set(&places.statuses.ptr[chunk * DIGITS + digit], state + count);
}

/* Turns the subgroups' counts into their places in the sorted chunk, and publishes the chunk's counts. */
static void place_digits(const nam_space *s, Places places, Room *room) {
    uint32_t done = 0;
    for (uint32_t first = 0; first < DIGITS; first += (uint32_t)s->tile_size_x) {
        uint32_t digit = first + (uint32_t)s->cell_x, before[GROUPS], total = 0;
        UNROLLED for (int group = 0; group < GROUPS; group++) {
            before[group] = total;
            total += room->counts[group][digit];
        }
        publish(places, room->chunk, digit, OWN, room->own[digit] = total);
        nam_scanned(uint32_t) digits = nam_tile_scan(s, NAM_SUM, total);
        uint32_t start = done + digits.exclusive;
        UNROLLED for (int group = 0; group < GROUPS; group++) room->counts[group][digit] = start + before[group];
        room->shifts[digit] -= start;
        done += digits.all;
    }
}

/* The fallback: a subgroup counts its lanes' digits, which are consecutive, in a whole chunk. */
static uint32_t recount(const nam_space *s, const key *keys, Pass pass, uint32_t digit, Room *room) {
    uint32_t width = nam_subgroup_size(s);
    set(&room->recounted[digit], 0);
    nam_subgroup_sync(s);
    _Pragma("nounroll") for (uint32_t i = 0; i < GROUPS * HELD; i++) {
        uint32_t found = digit_of(pass, flipped(pass.on_reading, keys[i * width + nam_lane(s)]));
        if ((found ^ digit) < width) add(&room->recounted[found], 1);
    }
    nam_subgroup_sync(s);
    return get(&room->recounted[digit]);
}

/* How often a digit occurs in the chunks before this tile's. The lanes go back together, and read the statuses of
 * WINDOW chunks at once. */
static uint32_t look_back(const nam_space *s, nam_slice(key) source, Places places, Pass pass, uint32_t digit,
                          Room *room) {
    uint32_t chunks = room->chunk, total = 0, polls = 0;
    bool is_done = false;
    do {
        uint32_t statuses[WINDOW], passed = 0;
        UNROLLED for (uint32_t i = 0; i < WINDOW; i++) statuses[i] =
            i < chunks ? get(&places.statuses.ptr[(chunks - 1) * DIGITS + digit] - i * DIGITS) : INCLUSIVE;
        bool goes_on = true;
        UNROLLED for (uint32_t i = 0; i < WINDOW; i++) {
            goes_on &= nam_all(s, is_done || statuses[i]);
            passed += goes_on;
            if (!goes_on || is_done) continue;
            is_done = statuses[i] >= INCLUSIVE;
            total += statuses[i] - (is_done ? INCLUSIVE : OWN);
        }
        chunks -= passed;
        polls = passed ? 0 : polls + 1;
        if (polls > PATIENCE) {
            uint32_t count = recount(s, source.ptr + (size_t)--chunks * pass.chunk, pass, digit, room);
            if (!is_done) total += count;
            polls = 0;
        }
    } while (!nam_all(s, is_done));
    return total;
}

/* Adds the earlier chunks' counts to the shifts. */
static void follow_earlier_chunks(const nam_space *s, nam_slice(key) source, Places places, Pass pass, Room *room) {
    for (uint32_t first = 0; first < DIGITS; first += (uint32_t)s->tile_size_x) {
        uint32_t digit = first + (uint32_t)s->cell_x, earlier = look_back(s, source, places, pass, digit, room);
        publish(places, room->chunk, digit, INCLUSIVE, earlier + room->own[digit]);
        room->shifts[digit] += earlier;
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

static Share take_share(const nam_space *s, Places places, Pass pass, Room *room) {
    size_t chunk = take_ticket(s, &places.statuses.ptr[places.statuses.len - 1], &room->chunk);
    uint32_t cell = (uint32_t)s->cell_x, width = nam_subgroup_size(s), len = chunk_length(pass, chunk);
    uint32_t own = cell / width * width * HELD + nam_lane(s);
    return (Share){chunk * pass.chunk + own, width, (uint32_t)s->tile_size_x, (int)(len - own),
                   .to_write = (int)(len - cell)};
}

static void flip_all(Flip flip, key held[HELD]) {
    if (flip.if_set) UNROLLED for (int i = 0; i < HELD; i++) held[i] = flipped(flip, held[i]);
}

/* Pads the chunk with the largest key, so that the padding sorts to the end. */
static void read_keys(const Share *share, nam_slice(key) source, Pass pass, key held[HELD]) {
    const key *keys = source.ptr + share->first;
    UNROLLED for (size_t i = 0; i < HELD; i++) held[i] =
        (int)(i * share->width) < share->to_read ? keys[i * share->width] : ~pass.on_reading.if_clear;
}

static void sort_chunk(const nam_space *s, Share *share, nam_slice(key) source, Places places, Pass pass, Room *room) {
    key held[HELD];
    read_keys(share, source, pass, held);
    for (uint32_t first = 0; first < DIGITS; first += share->cells) {
        uint32_t digit = first + (uint32_t)s->cell_x;
        uint32_t passes_done = pass.shift / DIGIT_BITS;
        room->shifts[digit] = places.starts.ptr[passes_done * DIGITS + digit] - passes_done * pass.len;
        UNROLLED for (int group = 0; group < GROUPS; group++) room->counts[group][digit] = 0;
    }
    flip_all(pass.on_reading, held);
    uint32_t *counts = room->counts[(uint32_t)s->cell_x / share->width];
    nam_sync(s);
    UNROLLED for (int i = 0; i < HELD; i++) share->near[i] = rank_in_subgroup(s, digit_of(pass, held[i]), counts);
    nam_sync(s);
    place_digits(s, places, room);
    nam_sync(s);
    UNROLLED for (int i = 0; i < HELD; i++) share->near[i] += counts[digit_of(pass, held[i])];
    nam_sync(s);
    UNROLLED for (int i = 0; i < HELD; i++) room->sorted[share->near[i]] = held[i];
}

static void write_keys(const nam_space *s, Share *share, nam_slice_mut(key) target, Pass pass, const Room *room) {
    key held[HELD];
    UNROLLED for (uint32_t i = 0; i < HELD; i++) {
        uint32_t place = i * share->cells + (uint32_t)s->cell_x;
        held[i] = room->sorted[place];
        share->far[i] = room->shifts[digit_of(pass, held[i])] + place;
    }
    flip_all(pass.on_writing, held);
    UNROLLED for (uint32_t i = 0; i < HELD; i++) if ((int)(i * share->cells) < share->to_write)
        target.ptr[share->far[i]] = held[i];
}

static NAM void move_keys(const nam_space *s, Source from, Target to, Places places, Pass pass, NAM_TILE Room room[1]) {
    Share share = take_share(s, places, pass, room);
    sort_chunk(s, &share, from.keys, places, pass, room);
    follow_earlier_chunks(s, from.keys, places, pass, room);
    nam_sync(s);
    write_keys(s, &share, to.keys, pass, room);
}

/* Moves one word of each value. A loop over the words would have its addresses hoisted, which costs too many
 * registers. */
static NAM void move_pairs(const nam_space *s, Source from, Target to, Places places, Pass pass,
                           NAM_TILE Room room[1]) {
    Share share = take_share(s, places, pass, room);
    sort_chunk(s, &share, from.keys, places, pass, room);
    const uint32_t *values = from.values.ptr + share.first * pass.words + pass.word;
    uint32_t held[HELD];
    UNROLLED for (uint32_t i = 0; i < HELD; i++) held[i] =
        (int)(i * share.width) < share.to_read ? values[(size_t)(i * share.width) * pass.words] : 0;
    follow_earlier_chunks(s, from.keys, places, pass, room);
#ifdef BOTH
    UNROLLED for (uint32_t i = 0; i < HELD; i++) room->words[share.near[i]] = held[i];
    nam_sync(s);
    UNROLLED for (uint32_t i = 0; i < HELD; i++) {
        uint32_t place = i * share.cells + (uint32_t)s->cell_x;
        key k = room->sorted[place];
        uint32_t far = room->shifts[digit_of(pass, k)] + place, word = room->words[place];
        if ((int)(i * share.cells) < share.to_write) {
            to.keys.ptr[far] = flipped(pass.on_writing, k);
            to.values.ptr[(size_t)far * pass.words + pass.word] = word;
        }
    }
    return;
#endif
    nam_sync(s);
    write_keys(s, &share, to.keys, pass, room);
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
    bool has_room = info->tile_memory_bytes >= COUNTING_BYTES && info->tile_memory_bytes >= SORTING_BYTES;
    return info->subgroup_size >= 4 && cells <= min(CELLS, info->max_tile_cells) && has_room ? cells : 0;
}

/* The parts of the scratch memory that hold counts. */
typedef struct {
    nam_span_ of_digits, for_scan, statuses;
} Counts;

static void scan_counts(Call call, Counts counts) {
    nam_scan_u32_(call, (Operation){NAM_SUM, false}, true, counts.of_digits, counts.of_digits, counts.for_scan);
}

static void record_serial_pass(Call call, Pass pass, Source from, Target to, Counts counts) {
    nam_space space = nam_tiled(nam_gpu_x(pass.chunks), 1);
    nam_run_unchecked(call.flow, count_chunks, space, from.keys, AS(nam_slice_mut(uint32_t), counts.of_digits), pass);
    scan_counts(call, counts);
    nam_run_unchecked(call.flow, move_chunks, space, from, to, AS(nam_slice(uint32_t), counts.of_digits), pass);
}

static void record_counting(Call call, size_t tile, Pass pass, nam_slice(key) keys, Counts counts) {
    enum { MOST_TILES = 2048 };
    size_t share = divide_up(keys.len + !keys.len, (size_t)CHUNK_UNIT * MOST_TILES) * CHUNK_UNIT;
    nam_fill(call.flow, AS(nam_slice_mut(uint32_t), counts.of_digits), 0);
    nam_run(call.flow, count_digits, nam_tiled(nam_gpu_x(divide_up(keys.len, share) * tile), tile), keys,
            AS(nam_slice_atomic(uint32_t), counts.of_digits), pass.on_reading, share, NAM_TILE_MEM);
    scan_counts(call, counts);
}

static void record_tiled_pass(Call call, size_t tile, Pass pass, Source from, Target to, Counts counts) {
    if (pass.shift == 0) record_counting(call, tile, pass, from.keys, counts);
    nam_space space = nam_tiled(nam_gpu_x(pass.chunks * tile), tile);
    Places places = {AS(nam_slice(uint32_t), counts.of_digits), AS(nam_slice_atomic(uint32_t), counts.statuses)};
    do {
        nam_fill(call.flow, AS(nam_slice_mut(uint32_t), counts.statuses), 0);
        if (pass.words)
            nam_run_unchecked(call.flow, move_pairs, space, from, to, places, pass, NAM_TILE_MEM);
        else
            nam_run_unchecked(call.flow, move_keys, space, from, to, places, pass, NAM_TILE_MEM);
    } while (++pass.word < pass.words);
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
    size_t tile = sorting_tile(nam_info(nam_flow_device(call.flow))), chunk = tile ? tile * HELD : SERIAL_CHUNK;
    size_t chunks = divide_up(keys.len, chunk), words = values.size / 4;
    Pass pass = {.len = (uint32_t)keys.len, (uint32_t)chunk, (uint32_t)chunks, .words = (uint32_t)words};

    size_t of_digits = (tile ? PASSES : chunks) * DIGITS, statuses = tile ? chunks * DIGITS + 1 : 0;
    size_t values_at = room_for(keys.len * (sizeof(key) / 4)), counts_at = values_at + room_for(keys.len * words);
    size_t statuses_at = counts_at + of_digits, for_scan_at = statuses_at + statuses;
    nam_span_ scratch = scratch_for(call, for_scan_at + chunk_count(of_digits), 4);
    Counts counts = {part_of(scratch, counts_at, of_digits), part_of(scratch, for_scan_at, chunk_count(of_digits)),
                     part_of(scratch, statuses_at, statuses)};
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
