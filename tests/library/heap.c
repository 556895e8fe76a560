/* malloc and its kin in nams. allocator.c has the longer tests of the algorithm. */
#include <errno.h>
#include <harness.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static nam_device *open_with_heap(size_t bytes) {
    nam_device *device = nam_open(&(nam_options){.heap_bytes = bytes, .on_error = record_error, .user = &test_errors});
    assert_non_null(device);
    return device;
}

static uint32_t checksum(uint32_t sum, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) sum = sum * 31 + ((const unsigned char *)bytes)[i];
    return sum;
}

NAM void use_each(const nam_space *s, uint32_t *out) {
    size_t n = s->x % 90 + 1, align = (size_t)8 << s->x % 9;
    char *text = malloc(n + 1);
    for (size_t i = 0; i < n; i++) text[i] = (char)('a' + (s->x + i) % 26);
    text[n] = 0;
    char *copy = strdup(text), *head = strndup(text, 5);
    free(text);
    int *zeros = calloc(n, sizeof *zeros), *grown = NULL;
    for (size_t i = 0; i < n; i++) (grown = reallocarray(grown, i + 1, sizeof *grown))[i] = (uint8_t)copy[i];
    int *shrunk = realloc(grown, (n + 1) / 2 * sizeof *grown);
    void *first = aligned_alloc(align, align), *second = NULL;
    uint32_t sum =
        (uint32_t)posix_memalign(&second, align, n) + (uint32_t)(((uintptr_t)first | (uintptr_t)second) % align);
    sum = checksum(checksum(sum, head, strlen(head)), zeros, n * sizeof *zeros);
    *out = checksum(sum, shrunk, (n + 1) / 2 * sizeof *grown);
    memset(zeros, 0xFF, n * sizeof *zeros);
    void *all[] = {copy, head, zeros, shrunk, first, second, NULL};
    for (size_t i = 0; i < COUNT_OF(all); i++) free(all[i]);
}

static void each_function_matches_the_host(void **state) {
    enum { N = 500 };
    uint32_t got[N];
    nam_vec(uint32_t) out = nam_vec_new(test_device, uint32_t, N);
    nam_flow *flow = nam_flow_begin(test_device);
    for (int round = 0; round < 2; round++) nam_run(flow, use_each, nam_gpu_x(N), out.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(out, got));
    for (size_t i = 0; i < N; i++) {
        uint32_t expected;
        use_each(&(nam_space){.x = i}, &expected);
        assert_int_equal(got[i], expected);
    }
}

typedef struct tree {
    struct tree *left, *right;
    const int *key;
} tree;

typedef struct {
    tree *root;
    int *squares;
    size_t count;
} forest;
NAM_TYPE(forest);

/* Every write here is to a block of the cell's own, so none needs nam_run_unchecked. */
NAM void plant(const nam_space *s, nam_slice(int) keys, forest *f) {
    tree *root = NULL;
    f->count = s->x % keys.len;
    f->squares = malloc(f->count * sizeof *f->squares);
    for (size_t i = 0; i < f->count; i++) {
        tree **link = &root;
        while (*link) link = keys.ptr[i] < *(*link)->key ? &(*link)->left : &(*link)->right;
        *link = calloc(1, sizeof **link);
        (*link)->key = &keys.ptr[i];
        f->squares[i] = keys.ptr[i] * keys.ptr[i];
    }
    f->root = root;
}

static uint32_t fell(tree *t, uint32_t sum) {
    if (!t) return sum;
    sum = fell(t->right, fell(t->left, sum) * 31 + (uint32_t)*t->key);
    free(t);
    return sum;
}

NAM void harvest(const nam_space *s, const forest *f, uint32_t *out) {
    *out = checksum(fell(f->root, 0), f->squares, f->count * sizeof *f->squares);
    free(f->squares);
}

/* The pointer in the cell's element is its own once the cell has cleared it. */
NAM void regrow(const nam_space *s, forest *f) {
    *f = (forest){0};
    for (; f->count < s->x % 7; f->count++) {
        if (f->count % 2 == 0) f->squares = reallocarray(f->squares, f->count + 2, sizeof *f->squares);
        f->squares[f->count] = 1;
    }
}

NAM void overwrite(const nam_space *s, forest *f) {
    if (!f->squares) f->squares = malloc(sizeof(int));
    f->squares[0] = 1;
}

static void blocks_outlive_their_dispatch(void **state) {
    enum { N = 300 };
    int keys[23];
    rng r = {3};
    for (size_t i = 0; i < COUNT_OF(keys); i++) keys[i] = (int)rng_below(&r, 1000);
    nam_vec(int) shared = nam_vec_from(test_device, int, keys, COUNT_OF(keys));
    nam_vec(forest) forests = nam_vec_new(test_device, forest, N);
    nam_vec(uint32_t) out = nam_vec_new(test_device, uint32_t, N);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, plant, nam_gpu_x(N), shared.slice, forests.cells);
    assert_ok(nam_flow_end(flow));
    flow = nam_flow_begin(test_device);
    nam_run(flow, harvest, nam_gpu_x(N), forests.cells, out.cells);
    assert_ok(nam_flow_end(flow));
    uint32_t got[N];
    assert_ok(nam_read(out, got));
    for (size_t i = 0; i < N; i++) {
        forest f;
        uint32_t expected;
        plant(&(nam_space){.x = i}, (nam_slice(int)){keys, COUNT_OF(keys)}, &f);
        harvest(NULL, &f, &expected);
        assert_int_equal(got[i], expected);
    }
    flow = nam_flow_begin(test_device);
    nam_run(flow, regrow, nam_gpu_x(N), forests.cells);
    assert_ok(nam_flow_end(flow));
    /* A block from an earlier dispatch may be any cell's. */
    flow = nam_flow_begin(test_device);
    nam_run(flow, overwrite, nam_gpu_x(N), forests.cells);
    assert_int_equal(nam_flow_end(flow), NAM_ERROR_SHARED_WRITE);
}

typedef struct {
    uint32_t *words;
    size_t count;
    uint32_t tag, damaged, failed;
} block;
NAM_TYPE(block);

/* Checks and frees the cell's block, and then takes another of up to `most` words, or exactly `-most`. */
NAM void turn_over(const nam_space *s, block *b, uint32_t seed, long most) {
    for (size_t i = 0; b->words && i < b->count; i += 1 + i / 2) b->damaged += b->words[i] != b->tag + i;
    free(b->words);
    rng r = {(uint64_t)seed << 32 | s->x};
    b->tag = (uint32_t)rng_next(&r);
    b->count = most <= 0 ? (size_t)-most : 1 + (rng_below(&r, (uint64_t)most) >> rng_below(&r, 10));
    b->words = most ? malloc(b->count * sizeof *b->words) : NULL;
    b->failed += most && !b->words && errno == ENOMEM;
    for (size_t i = 0; b->words && i < b->count; i += 1 + i / 2) b->words[i] = b->tag + (uint32_t)i;
}

static int by_address(const void *a, const void *b) {
    uintptr_t first = (uintptr_t)((const block *)a)->words, second = (uintptr_t)((const block *)b)->words;
    return (first > second) - (first < second);
}

/* Returns how many allocations have failed so far, and checks that the others are whole and apart. */
static size_t turn_and_audit(nam_device *device, nam_vec(block) blocks, uint32_t seed, long most) {
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, turn_over, nam_gpu_x(blocks.len), blocks.cells, seed, most);
    assert_ok(nam_flow_end(flow));
    block *all = malloc(blocks.len * sizeof *all);
    assert_ok(nam_read(blocks, all));
    qsort(all, blocks.len, sizeof *all, by_address);
    size_t failed = 0;
    for (size_t i = 0; i < blocks.len; i++) {
        assert_int_equal(all[i].damaged, 0);
        if (i && all[i - 1].words) assert_true(all[i - 1].words + all[i - 1].count <= all[i].words);
        failed += all[i].failed;
    }
    free(all);
    return failed;
}

static void a_soak_of_mixed_sizes_never_fails(void **state) {
    enum { HEAP = 8 << 20, MOST_WORDS = 2048 };
    /* The mean is a tenth of the most, so these fill half of the heap. */
    nam_device *device = open_with_heap(HEAP);
    nam_vec(block) blocks = nam_vec_new(device, block, HEAP / 2 / (MOST_WORDS * 4 / 10));
    for (uint32_t round = 0; round < 20; round++)
        assert_int_equal(turn_and_audit(device, blocks, round, MOST_WORDS), 0);
    turn_and_audit(device, blocks, 0, 0);
    assert_int_equal(turn_and_audit(device, nam_vec_new(device, block, 1), 0, -HEAP / 4), 0);
    nam_close(device);
}

static void a_full_heap_gives_null_and_a_warning(void **state) {
    enum { HEAP = 1 << 18, WORDS = 16, ROOM = HEAP / WORDS / 4, CELLS = ROOM + 1000 };
    nam_device *device = open_with_heap(HEAP);
    nam_vec(block) blocks = nam_vec_new(device, block, CELLS);
    FILE *log = tmpfile();
    int kept = dup(STDERR_FILENO);
    dup2(fileno(log), STDERR_FILENO);
    size_t failed = turn_and_audit(device, blocks, 1, -WORDS);
    nam_status status = nam_wait(device);
    dup2(kept, STDERR_FILENO);
    close(kept);
    assert_ok(status);
    assert_int_equal(failed, CELLS - ROOM);
    char text[400] = "";
    assert_int_equal(fseek(log, 0, SEEK_SET), 0);
    assert_true(fread(text, 1, sizeof text - 1, log) > 0);
    fclose(log);
    assert_non_null(strstr(text, "1000 allocations"));
    assert_non_null(strstr(text, "nam_options.heap_bytes"));

    assert_int_equal(turn_and_audit(device, blocks, 2, 0), failed);
    assert_int_equal(turn_and_audit(device, nam_vec_new(device, block, 1), 3, -HEAP / 4), 0);
    nam_close(device);
}

NAM void ask_too_much(const nam_space *s, size_t huge, int *refusals) {
    char *kept = strdup("kept");
    void *unset = NULL;
    *refusals = !malloc(huge) + !calloc(huge, 4) + !aligned_alloc(huge / 2 + 1, 1) + !aligned_alloc(huge & 7, 7) +
                !realloc(kept, huge) + (posix_memalign(&unset, 64, huge) == ENOMEM && !unset);
    *refusals += !strcmp(kept, "kept") + !realloc(kept, 0);
}

static void impossible_requests_lose_nothing(void **state) {
    int refusals;
    nam_vec(int) out = nam_vec_new(test_device, int, 1);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, ask_too_much, nam_gpu_x(1), SIZE_MAX, out.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(out, &refusals));
    assert_int_equal(refusals, 8);
    assert_null(nam_open(&(nam_options){.heap_bytes = SIZE_MAX, .on_error = record_error, .user = &test_errors}));
    assert_int_equal(test_errors.code, NAM_ERROR_LIMIT);
}

NAM void grow_a_vector(const nam_space *s, int *cell) { free(realloc(cell, 100)); }

static void realloc_refuses_other_memory(void **state) {
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, grow_a_vector, nam_gpu_x(1), nam_vec_new(test_device, int, 1).cells);
    assert_ok(nam_flow_end(flow));
    assert_int_equal(nam_wait(test_device), NAM_ERROR_ABORTED);
    assert_non_null(strstr(test_errors.message, "realloc"));
    assert_non_null(strstr(test_errors.message, "heap.c"));
}

/* One cell allocates for its whole tile. */
NAM void share_in_tile(const nam_space *s, NAM_TILE int *shared[1], int *out) {
    if (nam_is_tile_leader(s)) shared[0] = malloc(s->tile_size_x * sizeof(int));
    nam_sync(s);
    shared[0][s->cell_x] = (int)s->x;
    nam_sync(s);
    *out = shared[0][s->cell_x ^ 37];
    nam_sync(s);
    if (nam_is_tile_leader(s)) free(shared[0]);
}

static void a_tile_shares_a_block_in_a_replay(void **state) {
    enum { N = 1024 };
    int got[N];
    nam_vec(int) out = nam_vec_new(test_device, int, N);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, share_in_tile, nam_tiled(nam_gpu_x(N), 64), NAM_TILE_MEM, out.cells);
    nam_replay *replay = nam_flow_keep(flow);
    for (int round = 0; round < 3; round++) assert_ok(nam_replay_run(replay));
    assert_ok(nam_read(out, got));
    for (int i = 0; i < N; i++) assert_int_equal(got[i], i ^ 37);
    nam_replay_free(replay);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_function_matches_the_host),    cmocka_unit_test(blocks_outlive_their_dispatch),
        cmocka_unit_test(a_soak_of_mixed_sizes_never_fails), cmocka_unit_test(a_full_heap_gives_null_and_a_warning),
        cmocka_unit_test(impossible_requests_lose_nothing),  cmocka_unit_test(realloc_refuses_other_memory),
        cmocka_unit_test(a_tile_shares_a_block_in_a_replay)};
    return RUN_DEVICE_TESTS(tests);
}
