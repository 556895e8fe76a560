/* The products that a GPU takes, on a software driver that poses as one. If it has no matrix units, their nams run
 * with fragments as plain loops. The large blocks need more tile memory than it has. */
#include "cases.h"

const nam_device_info *__real_nam_info(const nam_device *device), *__wrap_nam_info(const nam_device *device);

const nam_device_info *__wrap_nam_info(const nam_device *device) {
    static nam_device_info posed;
    posed = *__real_nam_info(device);
    posed.is_gpu = posed.has_half_matrices = posed.has_int8_matrices = true;
    return &posed;
}

static void check_cases(nam_scalar_ a, nam_scalar_ b, size_t m, size_t n, size_t k, size_t batch, bool is_fast) {
    rng r = {m * n + k};
    for (int round = 0; round < 12; round++) {
        Case given = random_case(&r, a, b, m, n, k + (size_t)round % 3 * 8 + (round == 7), batch);
        Matrix result = multiply(&given, is_fast);
        check_result(&given, &result);
        free(result.bytes), free_case(&given);
    }
}

static void multiplies_lines(void **state) {
    check_cases(NAM_FLOAT_, NAM_BF16_, 3, 37, 304, 2, true);
    check_cases(NAM_INT8_, NAM_INT8_, 5, 1, 17000, 1, true);
    check_cases(NAM_HALF_, NAM_FLOAT_, 2, 264, 130, 2, false);
}

static void multiplies_on_units(void **state) {
    check_cases(NAM_HALF_, NAM_HALF_, 70, 90, 80, 2, true);
    check_cases(NAM_HALF_, NAM_HALF_, 20, 16, 1024, 1, true);
    check_cases(NAM_INT8_, NAM_INT8_, 33, 70, 144, 1, true);
}

static void multiplies_in_blocks(void **state) {
    check_cases(NAM_DOUBLE_, NAM_DOUBLE_, 70, 90, 24, 2, false);
    check_cases(NAM_DOUBLE_, NAM_DOUBLE_, 70, 90, 24, 2, true);
    check_cases(NAM_BF16_, NAM_FLOAT_, 65, 20, 520, 1, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(multiplies_lines), cmocka_unit_test(multiplies_on_units),
                                       cmocka_unit_test(multiplies_in_blocks)};
    return RUN_DEVICE_TESTS(tests);
}
