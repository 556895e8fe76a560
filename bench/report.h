/* The results, as Markdown on stdout. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "measure.h"

void report_devices(const roster *peers);

/* A ratio is the peer's time over Nam's: above 1, Nam is faster. `with_mean` adds their geometric mean. */
void report_table(const roster *peers, const char *title, const result *rows, size_t count, bool with_mean);

#endif
