/* The work that flows record: how it is called, when it must be refused, and what it does. For a nam, that is a direct
 * call for each cell. */
#include "model.h"

#include <assert.h>
#include <stdatomic.h>
#include <string.h>

enum { TILE = 16, FORBIDDEN = 0xFF };

typedef const uint32_t *reader;
typedef uint32_t *writer;
NAM_TYPE(reader);
NAM_TYPE(writer);

static NAM void scale(const nam_space *s, const uint32_t *in, uint32_t *out, uint32_t k) { *out = *in * k + 1; }
static NAM void mix(const nam_space *s, const uint32_t *a, const uint32_t *b, uint32_t *out) { *out += *a ^ *b << 1; }
static NAM void bump(const nam_space *s, uint8_t *cell, uint32_t k) { *cell += (uint8_t)(k + nam_index(s)); }

static NAM void gather(const nam_space *s, nam_slice(uint32_t) table, uint32_t *out, uint32_t k) {
    *out = table.len ? table.ptr[(nam_index(s) + k) % table.len] : k;
}

static NAM void reverse(const nam_space *s, const uint32_t *in, nam_slice_mut(uint32_t) out) {
    if (nam_index(s) < out.len) out.ptr[out.len - 1 - nam_index(s)] = *in;
}

static NAM void add_up(const nam_space *s, const uint32_t *in, _Atomic uint32_t *total) { *total += *in; }

/* It needs a stack. */
static NAM void juggle(const nam_space *s, uint32_t *cell, uint32_t k) {
    volatile uint32_t room[k % 4 + 1];
    for (uint32_t i = 0; i <= k % 4; i++) room[i] = *cell + i * k;
    *cell = room[*cell % (k % 4 + 1)];
}

static NAM void insist(const nam_space *s, const uint32_t *cell, uint32_t k) {
    assert((*cell ^ k) % 4096 != FORBIDDEN);
}

static NAM void peek(const nam_space *s, nam_slice(reader) from, uint32_t *out) { *out = from.ptr[0][nam_index(s)]; }
static NAM void poke(const nam_space *s, nam_slice(writer) to, const uint32_t *in) { to.ptr[0][nam_index(s)] = *in; }

static NAM void swap_pairs(const nam_space *s, uint32_t *cell, NAM_TILE uint32_t tile[TILE]) {
    tile[s->cell_x] = *cell;
    nam_sync(s);
    *cell = tile[s->cell_x ^ 1];
}

static void plain(const nam_space *s, uint32_t *cell) { ++*cell; }

// clang-format off
typedef enum {
    SCALE, MIX, BUMP, GATHER, REVERSE, ADD_UP, JUGGLE, INSIST, PEEK, POKE, SWAP_PAIRS, PLAIN,
    COPY, COPY_ROUND, FILL_BYTES, FILL_WORDS, FILL_TRIPLES,
    REDUCE, DOT, SCAN, SORT, SORT_PAIRS, COMPACT, HISTOGRAM, KINDS
} Name;
// clang-format on

/* How many elements a view has: one for each cell, any number, one, or as many as the first view. */
typedef enum { CELLS, ANY, ONE, SAME, STORED } Extent;

typedef struct {
    size_t size; /* 0 after the last */
    Extent extent;
    bool is_written;
} Parameter;

typedef struct Kind {
    Parameter parameters[MAX_VIEWS + 1];
} Kind;

static const Kind kinds[KINDS] = {
    [SCALE] = {{{4, CELLS, false}, {4, CELLS, true}}},
    [MIX] = {{{4, CELLS, false}, {4, CELLS, false}, {4, CELLS, true}}},
    [BUMP] = {{{1, CELLS, true}}},
    [GATHER] = {{{4, ANY, false}, {4, CELLS, true}}},
    [REVERSE] = {{{4, CELLS, false}, {4, ANY, true}}},
    [ADD_UP] = {{{4, CELLS, false}, {4, ONE, true}}},
    [JUGGLE] = {{{4, CELLS, true}}},
    [INSIST] = {{{4, CELLS, false}}},
    [PEEK] = {{{4, STORED, false}, {4, CELLS, true}}},
    [POKE] = {{{4, STORED, true}, {4, CELLS, false}}},
    [SWAP_PAIRS] = {{{4, CELLS, true}}},
    [PLAIN] = {{{4, CELLS, true}}},
    [COPY] = {{{1, SAME, false}, {1, SAME, true}}},
    [COPY_ROUND] = {{{1, SAME, false}, {1, SAME, true}}},
    [FILL_BYTES] = {{{1, SAME, true}}},
    [FILL_WORDS] = {{{4, SAME, true}}},
    [FILL_TRIPLES] = {{{12, SAME, true}}},
    [REDUCE] = {{{4, SAME, false}, {4, ONE, true}}},
    [DOT] = {{{4, SAME, false}, {4, SAME, false}, {4, ONE, true}}},
    [SCAN] = {{{4, SAME, false}, {4, SAME, true}}},
    [SORT] = {{{4, SAME, false}, {4, SAME, true}}},
    [SORT_PAIRS] = {{{4, SAME, false}, {4, SAME, true}, {4, SAME, false}, {4, SAME, true}}},
    [COMPACT] = {{{4, SAME, false}, {4, SAME, true}, {1, SAME, false}, {8, ONE, true}}},
    [HISTOGRAM] = {{{1, SAME, false}, {4, ANY, true}}},
};

static Name name_of(const Work *work) { return (Name)(work->kind - kinds); }
static bool is_algorithm(const Work *work) { return name_of(work) >= REDUCE; }
static bool is_sort(const Work *work) { return name_of(work) == SORT || name_of(work) == SORT_PAIRS; }
bool work_is_dispatch(const Work *work) { return name_of(work) <= PLAIN; }

#define EACH_VIEW(i, work) for (int i = 0; (work)->kind->parameters[i].size; i++)

static size_t extent_bytes(const Work *work, int i) {
    const Parameter *parameter = &work->kind->parameters[i];
    bool is_per_cell = parameter->extent == CELLS || parameter->extent == STORED;
    bool is_atomic = name_of(work) == ADD_UP && i == 1;
    return parameter->size * (is_per_cell ? nam_cell_count(&work->space) : is_atomic ? 1 : work->views[i].len);
}

static bool overlap(const Work *work, int i, int j) {
    View a = work->views[i], b = work->views[j];
    size_t a_bytes = extent_bytes(work, i), b_bytes = extent_bytes(work, j);
    return a.vector == b.vector && a_bytes && b_bytes &&
           (a.offset < b.offset ? b.offset - a.offset < a_bytes : a.offset - b.offset < b_bytes);
}

/* Choosing. */

static nam_space choose_space(Input *input, Name name, size_t cells) {
    if (name == SWAP_PAIRS) return one_in(input, 32) ? nam_gpu_x(cells) : nam_tiled(nam_gpu_x(cells), TILE);
    if (one_in(input, 64)) return nam_tiled(nam_gpu_x(cells), 1 << 20);
    if (one_in(input, 8)) return nam_gpu_xy(smaller(cells, 32), cells / 32);
    return nam_gpu_x(cells);
}

/* Nothing checks a stored pointer, so it must be right. */
static bool has_bad_address(const Work *work, int device) {
    View view = work->views[0];
    return work->kind->parameters[0].extent == STORED &&
           (view_errors(view, device, extent_bytes(work, 0), NAM_ERROR_RANGE) || view.offset % 4 ||
            view.vector == work->views[1].vector);
}

Work work_choose(Model *model, int device, const Work *like) {
    Input *input = &model->input;
    Name name = (Name)choose(input, one_in(input, 2) ? KINDS : GATHER);
    if (name == PLAIN && !one_in(input, 8)) name = SCALE;
    Work work = {&kinds[name], .value = (uint32_t)choose(input, 1 << 16), .is_unchecked = !one_in(input, 4)};
    bool follows = like && !one_in(input, 4);
    size_t len = follows ? nam_cell_count(&like->space) : one_in(input, 2) ? choose(input, 256) : MAX_BYTES;
    size_t slot = choose(input, SLOTS);
    Vector *vectors[MAX_VIEWS];
    EACH_VIEW(i, &work) {
        const Parameter *parameter = &work.kind->parameters[i];
        slot += one_in(input, 16) ? 0 : 1;
        vectors[i] = model->slots[device][slot % SLOTS];
        if (vectors[i] && parameter->extent != ONE && parameter->extent != ANY)
            len = smaller(len, vectors[i]->real.len / parameter->size);
    }
    EACH_VIEW(i, &work) {
        const Parameter *parameter = &work.kind->parameters[i];
        size_t own = parameter->extent == ONE ? 1 : parameter->extent == ANY ? choose(input, 3000) : len;
        work.views[i] = choose_view(model, vectors[i], parameter->size, own);
    }
    work.space = work_is_dispatch(&work) ? choose_space(input, name, len) : nam_gpu_x(len);
    if (has_bad_address(&work, device)) work.kind = &kinds[SCALE];
    return work;
}

/* Judging. */

static uint64_t space_errors(const Work *work) {
    Name name = name_of(work);
    uint64_t codes = work->space.tile_size_x > TILE ? CODE(NAM_ERROR_LIMIT) : 0;
    if (name == PLAIN) codes |= CODE(NAM_ERROR_NOT_A_NAM);
    if (name == SWAP_PAIRS && !work->space.tile_size_x) codes |= CODE(NAM_ERROR_NO_TILE);
    if ((name == REVERSE || name == POKE) && !work->is_unchecked) codes |= CODE(NAM_ERROR_SHARED_WRITE);
    return codes;
}

static uint64_t argument_errors(const Work *work, int i, int device) {
    const Parameter *parameter = &work->kind->parameters[i];
    View view = work->views[i];
    uint64_t codes = view_errors(view, device, extent_bytes(work, i),
                                 parameter->extent == CELLS ? NAM_ERROR_TOO_FEW_CELLS : NAM_ERROR_RANGE);
    bool moves_bytes = name_of(work) == COMPACT ? i < 2 : !work_is_dispatch(work) && !is_algorithm(work);
    if (!moves_bytes && view.offset % parameter->size) codes |= CODE(NAM_ERROR_BAD_ARGUMENT);
    if (parameter->extent == SAME && view.len != work->views[0].len) codes |= CODE(NAM_ERROR_RANGE);
    if (parameter->extent == ONE && is_algorithm(work) && view.len != 1) codes |= CODE(NAM_ERROR_RANGE);
    return codes;
}

/* An algorithm may take arguments that overlap, if it then gives the result for the inputs as they were before. */
static void judge_overlap(const Work *work, int i, int j, Expected *expected) {
    const Parameter *a = &work->kind->parameters[i], *b = &work->kind->parameters[j];
    if (!overlap(work, i, j) || !(a->is_written || b->is_written) || name_of(work) == COPY_ROUND) return;
    bool is_in_place = work->views[i].offset == work->views[j].offset && a->extent == b->extent;
    if (is_in_place && (a->extent == CELLS || name_of(work) == SCAN || name_of(work) == SORT)) return;
    *(is_algorithm(work) && !(a->is_written && b->is_written) ? &expected->may : &expected->must) |=
        CODE(NAM_ERROR_OVERLAP);
}

Expected work_expected(const Work *work, int device) {
    Expected expected = {.must = space_errors(work)};
    EACH_VIEW(i, work) {
        expected.must |= argument_errors(work, i, device);
        for (int j = 0; j < i; j++) judge_overlap(work, j, i, &expected);
    }
    /* These have further arguments, whose sizes follow from the wrong one. */
    if (expected.must && (is_algorithm(work) || name_of(work) == COPY_ROUND))
        expected.may |= CODE(NAM_ERROR_OUT_OF_MEMORY) | CODE(NAM_ERROR_LIMIT) | CODE(NAM_ERROR_TOO_FEW_CELLS);
    /* Its views are members of a struct, where NULL passes for an empty one. */
    if (is_sort(work) && !work->views[0].len) return (Expected){.may = expected.must | expected.may};
    return expected;
}

unsigned work_use(const Work *work, const Vector *vector) {
    unsigned use = 0;
    EACH_VIEW(i, work) {
        const Parameter *parameter = &work->kind->parameters[i];
        if (work->views[i].vector != vector) continue;
        use |= parameter->extent == STORED ? POINTS_AT : parameter->is_written ? HOLDS | WRITES : HOLDS;
    }
    return use;
}

/* Recording. */

#define WORDS(i) AS(nam_slice(uint32_t), v[i])
#define WORDS_MUT(i) AS(nam_slice_mut(uint32_t), v[i])
#define BYTES(i) AS(nam_slice(uint8_t), v[i])
#define BYTES_MUT(i) AS(nam_slice_mut(uint8_t), v[i])

/* CALL(nam, arguments...), with the views `v`, and a slice of one address in `stored`. */
#define WITH_NAM(work, CALL)                                                  \
    switch (name_of(work)) {                                                  \
    case SCALE: CALL(scale, v[0].handle, v[1].handle, (work)->value); break;  \
    case MIX: CALL(mix, v[0].handle, v[1].handle, v[2].handle); break;        \
    case BUMP: CALL(bump, v[0].handle, (work)->value); break;                 \
    case GATHER: CALL(gather, WORDS(0), v[1].handle, (work)->value); break;   \
    case REVERSE: CALL(reverse, v[0].handle, WORDS_MUT(1)); break;            \
    case ADD_UP: CALL(add_up, v[0].handle, v[1].handle); break;               \
    case JUGGLE: CALL(juggle, v[0].handle, (work)->value); break;             \
    case INSIST: CALL(insist, v[0].handle, (work)->value); break;             \
    case PEEK: CALL(peek, AS(nam_slice(reader), stored), v[1].handle); break; \
    case POKE: CALL(poke, AS(nam_slice(writer), stored), v[1].handle); break; \
    case SWAP_PAIRS: CALL(swap_pairs, v[0].handle, NAM_TILE_MEM); break;      \
    default: CALL(plain, v[0].handle);                                        \
    }

static void record_dispatch(Work *work, nam_flow *flow) {
    const View *v = work->views;
    if (work->kind->parameters[0].extent == STORED)
        work->address = nam_vec_from(nam_flow_device(flow), uintptr_t,
                                     &(uintptr_t){(uintptr_t)nam_address((char *)v[0].handle)}, 1);
    View stored = {.handle = work->address.ptr, .len = 1};
#define CHECKED(nam, ...) nam_run(flow, nam, work->space, __VA_ARGS__)
#define UNCHECKED(nam, ...) nam_run_unchecked(flow, nam, work->space, __VA_ARGS__)
    if (work->is_unchecked)
        WITH_NAM(work, UNCHECKED)
    else
        WITH_NAM(work, CHECKED)
    work->step = nam_flow_step(flow);
}

nam_status work_update(const Work *work, nam_replay *replay) {
    const View *v = work->views;
    View stored = {.handle = work->address.ptr, .len = 1};
#define UPDATE(nam, ...) return nam_replay_update(replay, work->step, nam, __VA_ARGS__)
    WITH_NAM(work, UPDATE)
}

static void copy_round(nam_flow *flow, const View *v) {
    nam_vec(uint8_t) scratch = nam_flow_scratch(flow, uint8_t, smaller(v[0].len, MAX_BYTES + 1));
    nam_copy(flow, scratch, BYTES(0));
    nam_copy(flow, BYTES_MUT(1), scratch);
}

static nam_float3 triple_of(uint32_t k) { return (nam_float3){(float)k, 0.5f, k % 2 ? (float)k : -1}; }
static uint32_t word_of(uint32_t k) { return k * 0x9E3779B9u; }
static nam_op op_of(uint32_t k) { return (nam_op[]){NAM_SUM, NAM_MIN, NAM_MAX}[k % 3]; }
static bool is_exclusive(uint32_t k) { return k & 256; }

void work_record(Work *work, nam_flow *flow) {
    const View *v = work->views;
    uint32_t k = work->value;
    switch (name_of(work)) {
    case COPY: nam_copy(flow, BYTES_MUT(1), BYTES(0)); break;
    case COPY_ROUND: copy_round(flow, v); break;
    case FILL_BYTES: nam_fill(flow, BYTES_MUT(0), (uint8_t)k); break;
    case FILL_WORDS: nam_fill(flow, WORDS_MUT(0), word_of(k)); break;
    case FILL_TRIPLES: nam_fill(flow, AS(nam_slice_mut(nam_float3), v[0]), triple_of(k)); break;
    case REDUCE: nam_reduce(flow, WORDS_MUT(1), op_of(k), WORDS(0)); break;
    case DOT: nam_dot(flow, WORDS_MUT(2), WORDS(0), WORDS(1)); break;
    case SCAN:
        if (is_exclusive(k))
            nam_exclusive_scan(flow, WORDS_MUT(1), op_of(k), WORDS(0));
        else
            nam_inclusive_scan(flow, WORDS_MUT(1), op_of(k), WORDS(0));
        break;
    case SORT: nam_sort(flow, WORDS_MUT(1), WORDS(0)); break;
    case SORT_PAIRS: nam_sort_pairs(flow, WORDS_MUT(1), WORDS_MUT(3), WORDS(0), WORDS(2)); break;
    case COMPACT: nam_compact(flow, WORDS_MUT(1), AS(nam_slice_mut(uint64_t), v[3]), WORDS(0), BYTES(2)); break;
    case HISTOGRAM: nam_histogram(flow, WORDS_MUT(1), BYTES(0)); break;
    default: record_dispatch(work, flow);
    }
}

void work_free(Work *work) { nam_vec_free(&work->address); }

/* Doing it on the host. */

static bool run_cell(const Work *work, size_t index) {
    View v[MAX_VIEWS] = {0};
    EACH_VIEW(i, work) {
        const Parameter *parameter = &work->kind->parameters[i];
        v[i].handle = (char *)view_bytes(work->views[i]) + (parameter->extent == CELLS ? index * parameter->size : 0);
        v[i].len = work->views[i].len;
    }
    uint32_t *cell = v[0].handle;
    size_t width = work->space.size_x;
    if (name_of(work) == INSIST) return (*cell ^ work->value) % 4096 != FORBIDDEN;
    if (name_of(work) == SWAP_PAIRS) {
        if (index % 2) return true;
        uint32_t first = cell[0];
        cell[0] = index + 1 < width ? cell[1] : 0;
        if (index + 1 < width) cell[1] = first;
        return true;
    }
    View stored = {.handle = &cell, .len = 1};
    nam_space point = nam_cpu_xy(index % width, index / width, width, work->space.size_y);
#define DIRECT(nam, ...) nam(&point, __VA_ARGS__)
    WITH_NAM(work, DIRECT)
    return true;
}

static void fill(View view, const void *element, size_t size) {
    for (size_t i = 0; i < view.len; i++) memcpy((char *)view_bytes(view) + i * size, element, size);
}

/* Returns the whole; `out` may be NULL. */
static uint32_t scan(const uint32_t *in, uint32_t *out, size_t len, uint32_t k) {
    nam_op op = op_of(k);
    uint32_t all = op == NAM_MIN ? UINT32_MAX : 0;
    for (size_t i = 0; i < len; i++) {
        uint32_t before = all;
        all = op == NAM_SUM ? all + in[i] : (op == NAM_MIN) == (in[i] < all) ? in[i] : all;
        if (out) out[i] = is_exclusive(k) ? before : all;
    }
    return all;
}

static int rising(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static void sort(const uint32_t *keys, uint32_t *out_keys, const uint32_t *values, uint32_t *out_values, size_t len) {
    static uint64_t ranks[MAX_BYTES / 4];
    for (size_t i = 0; i < len; i++) ranks[i] = (uint64_t)keys[i] << 32 | i;
    qsort(ranks, len, sizeof *ranks, rising);
    for (size_t i = 0; i < len; i++) {
        out_keys[i] = (uint32_t)(ranks[i] >> 32);
        if (values) out_values[i] = values[(uint32_t)ranks[i]];
    }
}

/* Inputs are read from copies. */
static void apply_algorithm(const Work *work) {
    static uint32_t copies[MAX_VIEWS][MAX_BYTES / 4];
    uint32_t *w[MAX_VIEWS] = {0};
    EACH_VIEW(i, work) {
        void *bytes = view_bytes(work->views[i]);
        w[i] = work->kind->parameters[i].is_written ? bytes : memcpy(copies[i], bytes, extent_bytes(work, i));
    }
    size_t len = work->views[0].len;
    uint64_t total = 0;
    switch (name_of(work)) {
    case REDUCE: *w[1] = scan(w[0], NULL, len, work->value); break;
    case SCAN: scan(w[0], w[1], len, work->value); break;
    case DOT:
        for (size_t i = 0; i < len; i++) total += (uint64_t)w[0][i] * w[1][i];
        *w[2] = (uint32_t)total;
        break;
    case COMPACT:
        for (size_t i = 0; i < len; i++)
            if (((uint8_t *)w[2])[i]) memcpy((char *)w[1] + 4 * total++, &w[0][i], 4);
        memcpy(w[3], &total, sizeof total);
        break;
    case HISTOGRAM:
        memset(w[1], 0, extent_bytes(work, 1));
        for (size_t i = 0; i < len; i++)
            if (((uint8_t *)w[0])[i] < work->views[1].len) w[1][((uint8_t *)w[0])[i]]++;
        break;
    default: sort(w[0], w[1], w[2], w[3], len);
    }
}

bool work_apply(const Work *work) {
    const View *v = work->views;
    uint32_t word = word_of(work->value);
    nam_float3 triple = triple_of(work->value);
    switch (name_of(work)) {
    case COPY:
    case COPY_ROUND: memmove(view_bytes(v[1]), view_bytes(v[0]), v[0].len); return true;
    case FILL_BYTES: fill(v[0], &(uint8_t){(uint8_t)work->value}, 1); return true;
    case FILL_WORDS: fill(v[0], &word, sizeof word); return true;
    case FILL_TRIPLES: fill(v[0], &triple, sizeof triple); return true;
    default: break;
    }
    if (is_sort(work) && !v[0].len) return true;
    if (is_algorithm(work)) apply_algorithm(work);
    for (size_t index = 0; !is_algorithm(work) && index < nam_cell_count(&work->space); index++)
        if (!run_cell(work, index)) return false;
    return true;
}
