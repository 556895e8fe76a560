/* What main.c asks of a library that multiplies matrices. nam.c, cublas.cu and openblas.c each provide it. */
#ifndef BENCH_MATMUL_CONTENDER_H
#define BENCH_MATMUL_CONTENDER_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { FLOAT, HALF, BF16, DOUBLE, INT8 } Factor;

/* Dense row-major matrices. `stored` is NN, NT, TN or TT: T where a, and where b, is transposed. */
typedef struct {
    const char *name;
    Factor type;
    size_t m, n, k, batch;
    const char *stored;
    bool is_exact;
} Work;

static inline size_t factor_size(Factor type) { return type == DOUBLE ? 8 : type == FLOAT ? 4 : type == INT8 ? 1 : 2; }
static inline size_t sum_size(Factor type) { return type == DOUBLE ? 8 : 4; }

/* Opens the device, and says whether it is a GPU. These functions end the program if they fail. */
bool open_contender(void);

/* Takes the factors to the device; repeats the product, and returns the seconds that each took; and fetches it. */
void begin_work(const Work *work, const void *a, const void *b);
double repeat_work(const Work *work, int count);
void end_work(const Work *work, void *c);

#ifdef __cplusplus
}
#endif

#endif
