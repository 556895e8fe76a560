/* What namcc says of an executor, from which the device chooses one. */
#include "abi/executor.h"
#include "harness.h"
#include "runtime/kernel/registry.h"

#include <stdatomic.h>

static NAM void tally(const nam_space *s, nam_slice(uint8_t) bytes, uint32_t *count,
                      NAM_TILE _Atomic uint32_t bins[64]) {
    bins[s->cell_x] = 0;
    nam_sync(s);
    for (size_t i = s->x; i < bytes.len; i += s->size_x) bins[bytes.ptr[i] / 4]++;
    nam_sync(s);
    *count = bins[s->cell_x];
}

static NAM void iterate_and_tally(const nam_space *s, const float *start, nam_slice_atomic(uint32_t) bins) {
    float x = *start;
    for (size_t i = 0; i < s->size_x; i++)
        for (size_t k = 0; k < bins.len; k++) x = 3.9f * x * (1 - x);
    atomic_fetch_add_explicit(&bins.ptr[(int)(x * 16)], 1, memory_order_relaxed);
}

static bool is_mostly_scalar(nam_function_ function) {
    const nam_entry_ *entry = NULL;
    assert_ok(registry_find(function, "a nam", &entry));
    const nam_executor *widest = entry->executors[NAM_EXECUTOR_AVX512];
    assert_non_null(widest);
    return widest->flags & NAM_EXECUTOR_MOSTLY_SCALAR;
}

static void only_a_nam_that_mostly_counts_is_mostly_scalar(void **state) {
#ifndef __x86_64__
    skip();
#endif
    assert_true(is_mostly_scalar((nam_function_)tally));
    assert_false(is_mostly_scalar((nam_function_)iterate_and_tally));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_a_nam_that_mostly_counts_is_mostly_scalar)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
