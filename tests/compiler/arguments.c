/* Arguments as whole programs have them: empty slices, pointers that are never followed, overlaps that are harmless or
 * allowed, and arrays whose lengths are other parameters. */
#include <harness.h>
#include <nam/part.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { N = 64 };

#define OUTCOME(run, ...)                              \
    __extension__({                                    \
        nam_flow *flow_ = nam_flow_begin(test_device); \
        run(flow_, __VA_ARGS__);                       \
        nam_flow_end(flow_) ?: nam_wait(test_device);  \
    })

static nam_vec(int) counting(size_t count) {
    int numbers[N * N];
    for (size_t i = 0; i < count; i++) numbers[i] = (int)i;
    return nam_vec_from(test_device, int, numbers, count);
}

static int element(nam_vec(int) v, size_t index) {
    int got;
    assert_ok(nam_read(nam_sub(v.slice, index, index + 1), &got));
    return got;
}

NAM void sum_all(const nam_space *s, nam_slice(int) all, int *sum) {
    *sum = 7;
    for (size_t i = 0; i < all.len; i++) *sum += all.ptr[i];
}

static void a_zeroed_slice_is_empty_but_a_failed_vector_is_not(void **state) {
    nam_vec(int) out = counting(N);
    assert_ok(OUTCOME(nam_run, sum_all, nam_gpu_x(N), (nam_slice(int)){0}, out.cells));
    assert_int_equal(element(out, 3), 7);
    nam_vec(int) failed[] = {nam_vec_new(test_device, int, SIZE_MAX), nam_vec_new(NULL, int, 0)};
    for (size_t i = 0; i < COUNT_OF(failed); i++)
        assert_int_equal(OUTCOME(nam_run, sum_all, nam_gpu_x(N), failed[i].slice, out.cells), NAM_ERROR_BAD_ARGUMENT);
}

typedef struct {
    FILE *log;
    const int *in;
    nam_slice_mut(int) unused;
} settings;

/* More pointers than the points-to analysis has regions. */
typedef struct {
    settings base;
    char *names[60];
    int *also_in;
} more_settings;

static __attribute__((noinline)) int look_up(const settings *with, size_t i) { return with->in[i] + !with->log; }

NAM void reads_one(const nam_space *s, settings with, int *out) { *out = look_up(&with, s->x); }
NAM void reads_far(const nam_space *s, more_settings with, int *out) {
    *out = with.also_in[s->x] + (with.base.log != NULL);
}

static void pointers_that_are_not_followed_may_hold_anything(void **state) {
    nam_vec(int) in = counting(N), out = counting(N), freed = counting(1);
    settings with = {.log = stderr, .in = in.ptr, .unused = {freed.ptr, 99}};
    more_settings more = {with, .also_in = in.ptr};
    nam_vec_free(&freed);
    for (size_t i = 0; i < COUNT_OF(more.names); i++) more.names[i] = i % 2 ? "a name" : (char *)out.ptr;
    assert_ok(OUTCOME(nam_run, reads_far, nam_gpu_x(N), more, out.cells));
    assert_int_equal(element(out, 9), 10);
    assert_ok(OUTCOME(nam_run, reads_one, nam_gpu_x(N), with, out.cells));
    assert_int_equal(element(out, 9), 9);
    with.in = (const int *)stderr;
    assert_int_equal(OUTCOME(nam_run, reads_one, nam_gpu_x(N), with, out.cells), NAM_ERROR_BAD_ARGUMENT);
}

static const int *limit;

NAM void counts_up_to_limit(const nam_space *s, nam_slice(int) all, int *out) { *out = (int)(limit - all.ptr); }

static void a_pointer_that_is_only_compared_is_still_translated(void **state) {
    nam_vec(int) in = counting(N), out = counting(1);
    limit = in.ptr + 40;
    assert_ok(OUTCOME(nam_run, counts_up_to_limit, nam_gpu_x(1), in.slice, out.cells));
    assert_int_equal(element(out, 0), 40);
}

NAM void less_last(const nam_space *s, int *own, nam_slice(int) all, int *out) { *out = *own - all.ptr[all.len - 1]; }

static void overlap_goes_by_real_writes(void **state) {
    nam_vec(int) in = counting(N), out = counting(N);
    assert_ok(OUTCOME(nam_run, less_last, nam_gpu_x(N), in.cells, in.slice, out.cells));
    assert_int_equal(element(out, 3), 3 - (N - 1));
    assert_int_equal(OUTCOME(nam_run, less_last, nam_gpu_x(N), out.cells, in.slice, in.cells), NAM_ERROR_OVERLAP);
}

typedef struct {
    int *a;
    const int *b;
} pair;

/* Each read must see the write before it if the two pointers are one. */
NAM void chase(const nam_space *s, pair p, int steps) {
    for (int i = 0; i < steps; i++) p.a[s->x * 8 + (size_t)i + 1] = p.b[s->x * 8 + (size_t)i] * 2;
}

static void bare_pointers_may_overlap_when_unchecked(void **state) {
    nam_vec(int) v = counting(N * 8);
    pair same = {v.ptr, v.ptr};
    assert_ok(OUTCOME(nam_run_unchecked, chase, nam_gpu_x(N), same, 7));
    for (size_t x = 0; x < N; x += 21) assert_int_equal(element(v, x * 8 + 7), x * 8 << 7);
    assert_int_equal(OUTCOME(nam_run, chase, nam_gpu_x(N), same, 7), NAM_ERROR_SHARED_WRITE);
}

typedef int triple[3];

NAM void sum_columns(const nam_space *s, int h, long w, const int m[restrict h][w + 1], int *sum) {
    *sum = 0;
    for (int y = 0; y < h; y++) *sum += m[y][s->x];
}

NAM void transpose(const nam_space *space, size_t n, const triple in[static 2][n][n], int out[space->size_x][n]) {
    out[space->x][space->y] = in[1][space->y][space->x][2];
}

NAM void tally(const nam_space *s, int n, const int keys[n], _Atomic int bins[n / 16]) { bins[keys[s->x] / 16]++; }

static void arrays_take_their_lengths_from_parameters(void **state) {
    enum { H = 5, W = 7 };
    nam_vec(int) m = counting(H * W), out = counting(N);
    assert_ok(OUTCOME(nam_run, sum_columns, nam_gpu_x(W), H, W - 1, (const int(*)[W])m.ptr, out.cells));
    assert_int_equal(element(out, 2), 2 * H + W * H * (H - 1) / 2);
    static const long too_much[][2] = {{H + 1, W - 1}, {H, W}, {-1, 1}, {-1, -2}, {4, (1L << 62) - 1}};
    for (size_t i = 0; i < COUNT_OF(too_much); i++)
        assert_int_equal(
            OUTCOME(nam_run, sum_columns, nam_gpu_x(1), (int)too_much[i][0], too_much[i][1], (void *)m.ptr, out.cells),
            NAM_ERROR_TOO_FEW_CELLS);

    nam_vec(int) cube = counting(2 * W * W * 3);
    assert_ok(OUTCOME(nam_run_unchecked, transpose, nam_gpu_xy(W, W), W, (void *)cube.ptr, (void *)out.ptr));
    assert_int_equal(element(out, 1 * W + 4), ((W + 4) * W + 1) * 3 + 2);
    assert_int_equal(OUTCOME(nam_run, transpose, nam_gpu_xy(W, W), W, (void *)cube.ptr, (void *)out.ptr),
                     NAM_ERROR_SHARED_WRITE);
    assert_int_equal(
        OUTCOME(nam_run_unchecked, transpose, nam_gpu_xy(W, W), W, (void *)(cube.ptr + 1), (void *)out.ptr),
        NAM_ERROR_TOO_FEW_CELLS);

    nam_vec(int) bins = counting(N / 16);
    assert_ok(OUTCOME(nam_run, tally, nam_gpu_x(N), N, counting(N).ptr, bins.atomic));
    assert_int_equal(element(bins, 3), 3 + 16);
}

NAM void diagonal(const nam_space *s, const int m[3][3], const triple scales, int *out, _Atomic int sums[2][2]) {
    *out = m[s->x][s->x] * scales[s->x];
    sums[1][1] += *out;
}

NAM void mirror(const nam_space *s, triple all) { all[2 - s->x] = (int)s->x; }

static void arrays_may_have_constant_lengths(void **state) {
    nam_vec(int) m = counting(9), out = counting(3), sums = counting(4);
    assert_ok(OUTCOME(nam_run, diagonal, nam_gpu_x(3), (void *)m.ptr, m.ptr + 1, out.cells, (void *)sums.ptr));
    assert_int_equal(element(sums, 3), 3 + 4 * 2 + 8 * 3);
    assert_int_equal(OUTCOME(nam_run, diagonal, nam_gpu_x(1), (void *)(m.ptr + 1), m.ptr, out.cells, (void *)sums.ptr),
                     NAM_ERROR_TOO_FEW_CELLS);
    assert_int_equal(OUTCOME(nam_run, mirror, nam_gpu_x(3), out.ptr), NAM_ERROR_SHARED_WRITE);
    assert_ok(OUTCOME(nam_run_unchecked, mirror, nam_gpu_x(3), out.ptr));
    assert_int_equal(element(out, 0), 2);
}

NAM void count_pairs(const nam_space *s, int h, _Atomic int counts[h][2]) { counts[s->x % (size_t)h][1] += 1; }

static void atomic_arrays_may_mix_their_lengths(void **state) {
    nam_vec(int) counts = counting(6);
    assert_ok(OUTCOME(nam_run, count_pairs, nam_gpu_x(30), 3, (void *)counts.ptr));
    assert_int_equal(element(counts, 5), 5 + 10);
    assert_int_equal(OUTCOME(nam_run, count_pairs, nam_gpu_x(30), 4, (void *)counts.ptr), NAM_ERROR_TOO_FEW_CELLS);
}

NAM void running_sums(const nam_space *s, int w, const int (*in)[w], int (*out)[w]) {
    (*out)[0] = (*in)[0];
    for (int j = 1; j < w; j++) (*out)[j] = (*out)[j - 1] + (*in)[j] + (*in)[j - 1] % 2;
}

NAM void mistakes_row_for_matrix(const nam_space *s, int w, int (*m)[w]) { m[s->x][0] = 1; }

NAM void syncs(const nam_space *s, int w, int (*row)[w]) {
    nam_sync(s);
    (*row)[0] = 1;
}

static void each_cell_has_its_row(void **state) {
    enum { W = 5 };
    int expected[N][W], got[N][W];
    nam_vec(int) in = counting(N * W), out = counting(N * W);
    assert_ok(nam_read(in, &expected[0][0]));
    for (size_t y = 0; y < N; y++) running_sums(NULL, W, &expected[y], &expected[y]);
    assert_ok(OUTCOME(nam_run, running_sums, nam_gpu_xy(N / 4, 4), W, (void *)in.ptr, (void *)in.ptr));
    assert_ok(nam_read(in, &got[0][0]));
    assert_memory_equal(got, expected, sizeof got);

    /* The rows of a part start with its own first cell. */
    assert_ok(OUTCOME(nam_run, running_sums, nam_part(nam_gpu_x(N), 10, 12), W, (void *)counting(2 * W).ptr,
                      (void *)out.ptr));
    assert_int_equal(element(out, W + 1), W + W + 1 + W % 2);

    assert_int_equal(OUTCOME(nam_run, running_sums, nam_gpu_x(N + 1), W, (void *)in.ptr, (void *)out.ptr),
                     NAM_ERROR_TOO_FEW_CELLS);
    assert_int_equal(OUTCOME(nam_run, running_sums, nam_gpu_x(2), W, (void *)in.ptr, (void *)(in.ptr + W)),
                     NAM_ERROR_OVERLAP);
    assert_int_equal(OUTCOME(nam_run, mistakes_row_for_matrix, nam_gpu_x(N), W, (void *)in.ptr),
                     NAM_ERROR_OUT_OF_BOUNDS);
    assert_ok(OUTCOME(nam_run, syncs, nam_tiled(nam_gpu_x(N), 16), W, (void *)in.ptr));
    assert_int_equal(OUTCOME(nam_run, syncs, nam_tiled(nam_gpu_x(N - 1), 16), W, (void *)in.ptr),
                     NAM_ERROR_TOO_FEW_CELLS);
}

typedef const struct {
    int factor;
} scaling;

static struct {
    int term;
} shift = {7};

NAM void scale_rows(const nam_space *s, int w, const int (*in)[w], int (*out)[sizeof *in / sizeof(__typeof__(w))],
                    scaling by, __typeof__(shift) plus) {
    for (int j = 0; j < w; j++) (*out)[j] = (*in)[j] * by.factor + plus.term;
}

static void types_may_come_from_other_declarations(void **state) {
    nam_vec(int) in = counting(6), out = counting(6);
    assert_ok(OUTCOME(nam_run, scale_rows, nam_gpu_x(2), 3, (void *)in.ptr, (void *)out.ptr, (scaling){2}, shift));
    for (int i = 0; i < 6; i++) assert_int_equal(element(out, (size_t)i), 2 * i + 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_zeroed_slice_is_empty_but_a_failed_vector_is_not),
                                       cmocka_unit_test(pointers_that_are_not_followed_may_hold_anything),
                                       cmocka_unit_test(a_pointer_that_is_only_compared_is_still_translated),
                                       cmocka_unit_test(overlap_goes_by_real_writes),
                                       cmocka_unit_test(bare_pointers_may_overlap_when_unchecked),
                                       cmocka_unit_test(arrays_take_their_lengths_from_parameters),
                                       cmocka_unit_test(each_cell_has_its_row),
                                       cmocka_unit_test(types_may_come_from_other_declarations),
                                       cmocka_unit_test(arrays_may_have_constant_lengths),
                                       cmocka_unit_test(atomic_arrays_may_mix_their_lengths)};
    return RUN_DEVICE_TESTS(tests);
}
