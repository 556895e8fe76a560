#include "cases.h"

static const nam_scalar_ pairs[][2] = {{NAM_FLOAT_, NAM_FLOAT_}, {NAM_HALF_, NAM_HALF_},     {NAM_BF16_, NAM_BF16_},
                                       {NAM_INT8_, NAM_INT8_},   {NAM_DOUBLE_, NAM_DOUBLE_}, {NAM_FLOAT_, NAM_BF16_},
                                       {NAM_HALF_, NAM_FLOAT_},  {NAM_BF16_, NAM_HALF_}};

static size_t random_size(rng *r, size_t most) {
    size_t style = rng_below(r, 8), size = 1 + rng_below(r, most);
    return style == 0 ? 1 : style == 1 ? 1 + size % 5 : style < 4 ? (size + 15) / 16 * 16 : size;
}

static void agrees_with_the_reference(void **state) {
    rng r = {17};
    for (size_t round = 0; round < 30 * COUNT_OF(pairs); round++) {
        const nam_scalar_ *types = pairs[round % COUNT_OF(pairs)];
        size_t m = random_size(&r, 140), n = random_size(&r, 140), k = random_size(&r, m * n < 600 ? 3000 : 150);
        Case given = random_case(&r, types[0], types[1], m, n, k, rng_below(&r, 4) ? 1 : 2 + rng_below(&r, 2));
        Matrix result = multiply(&given, rng_below(&r, 2));
        check_result(&given, &result);
        free(result.bytes), free_case(&given);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_the_reference)};
    return RUN_DEVICE_TESTS(tests);
}
