/* Memory, the wall clock and medians. */
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include <stddef.h>

/* Ends the program if there is no memory. */
void *must_allocate(size_t bytes);

double wall_seconds(void);

/* Sorts the values. */
double median(double *values, size_t count);

#endif
