/* Nams of one shape over many kinds of element, so that any can follow any other on the same bytes. */
#ifndef NAM_TEST_FUSION_NAMS_H
#define NAM_TEST_FUSION_NAMS_H

#include <nam.h>

/* Reads `in`, and reads or writes `out`. The two may be the same elements. */
typedef struct {
    const char *name;
    size_t in_size, out_size, align;
    void (*run)(nam_flow *flow, nam_space space, const void *in, void *out, uint32_t k);
    void (*call)(const nam_space *cell, const void *in, void *out, uint32_t k); /* NULL if the host's result differs */
} operation;

extern const operation operations[];
extern const size_t operation_count;

NAM void add_words(const nam_space *s, const uint32_t *in, uint32_t *out, uint32_t k);

#endif
