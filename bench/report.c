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
    return row->seconds[0] > 0 && !row->failed ? row->seconds[p] / row->seconds[0] : 0;
}

typedef enum { ALL_ROWS, TUNING_ROWS, HELD_OUT_ROWS } subset;

static double mean_ratio(const result *rows, size_t count, size_t p, subset which) {
    double logarithms = 0, terms = 0;
    for (size_t i = 0; i < count; i++) {
        if (ratio_of(&rows[i], p) <= 0 || which == (rows[i].held_out ? TUNING_ROWS : HELD_OUT_ROWS)) continue;
        logarithms += log(ratio_of(&rows[i], p));
        terms++;
    }
    return terms > 0 ? exp(logarithms / terms) : 0;
}

static void print_heading(const roster *peers, const char *title) {
    printf("\n| %-22s | %-17s | %12s |", title, "size", nam_peer.name);
    for (size_t p = 1; p < peers->count; p++) printf(" %12s | %7s |", peers->entrants[p].peer->name, "speed");
    printf(" %-23s |\n|------------------------|-------------------|-------------:|", "results");
    for (size_t p = 1; p < peers->count; p++) printf("-------------:|--------:|");
    printf("-------------------------|\n");
}

static bool some_peer_fuses(const roster *peers) {
    for (size_t p = 0; p < peers->count; p++)
        if (peers->entrants[p].peer->fuses) return true;
    return false;
}

static void print_verdict(const roster *peers, const result *row) {
    char agreement[16] = "", fused[16] = "", verdict[32];
    if (row->tolerance >= 0)
        snprintf(agreement, sizeof agreement, row->tolerance > 0 ? "within %.0e" : "same bits", row->tolerance);
    if (some_peer_fuses(peers) && row->fused_tolerance > row->tolerance)
        snprintf(fused, sizeof fused, ", FMA %.0e", row->fused_tolerance);
    snprintf(verdict, sizeof verdict, "%s%s", agreement, fused);
    printf(" %-23s |\n", row->failed ? "FAILED" : verdict);
}

static void print_row(const roster *peers, const result *row) {
    printf("| %-20s %c | %-17s |", row->name, row->held_out ? '*' : ' ', row->size);
    for (size_t p = 0; p < peers->count; p++) {
        print_time(row->seconds[p]);
        if (p > 0) print_ratio(ratio_of(row, p));
    }
    print_verdict(peers, row);
}

static void print_mean(const roster *peers, const result *rows, size_t count, subset which) {
    static const char *const titles[] = {"geometric mean", "of the tuning set", "of those held out (*)"};
    printf("| %-22s | %-17s |", titles[which], "");
    print_time(0);
    for (size_t p = 1; p < peers->count; p++) {
        print_time(0);
        print_ratio(mean_ratio(rows, count, p, which));
    }
    printf(" %-23s |\n", "");
}

void report_table(const roster *peers, const char *title, const result *rows, size_t count, means wanted) {
    if (!count) return;
    print_heading(peers, title);
    for (size_t i = 0; i < count; i++) print_row(peers, &rows[i]);
    if (wanted == NO_MEAN || peers->count == 1) return;
    print_mean(peers, rows, count, ALL_ROWS);
    if (wanted != SPLIT_MEANS) return;
    print_mean(peers, rows, count, TUNING_ROWS);
    print_mean(peers, rows, count, HELD_OUT_ROWS);
}
