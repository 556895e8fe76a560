/* What library.c and its twins share. */
#ifndef BENCH_WORKLOADS_LIBRARY_H
#define BENCH_WORKLOADS_LIBRARY_H

enum { IN, OUT, VALUES_IN, VALUES_OUT };

#endif
