/* The input of the kernels on graphs and sparse matrices. */
#ifndef BENCH_SUITE_GRAPH_H
#define BENCH_SUITE_GRAPH_H

#include "kernel.h"

/* Adds a directed graph in compressed rows, with the columns of each row rising. Degrees run from 4 to 51, most of them
 * low. Three edges in four lead to a vertex nearby, and the others anywhere. Returns the number of edges. */
static inline int add_graph(problem *task, int starts_buffer, int columns_buffer, int vertices) {
    int *starts = INPUT(int, starts_buffer, vertices + 1);
    starts[0] = 0;
    for (int v = 0; v < vertices; v++) starts[v + 1] = starts[v] + 4 + random_below(task, 1 + random_below(task, 48));
    int *columns = INPUT(int, columns_buffer, starts[vertices]);
    for (int v = 0; v < vertices; v++) {
        int *row = columns + starts[v], degree = starts[v + 1] - starts[v];
        for (int filled = 0; filled < degree;) {
            int step = random_below(task, 4) ? random_below(task, 128) - 64 : random_below(task, vertices);
            int column = (v + step + vertices) % vertices, at = filled;
            while (at > 0 && row[at - 1] > column) at--;
            if (column == v || (at > 0 && row[at - 1] == column)) continue;
            memmove(row + at + 1, row + at, (filled++ - at) * sizeof *row);
            row[at] = column;
        }
    }
    return starts[vertices];
}

#endif
