/* Times the suite's kernels under NAM and NAM_FAST and on each peer, checks the results, and prints the two tables. */
#include "command.h"
#include "report.h"

#include <stdio.h>

#define X(name) extern const workload workload_##name, workload_##name##_fast;
#include "suite.inc"
#undef X

enum { EXACT, FAST, MODES };

#define X(name) {&workload_##name, &workload_##name##_fast},
static const workload *const kernels[][MODES] = {
#include "suite.inc"
};
#undef X

enum { KERNEL_COUNT = sizeof kernels / sizeof *kernels };

static const double seconds_for_rounds = 0.5;

static int run_all(const roster *peers, scale size, char *const *patterns) {
    result rows[MODES][KERNEL_COUNT];
    size_t counts[MODES] = {0};
    bool failed = false;
    for (size_t i = 0; i < KERNEL_COUNT; i++) {
        for (int mode = 0; mode < MODES; mode++) {
            if (!wanted(kernels[i][mode]->name, patterns)) continue;
            result row = measure_workload(peers, kernels[i][mode], size, seconds_for_rounds);
            rows[mode][counts[mode]++] = row;
            failed |= row.failed;
        }
    }
    if (counts[EXACT] + counts[FAST] == 0) {
        fprintf(stderr, "suite: no such kernel; there are");
        for (size_t i = 0; i < KERNEL_COUNT; i++) fprintf(stderr, " %s,", kernels[i][EXACT]->name);
        fprintf(stderr, " and each with _fast\n");
        return 2;
    }
    report_devices(peers);
    report_table(peers, "under NAM", rows[EXACT], counts[EXACT], SPLIT_MEANS);
    report_table(peers, "under NAM_FAST", rows[FAST], counts[FAST], SPLIT_MEANS);
    return failed;
}

int main(int argc, char **argv) {
    (void)argc;
    return run_command(&(command){.name = "suite", .modules = "suite-peers", .run = run_all}, argv + 1);
}
