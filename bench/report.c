/* Columns are padded, so that the tables read well in a terminal too. */
#include "report.h"

#include <math.h>
#include <stdio.h>

void report_devices(const roster *peers) {
    for (size_t p = 0; p < peers->count; p++)
        printf("- %s: %s\n", peers->entrants[p].peer->name, peers->entrants[p].peer->device);
}

static void print_time(double seconds) {
    if (seconds <= 0)
        printf(" %12s |", "");
    else if (seconds < 1e-4)
        printf(" %9.2f µs |", seconds * 1e6);
    else
        printf(" %9.3f ms |", seconds * 1e3);
}

static void print_ratio(double ratio) {
    if (ratio > 0)
        printf(" %6.2f× |", ratio);
    else
        printf(" %7s |", "");
}

/* 0 if there is none. */
static double ratio_of(const result *row, size_t p) {
    return row->seconds[0] > 0 ? row->seconds[p] / row->seconds[0] : 0;
}

static double mean_ratio(const result *rows, size_t count, size_t p) {
    double logarithms = 0, terms = 0;
    for (size_t i = 0; i < count; i++) {
        if (ratio_of(&rows[i], p) <= 0) continue;
        logarithms += log(ratio_of(&rows[i], p));
        terms++;
    }
    return terms > 0 ? exp(logarithms / terms) : 0;
}

static void print_heading(const roster *peers, const char *title) {
    printf("\n| %-18s | %-13s | %12s |", title, "size", nam_peer.name);
    for (size_t p = 1; p < peers->count; p++) printf(" %12s | %7s |", peers->entrants[p].peer->name, "speed");
    printf(" results      |\n|--------------------|---------------|-------------:|");
    for (size_t p = 1; p < peers->count; p++) printf("-------------:|--------:|");
    printf("--------------|\n");
}

static void print_row(const roster *peers, const result *row) {
    printf("| %-18s | %-13s |", row->name, row->size);
    for (size_t p = 0; p < peers->count; p++) {
        print_time(row->seconds[p]);
        if (p > 0) print_ratio(ratio_of(row, p));
    }
    if (row->failed)
        printf(" %-12s |\n", "FAILED");
    else if (row->tolerance > 0)
        printf(" within %.0e |\n", row->tolerance);
    else
        printf(" %-12s |\n", row->tolerance == 0 ? "same bits" : "");
}

void report_table(const roster *peers, const char *title, const result *rows, size_t count, bool with_mean) {
    if (!count) return;
    print_heading(peers, title);
    for (size_t i = 0; i < count; i++) print_row(peers, &rows[i]);
    if (!with_mean || peers->count == 1) return;
    printf("| %-18s | %-13s |", "geometric mean", "");
    print_time(0);
    for (size_t p = 1; p < peers->count; p++) {
        print_time(0);
        print_ratio(mean_ratio(rows, count, p));
    }
    printf(" %-12s |\n", "");
}
