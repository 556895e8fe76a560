/* What nams have printed, held from the moment their batch retires until the next wait ends. It has locks of its own,
 * so that a slow stdout does not hold up the device. */
#ifndef NAM_RUNTIME_REPORTS_PRINT_H
#define NAM_RUNTIME_REPORTS_PRINT_H

#include "runtime/support/containers.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

typedef struct {
    pthread_mutex_t print_lock, lock; /* the first keeps the output in order; the second guards the rest */
    LIST(char) records;
    uint64_t dropped, failed_allocations;
    atomic_bool pending, due;
} Output;

#define OUTPUT_INITIALIZER {.print_lock = PTHREAD_MUTEX_INITIALIZER, .lock = PTHREAD_MUTEX_INITIALIZER}

void output_add(Output *output, const void *records, size_t size, uint64_t dropped);

/* Counts calls of malloc that gave NULL, for a warning that comes with the output. */
void output_add_failed_allocations(Output *output, uint64_t count);

/* A wait has ended. */
static inline void output_set_due(Output *output) {
    if (output->pending) output->due = true;
}

void output_print(Output *output);

static inline void output_print_if_due(Output *output) {
    if (output->due) output_print(output);
}

/* Formats the body of one record of abi/print.h. It trusts nothing in the record, and never reads past its end. */
void print_record(FILE *stream, const char *body, size_t size);

#endif
