/* A lock that a cell takes and later releases lets every cell through, however it is spelt. */
#include "oracle.h"

#include <assert.h>
#include <stdatomic.h>

enum { TILE = 64, CELLS = 3 * TILE, WORDS = 8 };

#define PARAMETERS const nam_space *s, nam_slice_mut(int) words, nam_slice_mut(int) totals

/* The lock's words start as zeros. Every cell adds `each` to the totals. */
static void check(void (*nam)(PARAMETERS), int each) {
    int sums[WORDS], sum = 0;
    nam_vec(int) words = nam_vec_new(test_device, int, WORDS), totals = nam_vec_clone(words);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run_unchecked(flow, nam, nam_tiled(nam_gpu_x(CELLS), TILE), words.slice_mut, totals.slice_mut);
    assert_ok(nam_flow_end(flow));
    nam_status status = nam_wait(test_device);
    /* Cells that wait for another thread of the driver may use up the iterations that it allows. */
    if (status == NAM_ERROR_LIMIT && nam_info(test_device)->max_loop_iterations) skip();
    assert_ok(status);
    assert_ok(nam_read(totals, sums));
    for (int i = 0; i < WORDS; i++) sum += sums[i];
    assert_int_equal(sum, each * CELLS);
    nam_vec_free(&words), nam_vec_free(&totals);
}

#define LOCKS(name, each)                                       \
    static NAM void name##_nam(PARAMETERS);                     \
    static void name(void **state) { check(name##_nam, each); } \
    static void name##_nam(PARAMETERS)

#define WORD(index) ((_Atomic int *)words.ptr + (index))

static NOINLINE void acquire(_Atomic int *lock) {
    while (atomic_exchange_explicit(lock, 1, memory_order_acquire)) {
    }
}

static NOINLINE void release(_Atomic int *lock) { atomic_store_explicit(lock, 0, memory_order_release); }

LOCKS(through_helpers, 1) {
    acquire(WORD(0));
    totals.ptr[0]++;
    release(WORD(0));
}

LOCKS(released_inside_the_loop, 1) {
    for (bool is_done = false; !is_done;) {
        if (atomic_exchange(WORD(0), 1)) continue;
        totals.ptr[0]++;
        atomic_store(WORD(0), 0);
        is_done = true;
    }
}

LOCKS(a_bit_that_a_swap_sets, 1) {
    int seen;
    do {
        seen = atomic_load(WORD(0));
        while (!atomic_compare_exchange_weak(WORD(0), &seen, seen | 1)) {
        }
    } while (seen & 1);
    totals.ptr[0]++;
    atomic_fetch_and(WORD(0), ~1);
}

LOCKS(compare_and_swap, 1) {
    for (int seen = 0; !atomic_compare_exchange_weak(WORD(0), &seen, (int)s->x + 1);) seen = 0;
    totals.ptr[0]++;
    atomic_exchange(WORD(0), 0);
}

LOCKS(test_and_test_and_set, 1) {
    do {
        while (atomic_load_explicit(WORD(0), memory_order_relaxed)) {
        }
    } while (atomic_fetch_or(WORD(0), 1));
    totals.ptr[0]++;
    atomic_fetch_and(WORD(0), 0);
}

LOCKS(a_flag, 1) {
    atomic_flag *flag = (atomic_flag *)words.ptr;
    while (atomic_flag_test_and_set(flag)) {
    }
    totals.ptr[0]++;
    atomic_flag_clear(flag);
}

LOCKS(the_builtins_of_gcc, 1) {
retry:
    if (__sync_lock_test_and_set(words.ptr, 1)) goto retry;
    totals.ptr[0]++;
    __sync_lock_release(words.ptr);
}

LOCKS(tickets, 1) {
    int ticket = atomic_fetch_add(WORD(0), 1);
    while (atomic_load(WORD(1)) != ticket) {
    }
    totals.ptr[0]++;
    atomic_store(WORD(1), ticket + 1);
}

LOCKS(one_for_each_bucket_in_a_loop, 6) {
    for (size_t i = 1; i <= 3; i++) {
        size_t bucket = s->x * i % WORDS;
        acquire(WORD(bucket));
        for (size_t k = 0; k < i; k++) ((volatile int *)totals.ptr)[bucket]++;
        release(WORD(bucket));
    }
}

LOCKS(two_in_order, 3) {
    size_t first = s->x % 3, second = 3 + s->x % 5;
    acquire(WORD(first));
    acquire(WORD(second));
    assert(totals.ptr[first] >= 0);
    totals.ptr[first] += 1, totals.ptr[second] += 2;
    release(WORD(second));
    release(WORD(first));
}

LOCKS(in_either_branch, 1) {
    if (s->x % 3) {
        acquire(WORD(0));
        totals.ptr[0]++;
    } else {
        while (atomic_fetch_or(WORD(0), 1)) {
        }
        totals.ptr[1] = totals.ptr[1] + 1;
    }
    release(WORD(0));
}

LOCKS(in_tile_memory_between_barriers, 2) {
    NAM_TILE _Atomic int lock;
    NAM_TILE int count;
    if (nam_is_tile_leader(s)) lock = 0, count = 0;
    for (int round = 0; round < 2; round++) {
        nam_sync(s);
        acquire(&lock);
        count++;
        release(&lock);
    }
    nam_sync(s);
    if (!nam_is_tile_leader(s)) return;
    acquire(WORD(0));
    totals.ptr[0] += count;
    release(WORD(0));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(through_helpers),
                                       cmocka_unit_test(released_inside_the_loop),
                                       cmocka_unit_test(compare_and_swap),
                                       cmocka_unit_test(a_bit_that_a_swap_sets),
                                       cmocka_unit_test(test_and_test_and_set),
                                       cmocka_unit_test(a_flag),
                                       cmocka_unit_test(the_builtins_of_gcc),
                                       cmocka_unit_test(tickets),
                                       cmocka_unit_test(one_for_each_bucket_in_a_loop),
                                       cmocka_unit_test(two_in_order),
                                       cmocka_unit_test(in_either_branch),
                                       cmocka_unit_test(in_tile_memory_between_barriers)};
    return RUN_DEVICE_TESTS(tests);
}
