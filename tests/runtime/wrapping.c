/* nam_vec_wrap, in place and with a mirror. Every test runs on the default device, and again with no unified memory. */
#include <harness.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { N = 1000 };

NAM void add(const nam_space *s, const int *in, int *out, int amount) { *out = *in + amount; }
NAM void add_to_odd(const nam_space *s, int *cell, int amount) {
    if (s->x % 2) *cell = amount;
}
NAM void add_to_bytes(const nam_space *s, uint8_t *cell) { *cell += 1; }

static void run_add(const int *in, int *out, size_t count, int amount) {
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, add, nam_gpu_x(count), in, out, amount);
    assert_ok(nam_flow_end(flow));
}

/* The model is a second array, on which the same work is done at once. The host touches the memory only after a wait.
 */
static void agrees_with_a_model(void **state) {
    static int memory[N], model[N], got[N];
    nam_vec(int) v = nam_vec_wrap(test_device, int, memory, N);
    rng r = {4};
    for (int step = 0; step < 400; step++) {
        size_t count = rng_below(&r, N / 2), low = rng_below(&r, N / 2 - count + 1);
        size_t high = N / 2 + rng_below(&r, N / 2 - count + 1);
        bool rises = rng_below(&r, 2);
        size_t from = rises ? low : high, to = rises ? high : low;
        int *base = rng_below(&r, 2) ? memory : v.ptr;
        nam_slice_mut(int) source = {base + from, count}, target = {base + to, count};
        nam_flow *flow = nam_flow_begin(test_device);
        switch (rng_below(&r, 8)) {
        case 0:
            nam_run(flow, add, nam_gpu_x(count), base + from, base + to, step);
            nam_run(flow, add, nam_gpu_x(count), base + to, base + to, 1);
            for (size_t i = 0; i < count; i++) model[to + i] = model[from + i] + step + 1;
            break;
        case 1:
            nam_run(flow, add, nam_gpu_x(count), base + to, base + to, step);
            for (size_t i = 0; i < count; i++) model[to + i] += step;
            break;
        case 2:
            nam_run(flow, add_to_odd, nam_gpu_x(count), base + to, step);
            for (size_t i = 1; i < count; i += 2) model[to + i] = step;
            break;
        case 3:
            nam_copy(flow, target, source);
            memcpy(model + to, model + from, count * sizeof *model);
            break;
        case 4:
            nam_fill(flow, target, step);
            for (size_t i = 0; i < count; i++) model[to + i] = step;
            break;
        case 5:
            assert_ok(nam_read(source, got));
            assert_memory_equal(got, model + from, count * sizeof *got);
            break;
        case 6:
            assert_ok(nam_write(target, model + from));
            memcpy(model + to, model + from, count * sizeof *model);
            break;
        default:
            assert_ok(nam_wait(test_device));
            assert_memory_equal(memory, model, sizeof model);
            for (size_t i = 0; i < count; i++) memory[to + i] = model[to + i] = (int)rng_below(&r, 1000);
        }
        assert_ok(nam_flow_end(flow));
    }
    nam_vec(int) clone = nam_vec_clone(v);
    assert_ok(nam_read(clone, got));
    assert_memory_equal(got, model, sizeof model);
    run_add(memory, memory, 1, 1);
    model[0]++;
    nam_vec_free(&v);
    assert_memory_equal(memory, model, sizeof model);
}

/* The host changes the neighbouring bytes while the device has the range. The pages around it cannot be touched. */
static void keeps_to_its_bytes_at_any_alignment(void **state) {
    enum { PAGE = 1 << 16 };
    uint8_t *pages = mmap(NULL, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *page = pages + PAGE;
    assert_int_equal(mprotect(page, PAGE, PROT_READ | PROT_WRITE), 0);
    static const size_t ranges[][2] = {{0, 1}, {1, 77}, {255, 2}, {4093, 4200}, {PAGE - 301, 301}, {16, PAGE - 16}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        size_t first = ranges[i][0], count = ranges[i][1];
        memset(page, 5, PAGE);
        nam_vec(uint8_t) v = nam_vec_wrap(test_device, uint8_t, page + first, count);
        nam_flow *flow = nam_flow_begin(test_device);
        nam_run(flow, add_to_bytes, nam_gpu_x(count), v.cells);
        nam_run(flow, add_to_bytes, nam_gpu_x(count), page + first);
        assert_ok(nam_flow_end(flow));
        memset(page, 9, first);
        memset(page + first + count, 9, PAGE - first - count);
        nam_vec_free(&v);
        for (size_t at = 0; at < PAGE; at++) assert_int_equal(page[at], at - first < count ? 7 : 9);
    }
    munmap(pages, 3 * PAGE);
}

typedef struct {
    const int *begin, *end;
} span;

static span weights;

NAM void sum_spans(const nam_space *s, span values, int *sum) {
    *sum = 0;
    for (const int *at = values.begin; at < values.end; at++) *sum += *at * (int)(weights.end - weights.begin);
    *sum += weights.begin[s->x];
}

/* The first array ends where the second begins. */
static void host_pointers_lie_in_structs_and_globals(void **state) {
    static int memory[3][4] = {{1, 2, 3, 4}, {10, 20, 30, 40}};
    nam_vec(int) rows[3];
    for (int i = 0; i < 3; i++) rows[i] = nam_vec_wrap(test_device, int, memory[i], 4);
    weights = (span){memory[1], memory[1] + 4};
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, sum_spans, nam_gpu_x(4), ((span){memory[0], memory[0] + 4}), memory[2]);
    nam_replay *replay = nam_flow_keep(flow);
    for (int round = 0; round < 3; round++) {
        memory[0][0] = round;
        assert_ok(nam_replay_run(replay));
        assert_ok(nam_wait(test_device));
        for (int i = 0; i < 4; i++) assert_int_equal(memory[2][i], (9 + round) * 4 + memory[1][i]);
    }
    for (int i = 0; i < 3; i++) nam_vec_free(&rows[i]);
    assert_int_equal(nam_replay_run(replay), NAM_ERROR_BAD_ARGUMENT);
    nam_replay_free(replay);
}

typedef struct {
    const int *from;
    int *to;
} link;
NAM_TYPE(link);

NAM void follow(const nam_space *s, const link *l) { *l->to = *l->from * 2; }

static void stored_pointers_reach_it(void **state) {
    static const int constants[2] = {21, 22}; /* in pages that cannot be written */
    static int results[2];
    nam_vec(int) in = nam_vec_wrap(test_device, int, constants, 2), out = nam_vec_wrap(test_device, int, results, 2);
    nam_vec(link) links = nam_vec_from(test_device, link, &(link){nam_address(&constants[1]), nam_address(out.ptr)}, 1);
    results[1] = 7;
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run_unchecked(flow, follow, nam_gpu_x(1), links.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_wait(test_device));
    assert_memory_equal(results, ((int[]){44, 7}), sizeof results);
    nam_vec_free(&in), nam_vec_free(&out);
}

/* Only a device that shares the host's addresses can follow the host's own pointers. */
static void stored_host_pointers_work_or_are_refused(void **state) {
    static struct {
        link links[1];
        int from, to;
    } arena;
    arena = (__typeof__(arena)){{{&arena.from, &arena.to}}, 4, 0};
    nam_vec(char) v = nam_vec_wrap(test_device, char, (char *)&arena, sizeof arena);
    bool is_shared = nam_address(&arena.to) == &arena.to;
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run_unchecked(flow, follow, nam_gpu_x(1), arena.links);
    assert_int_equal(nam_flow_end(flow), is_shared ? NAM_OK : NAM_ERROR_BAD_ARGUMENT);
    nam_vec_free(&v);
    assert_int_equal(arena.to, is_shared ? 8 : 0);
}

static nam_status end_with_add(const int *in, int *out, size_t count) {
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, add, nam_gpu_x(count), in, out, 1);
    return nam_flow_end(flow);
}

static void mistakes_are_refused_and_lose_nothing(void **state) {
    static _Alignas(256) int memory[N];
    int *part = memory + 10;
    nam_vec(int) v = nam_vec_wrap(test_device, int, part, 100), before = v;
    for (int shift = -9; shift <= 99; shift += 54) {
        assert_null(nam_vec_wrap(test_device, int, part + shift, 10).ptr);
        assert_int_equal(test_errors.code, NAM_ERROR_OVERLAP);
    }
    assert_null(nam_vec_wrap(test_device, int, NULL, 1).ptr);
    assert_null(nam_vec_wrap(test_device, int, v.ptr, 1).ptr);
    nam_vec(int) empty = nam_vec_wrap(test_device, int, part + 1, 0);
    assert_non_null(empty.ptr);
    nam_vec_free(&empty);
    assert_int_equal(nam_vec_resize(&v, 5), NAM_ERROR_BAD_ARGUMENT);
    assert_int_equal(nam_vec_append(&v, memory, 1), NAM_ERROR_BAD_ARGUMENT);
    assert_memory_equal(&v, &before, sizeof v);

    assert_int_equal(end_with_add(part, part, 101), NAM_ERROR_TOO_FEW_CELLS);
    assert_int_equal(end_with_add(v.ptr - 1, part + 50, 1), NAM_ERROR_TOO_FEW_CELLS);
    assert_int_equal(end_with_add(part - 1, part, 1), NAM_ERROR_BAD_ARGUMENT);
    assert_int_equal(end_with_add(part, v.ptr + 1, 2), NAM_ERROR_OVERLAP);

    nam_flow *late = nam_flow_begin(test_device);
    nam_run(late, add, nam_gpu_x(100), part, part, 1);
    nam_vec_free(&v);
    assert_int_equal(nam_flow_end(late), NAM_ERROR_BAD_ARGUMENT);
    assert_int_equal(end_with_add(part, part, 1), NAM_ERROR_BAD_ARGUMENT);
    assert_ok(nam_wait(test_device));
    for (int i = 0; i < N; i++) assert_int_equal(memory[i], 0);
}

static void closing_writes_back(void **state) {
    int memory[3] = {1, 2, 3};
    nam_device *device = nam_open(NULL);
    assert_non_null(nam_vec_wrap(device, int, memory, 3).ptr);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, add, nam_gpu_x(3), memory, memory, 10);
    assert_ok(nam_flow_end(flow));
    nam_close(device);
    assert_memory_equal(memory, ((int[]){11, 12, 13}), sizeof memory);
}

enum { ROUNDS = 50 };

static void *count_up(void *memory) {
    int *numbers = memory;
    nam_vec(int) v = nam_vec_wrap(test_device, int, numbers, N);
    for (int round = 0; round < ROUNDS; round++) {
        end_with_add(numbers, numbers, N);
        end_with_add(numbers, numbers, N);
        nam_wait(test_device);
        for (int i = 0; i < N; i++) numbers[i]++;
    }
    nam_vec_free(&v);
    return NULL;
}

/* Each thread's wait hands back the other's memory too. */
static void threads_share_a_device(void **state) {
    int(*numbers)[N] = calloc(2, sizeof *numbers);
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, count_up, numbers[1]), 0);
    count_up(numbers[0]);
    pthread_join(other, NULL);
    for (int i = 0; i < 2 * N; i++) assert_int_equal(numbers[i / N][i % N], 3 * ROUNDS);
    free(numbers);
}

NAM void tell_last(const nam_space *s, span all, int *out) { *out = all.end[-1] * 100 + (int)(all.end - all.begin); }

static void an_end_that_is_also_a_start_must_be_a_handle(void **state) {
    static int memory[2][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
    nam_vec(int) lower = nam_vec_wrap(test_device, int, memory[0], 4),
                 upper = nam_vec_wrap(test_device, int, memory[1], 4);
    nam_vec(int) out = nam_vec_new(test_device, int, 1);
    const int *ends[] = {memory[0] + 4, lower.ptr + 4};
    for (int is_handle = 0; is_handle < 2; is_handle++) {
        nam_flow *flow = nam_flow_begin(test_device);
        nam_run(flow, tell_last, nam_gpu_x(1), ((span){memory[0], ends[is_handle]}), out.cells);
        assert_int_equal(nam_flow_end(flow), is_handle ? NAM_OK : NAM_ERROR_BAD_ARGUMENT);
    }
    int got;
    assert_ok(nam_read(out, &got));
    assert_int_equal(got, 404);
    nam_vec_free(&lower), nam_vec_free(&upper);
}

static void an_empty_array_is_wrapped_too(void **state) {
    static int memory[N];
    nam_vec(int) none = nam_vec_wrap(test_device, int, memory + 10, 0);
    assert_ok(end_with_add(memory + 10, memory + 10, 0));
    assert_int_equal(end_with_add(memory + 10, memory + 10, 1), NAM_ERROR_TOO_FEW_CELLS);
    nam_vec(int) all = nam_vec_wrap(test_device, int, memory, N);
    assert_ok(end_with_add(memory + 10, memory + 20, 5));
    nam_vec_free(&none);
    assert_ok(end_with_add(memory + 10, memory + 20, 5));
    nam_vec_free(&all);
}

static void the_cpu_works_in_place(void **state) {
    static int memory[N];
    if (!strstr(nam_info(test_device)->driver, " cpu, ") || getenv("NAM_DISABLE")) skip();
    nam_vec(int) v = nam_vec_wrap(test_device, int, memory, N);
    assert_ptr_equal(nam_address(v.ptr + 5), memory + 5);
    nam_vec_free(&v);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_a_model),
                                       cmocka_unit_test(keeps_to_its_bytes_at_any_alignment),
                                       cmocka_unit_test(host_pointers_lie_in_structs_and_globals),
                                       cmocka_unit_test(stored_pointers_reach_it),
                                       cmocka_unit_test(stored_host_pointers_work_or_are_refused),
                                       cmocka_unit_test(mistakes_are_refused_and_lose_nothing),
                                       cmocka_unit_test(closing_writes_back),
                                       cmocka_unit_test(threads_share_a_device),
                                       cmocka_unit_test(an_empty_array_is_wrapped_too),
                                       cmocka_unit_test(an_end_that_is_also_a_start_must_be_a_handle),
                                       cmocka_unit_test(the_cpu_works_in_place)};
    int failures = RUN_DEVICE_TESTS(tests);
    setenv("NAM_DISABLE", "unified-memory", true);
    return failures + RUN_DEVICE_TESTS(tests);
}
