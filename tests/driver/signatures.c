/* Each way to write a nam and its parameters brings the arguments to the device intact. */
#include "harness.h"
#include "inline_nam.h"

#include <stdatomic.h>
#include <string.h>

static int first_of(nam_vec(int) v) {
    int value = -1;
    assert_ok(nam_read(nam_sub(v.slice, 0, 1), &value));
    return value;
}

static nam_vec(int) holding(int value) { return nam_vec_from(test_device, int, &value, 1); }

#define DEFINE_ADDER(amount) \
    NAM static void add_##amount(const nam_space *s, int *x) { *x += amount; }
DEFINE_ADDER(10)
DEFINE_ADDER(100)

NAM static void marked_before(const nam_space *, int *);
static void marked_before(const nam_space *s, int *x) { *x += 1000; }

NAM_FAST static inline void größer(const nam_space *const restrict s, int *restrict x) { *x += 10000; }

static void nams_may_be_written_in_any_way(void **state) {
    nam_vec(int) v = holding(0);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, increment, nam_gpu_x(1), v.cells);
    record_increment(flow, v);
    nam_run(flow, add_10, nam_gpu_x(1), v.cells);
    nam_run(flow, &add_100, nam_gpu_x(1), v.cells);
    nam_run(flow, marked_before, nam_gpu_x(1), v.cells);
    nam_run(flow, größer, nam_gpu_x(1), v.cells);
    assert_ok(nam_flow_end(flow));
    assert_int_equal(first_of(v), 11112);
}

typedef enum { RED, GREEN = 7 } colour;
typedef int lanes __attribute__((vector_size(16)));
typedef struct {
    _Alignas(64) char letter;
} aligned;
typedef struct {
    unsigned low : 3, high : 9;
} bits;
typedef union {
    float number;
    int word;
} either;

NAM static void values(const nam_space *s, bool flag, aligned a, volatile short count, colour c, lanes v, bits b,
                       __typeof__(count) again, either e, __int128 wide, _Complex float z, int *out) {
    *out = flag + a.letter + count + (int)c + v[3] + b.high + again + e.word + (int)(wide >> 100) + (int)__imag__ z;
}

static void values_of_every_type_arrive(void **state) {
    nam_vec(int) out = holding(0);
    nam_space point = nam_cpu_x(0, 1);
    int expected;
#define ARGUMENTS                                                                                               \
    true, (aligned){'a'}, -300, GREEN, (lanes){1, 2, 3, 4000}, (bits){5, 500}, 20000, (either){.word = 100000}, \
        (__int128)3000000 << 100, __builtin_complex(1.0f, 6e7f)
    values(&point, ARGUMENTS, &expected);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, values, nam_gpu_x(1), ARGUMENTS, out.cells);
    assert_ok(nam_flow_end(flow));
    assert_int_equal(first_of(out), expected);
}

typedef struct __attribute__((packed)) {
    char tag;
    const int *unaligned;
} packed;
typedef struct {
    int bias;
    struct {
        nam_slice(int) samples;
        const int *pair[2];
    } lights[2];
    struct {
        const void *raw;
    };
    packed tight;
    _Atomic int *counter;
} scene;

NAM static void follow(const nam_space *s, char skew, scene in, int *out) {
    *out = in.bias + *(const int *)in.raw + *in.tight.unaligned;
    for (int i = 0; i < 2; i++) *out += in.lights[i].samples.ptr[0] + *in.lights[i].pair[1];
    atomic_fetch_add(in.counter, 5);
}

static void pointers_at_any_depth_are_translated(void **state) {
    nam_vec(int) v = nam_vec_from(test_device, int, (int[]){1, 2, 4, 8, 16, 32}, 6);
    nam_vec(int) out = holding(0), counter = holding(1);
    scene in = {.bias = 64,
                .lights = {{v.slice, {NULL, v.ptr + 1}}, {nam_sub(v.slice, 2, 3), {NULL, v.ptr + 3}}},
                .raw = v.ptr + 4,
                .tight = {'t', v.ptr + 5},
                .counter = counter.atomic};
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, follow, nam_gpu_x(1), 0, in, out.cells);
    assert_ok(nam_flow_end(flow));
    assert_int_equal(first_of(out), 127);
    assert_int_equal(first_of(counter), 6);

    in.lights[1].pair[1] = &in.bias;
    flow = nam_flow_begin(test_device);
    nam_run(flow, follow, nam_gpu_x(1), 0, in, out.cells);
    assert_int_equal(nam_flow_end(flow), NAM_ERROR_BAD_ARGUMENT);
    assert_non_null(strstr(test_errors.message, "in.lights[1].pair[1]"));
}

typedef int row[2];
NAM_TYPE(row);

NAM static void tiles(const nam_space *s, NAM_TILE row named, const row *in, NAM_TILE short grid[static 2][3],
                      int *out) {
    named[s->cell_x] = (*in)[0];
    grid[s->cell_x][2] = (short)(*in)[1];
    nam_sync(s);
    *out = named[1 - s->cell_x] + grid[1 - s->cell_x][2];
}

static void arrays_may_be_tiles_and_cells(void **state) {
    nam_vec(row) in = nam_vec_from(test_device, row, (const row[]){{1, 2}, {30, 400}}, 2);
    nam_vec(int) out = nam_vec_new(test_device, int, 2);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, tiles, nam_tiled(nam_gpu_x(2), 2), NAM_TILE_MEM, in.slice.ptr, NAM_TILE_MEM, out.cells);
    assert_ok(nam_flow_end(flow));
    assert_int_equal(first_of(out), 430);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nams_may_be_written_in_any_way),
        cmocka_unit_test(values_of_every_type_arrive),
        cmocka_unit_test(pointers_at_any_depth_are_translated),
        cmocka_unit_test(arrays_may_be_tiles_and_cells),
    };
    return RUN_DEVICE_TESTS(tests);
}
