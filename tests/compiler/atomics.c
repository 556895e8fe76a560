/* Every atomic operation, at every width, in device, tile and private memory. The operations commute, so direct calls
 * in any order are the oracle. */
#include "oracle.h"

#include <stdatomic.h>
#include <string.h>

enum { CELLS = 256 };

#define COUNTERS(T)                                                \
    struct {                                                       \
        T sum, difference, all, any, parity, least, most, swapped; \
    }

typedef struct {
    COUNTERS(int8_t) bytes;
    COUNTERS(uint16_t) shorts;
    COUNTERS(int32_t) words;
    COUNTERS(uint64_t) longs;
    float sum, most;
    double difference, least;
    uint32_t flipped, padding;
} totals;
NAM_TYPE(totals);

#define COUNT(c, x)                                                                                               \
    do {                                                                                                          \
        __typeof__((c).sum) v = (__typeof__((c).sum))(x), seen = __atomic_load_n(&(c).swapped, __ATOMIC_ACQUIRE); \
        __atomic_fetch_add(&(c).sum, v, __ATOMIC_RELAXED);                                                        \
        __atomic_fetch_sub(&(c).difference, v, __ATOMIC_SEQ_CST);                                                 \
        __atomic_fetch_and(&(c).all, v | 0x55, __ATOMIC_RELEASE);                                                 \
        __atomic_fetch_or(&(c).any, v & 0x55, __ATOMIC_ACQUIRE);                                                  \
        __atomic_fetch_xor(&(c).parity, v, __ATOMIC_ACQ_REL);                                                     \
        __atomic_fetch_min(&(c).least, v, __ATOMIC_RELAXED);                                                      \
        __atomic_fetch_max(&(c).most, v, __ATOMIC_RELAXED);                                                       \
        while (!__atomic_compare_exchange_n(&(c).swapped, &seen, seen * 3 % 101, true, __ATOMIC_SEQ_CST,          \
                                            __ATOMIC_SEQ_CST)) {                                                  \
        }                                                                                                         \
    } while (0)

static void count(totals *t, uint64_t x) {
    COUNT(t->bytes, x);
    COUNT(t->shorts, x);
    COUNT(t->words, x);
    COUNT(t->longs, x);
    __atomic_fetch_add(&t->sum, (float)(x & 255), __ATOMIC_RELAXED);
    __atomic_fetch_max(&t->most, (float)(x & 255), __ATOMIC_RELAXED);
    __atomic_fetch_sub(&t->difference, (double)(x & 0xFFFF), __ATOMIC_SEQ_CST);
    __atomic_fetch_min(&t->least, -(double)(x & 0xFFFF), __ATOMIC_RELAXED);
    __atomic_fetch_nand(&t->flipped, UINT32_MAX, __ATOMIC_RELAXED);
    atomic_thread_fence(memory_order_seq_cst);
}

static const totals start = {.bytes = {.all = -1, .swapped = 1},
                             .shorts = {.all = 0xFFFF, .least = 0xFFFF, .swapped = 1},
                             .words = {.all = -1, .swapped = 1},
                             .longs = {.all = UINT64_MAX, .least = UINT64_MAX, .swapped = 1}};

typedef struct {
    totals *shared;
} target;

static NAM void count_in_device(const nam_space *s, target to) { count(to.shared, mix(s->x, 1)); }

static NAM void count_in_tile(const nam_space *s, nam_slice_mut(totals) out, NAM_TILE totals t[1]) {
    if (nam_is_tile_leader(s)) t[0] = out.ptr[0];
    nam_sync(s);
    count(t, mix(s->x, 1));
    nam_sync(s);
    if (nam_is_tile_leader(s)) out.ptr[0] = t[0];
}

static void expect_totals(nam_flow *flow, nam_vec(totals) v) {
    totals got, expected = start;
    for (size_t i = 0; i < CELLS; i++) count(&expected, mix(i, 1));
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(v, &got));
    assert_memory_equal(&got, &expected, sizeof got);
}

static void in_device_memory(void **state) {
    nam_vec(totals) v = nam_vec_from(test_device, totals, &start, 1);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, count_in_device, nam_gpu_x(CELLS), (target){v.ptr});
    expect_totals(flow, v);
}

static void in_tile_memory(void **state) {
    nam_vec(totals) v = nam_vec_from(test_device, totals, &start, 1);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run_unchecked(flow, count_in_tile, nam_tiled(nam_gpu_x(CELLS), CELLS), v.slice_mut, NAM_TILE_MEM);
    expect_totals(flow, v);
}

AGREES(in_private_memory) {
    totals t[2] = {start, start};
    _Atomic float real[2] = {1, 2};
    atomic_flag flag = ATOMIC_FLAG_INIT;
    count(&t[x & 1], x);
    real[x & 1] *= 3;
    float old = atomic_exchange(&real[x >> 1 & 1], 5);
    bool was_set = atomic_flag_test_and_set(&flag);
    return mix(t[0].longs.parity + (uint64_t)t[1].bytes.least, (uint64_t)(t[0].sum + old + real[0])) + was_set;
}

static NAM void draw_tickets(const nam_space *s, _Atomic uint32_t *next, nam_slice_mut(uint32_t) owners,
                             _Atomic float *sum) {
    owners.ptr[atomic_fetch_add(next, 1)] = (uint32_t)s->x;
    *sum += 0.5f;
}

static void tickets_are_unique(void **state) {
    uint32_t got[CELLS], seen[CELLS] = {0};
    float total;
    nam_vec(uint32_t) next = nam_vec_new(test_device, uint32_t, 1), owners = nam_vec_new(test_device, uint32_t, CELLS);
    nam_vec(float) sum = nam_vec_new(test_device, float, 1);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run_unchecked(flow, draw_tickets, nam_gpu_x(CELLS), next.atomic, owners.slice_mut, sum.atomic);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(owners, got));
    assert_ok(nam_read(sum, &total));
    for (size_t i = 0; i < CELLS; i++) assert_int_equal(seen[got[i]]++, 0);
    assert_true(2 * total == CELLS);
}

/* The last cell to arrive must see what all the others wrote before they did. */
static NAM void last_one_sums(const nam_space *s, nam_slice_mut(uint32_t) parts, _Atomic uint32_t *arrived,
                              _Atomic uint32_t *sum) {
    parts.ptr[s->x] = (uint32_t)s->x;
    if (atomic_fetch_add(arrived, 1) + 1 < s->size_x) return;
    uint32_t total = 0;
    for (size_t i = 0; i < parts.len; i++) total += parts.ptr[i];
    *sum = total;
}

static void atomics_order_plain_accesses(void **state) {
    enum { MANY = 30000 };
    uint32_t got[2];
    nam_vec(uint32_t) parts = nam_vec_new(test_device, uint32_t, MANY),
                      counters = nam_vec_new(test_device, uint32_t, 2);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run_unchecked(flow, last_one_sums, nam_gpu_x(MANY), parts.slice_mut, counters.atomic, counters.atomic + 1);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(counters, got));
    assert_int_equal(got[1], MANY * (MANY - 1) / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_device_memory),
        cmocka_unit_test(in_tile_memory),
        cmocka_unit_test(in_private_memory),
        cmocka_unit_test(tickets_are_unique),
        cmocka_unit_test(atomics_order_plain_accesses),
    };
    return RUN_DEVICE_TESTS(tests);
}
