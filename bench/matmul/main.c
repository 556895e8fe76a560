/* Times matrix products with one library, and checks a sample of each result. Prints a line for each: its name, its
 * floating-point operations and its median seconds. A pattern may start with matmul_. The status is 2 if none matches.
 *
 *     matmul-LIBRARY [PATTERN...]
 *     matmul-LIBRARY --device        prints gpu or cpu */
#include "contender.h"

#include <fnmatch.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static const Work for_gpus[] = {
    {"half", HALF, 4096, 4096, 4096, 1, "NN", false},
    {"bfloat16", BF16, 4096, 4096, 4096, 1, "NN", false},
    {"float_exact", FLOAT, 4096, 4096, 4096, 1, "NN", true},
    {"half_times_vector", HALF, 8192, 1, 8192, 1, "NN", false},
    {"mix_512", HALF, 512, 512, 512, 1, "NN", false},
    {"mix_1024", HALF, 1024, 1024, 1024, 1, "NN", false},
    {"mix_2048_nt", HALF, 2048, 2048, 2048, 1, "NT", false},
    {"mix_2048_tn", HALF, 2048, 2048, 2048, 1, "TN", false},
    {"mix_odd", HALF, 1023, 2047, 1537, 1, "NN", false},
    {"mix_tall", HALF, 65536, 256, 256, 1, "NN", false},
    {"mix_skinny", HALF, 16, 11008, 4096, 1, "NT", false},
    {"mix_prompt", HALF, 256, 4096, 4096, 1, "NT", false},
    {"mix_deep", HALF, 256, 256, 32768, 1, "NN", false},
    {"mix_shallow", HALF, 4096, 4096, 64, 1, "NT", false},
    {"mix_batched", HALF, 128, 128, 128, 512, "NT", false},
    {"mix_vector_times", HALF, 1, 8192, 4096, 1, "NN", false},
    {"int8", INT8, 4096, 4096, 4096, 1, "NT", true},
    {"double_exact", DOUBLE, 2048, 2048, 2048, 1, "NN", true},
    {"float_1024_exact", FLOAT, 1024, 1024, 1024, 1, "NT", true},
    {"float_times_vector_exact", FLOAT, 8192, 1, 8192, 1, "NN", true},
};

static const Work for_cpus[] = {
    {"float_exact", FLOAT, 2048, 2048, 2048, 1, "NN", true},
    {"float_nt_exact", FLOAT, 1024, 1024, 1024, 1, "NT", true},
    {"float_tn_exact", FLOAT, 1024, 1024, 1024, 1, "TN", true},
    {"float_256_exact", FLOAT, 256, 256, 256, 1, "NN", true},
    {"float_odd_exact", FLOAT, 511, 1023, 769, 1, "NN", true},
    {"float_skinny", FLOAT, 48, 3072, 576, 1, "NT", false},
    {"float_batched", FLOAT, 64, 64, 64, 256, "NN", false},
    {"float_times_vector", FLOAT, 4096, 1, 4096, 1, "NN", false},
    {"float_vector_times", FLOAT, 1, 4096, 4096, 1, "NN", false},
    {"double_exact", DOUBLE, 1024, 1024, 1024, 1, "NN", true},
};

static uint64_t random_bits(void) {
    static uint64_t state;
    uint64_t bits = state += 0x9E3779B97F4A7C15u;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return bits ^ bits >> 31;
}

/* Every bit of the fraction is random, as are the sign and the exponent, which is from -4 to -1. */
static void *random_factor(Factor type, size_t count) {
    size_t words = count * factor_size(type) / 8 + 1;
    static const uint64_t kept[] = {0x81FFFFFF81FFFFFF, 0x8FFF8FFF8FFF8FFF, 0x81FF81FF81FF81FF, 0x803FFFFFFFFFFFFF,
                                    ~0ul};
    static const uint64_t added[] = {0x3D8000003D800000, 0x2C002C002C002C00, 0x3D803D803D803D80, 0x3FB0000000000000, 0};
    uint64_t *bits = malloc(8 * words);
    if (!bits) exit(1);
    for (size_t i = 0; i < words; i++) bits[i] = (random_bits() & kept[type]) + added[type];
    return bits;
}

static double sixteen_bits(uint16_t bits, int fraction, int bias) {
    double magnitude = ldexp(1 + ldexp(bits & ((1 << fraction) - 1), -fraction), ((bits & 0x7FFF) >> fraction) - bias);
    return bits >> 15 ? -magnitude : magnitude;
}

static double factor_at(Factor type, const void *matrix, size_t at) {
    switch (type) {
    case FLOAT: return ((const float *)matrix)[at];
    case HALF: return sixteen_bits(((const uint16_t *)matrix)[at], 10, 15);
    case BF16: return sixteen_bits(((const uint16_t *)matrix)[at], 7, 127);
    case DOUBLE: return ((const double *)matrix)[at];
    default: return ((const int8_t *)matrix)[at];
    }
}

static bool is_right_at(const Work *w, const void *a, const void *b, const void *c, size_t at) {
    size_t item = at / (w->m * w->n), i = at / w->n % w->m, j = at % w->n;
    double sum = 0, magnitude = 0;
    for (size_t k = 0; k < w->k; k++) {
        double term = factor_at(w->type, a, item * w->m * w->k + (w->stored[0] == 'T' ? k * w->m + i : i * w->k + k)) *
                      factor_at(w->type, b, item * w->n * w->k + (w->stored[1] == 'T' ? j * w->k + k : k * w->n + j));
        sum += term, magnitude += fabs(term);
    }
    if (w->type == INT8) return ((const int32_t *)c)[at] == sum;
    return fabs(factor_at(w->type == DOUBLE ? DOUBLE : FLOAT, c, at) - sum) <= 1e-5 * magnitude;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_seconds(const Work *work) {
    double rounds[9];
    repeat_work(work, 1);
    int count = (int)fmin(ceil(0.01 / repeat_work(work, 2)), 200);
    for (size_t i = 0; i < COUNT_OF(rounds); i++) rounds[i] = repeat_work(work, count);
    qsort(rounds, COUNT_OF(rounds), sizeof *rounds, by_value);
    return rounds[COUNT_OF(rounds) / 2];
}

static bool measure(const Work *w) {
    size_t sums = w->batch * w->m * w->n;
    void *a = random_factor(w->type, w->batch * w->m * w->k), *b = random_factor(w->type, w->batch * w->n * w->k);
    void *c = malloc(sums * sum_size(w->type));
    if (!c) exit(1);
    begin_work(w, a, b);
    double seconds = median_seconds(w);
    end_work(w, c);
    bool is_right = is_right_at(w, a, b, c, sums - 1);
    for (int i = 0; i < 32; i++) is_right &= is_right_at(w, a, b, c, random_bits() % sums);
    if (is_right)
        printf("%s %g %g\n", w->name, 2.0 * (double)sums * (double)w->k, seconds);
    else
        fprintf(stderr, "%s: the product is wrong\n", w->name);
    free(a), free(b), free(c);
    return fflush(stdout) == 0 && is_right;
}

int main(int argc, char **argv) {
    bool is_gpu = open_contender(), is_right = true, has_matched = false;
    if (argc == 2 && strcmp(argv[1], "--device") == 0) return puts(is_gpu ? "gpu" : "cpu") < 0;
    const Work *all = is_gpu ? for_gpus : for_cpus;
    for (size_t i = 0; i < (is_gpu ? COUNT_OF(for_gpus) : COUNT_OF(for_cpus)); i++) {
        bool is_wanted = argc == 1;
        char long_name[64];
        snprintf(long_name, sizeof long_name, "matmul_%s", all[i].name);
        for (int j = 1; j < argc; j++)
            is_wanted |= !fnmatch(argv[j], all[i].name, 0) || !fnmatch(argv[j], long_name, 0);
        if (is_wanted) has_matched = true, is_right &= measure(&all[i]);
    }
    return has_matched ? !is_right : 2;
}
