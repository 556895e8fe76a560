/* The results, as Markdown on stdout. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "measure.h"

void report_devices(const roster *peers);

/* Geometric means under a table: of all rows, or also of those that are held out and of the others. */
typedef enum { NO_MEAN, ONE_MEAN, SPLIT_MEANS } means;

/* A ratio is the peer's time over Nam's: above 1, Nam is faster. */
void report_table(const roster *peers, const char *title, const result *rows, size_t count, means wanted);

#endif
