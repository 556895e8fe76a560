#include "contender.h"

#include <nam.h>
#include <stdlib.h>

static nam_device *device;
static nam_vec(char) vectors[3]; /* c, a and b */

bool open_contender(void) {
    if (!(device = nam_open(NULL))) exit(1);
    return nam_info(device)->is_gpu;
}

void begin_work(const Work *w, const void *a, const void *b) {
    vectors[0] = nam_vec_new(device, char, w->batch * w->m * w->n * sum_size(w->type));
    vectors[1] = nam_vec_from(device, char, a, w->batch * w->m * w->k * factor_size(w->type));
    vectors[2] = nam_vec_from(device, char, b, w->batch * w->n * w->k * factor_size(w->type));
}

static nam_matrix_ matrix(int index, size_t size, int type) {
    return nam_matrix_of_((uintptr_t)vectors[index].ptr, vectors[index].len / size, type);
}

double repeat_work(const Work *w, int count) {
    static const int types[] = {NAM_FLOAT_, NAM_HALF_, NAM_BF16_, NAM_DOUBLE_, NAM_INT8_};
    int type = types[w->type];
    nam_product sizes = {w->m, w->n, w->k, w->stored[0] == 'T', w->stored[1] == 'T', .batch = w->batch};
    nam_flow *flow = nam_flow_begin(device);
    nam_mark start = nam_flow_mark(flow);
    for (int i = 0; i < count; i++)
        nam_matmul_(NAM_HERE_, flow, !w->is_exact, matrix(0, sum_size(w->type), NAM_SUM_OF_(type)),
                    matrix(1, factor_size(w->type), type), matrix(2, factor_size(w->type), type), &sizes);
    nam_mark end = nam_flow_mark(flow);
    if (nam_flow_end(flow)) exit(1);
    return nam_elapsed(start, end) / count;
}

void end_work(const Work *w, void *c) {
    (void)w;
    if (nam_read(vectors[0], c)) exit(1);
    for (int i = 0; i < 3; i++) nam_vec_free(&vectors[i]);
}
