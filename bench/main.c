/* Times each workload as nams and on each peer, checks the results, and prints tables of times and ratios. */
#include "command.h"
#include "measure.h"
#include "report.h"
#include "trial.h"

#include <stdio.h>
#include <string.h>

#define X(name) extern const workload workload_##name;
#include "workloads.inc"
#undef X

#define X(name) &workload_##name,
static const workload *const workloads[] = {
#include "workloads.inc"
};
#undef X

enum { WORKLOAD_COUNT = sizeof workloads / sizeof *workloads, OTHER_MEASUREMENTS = 3, SECONDS_FOR_ROUNDS = 5 };

typedef struct {
    result rows[WORKLOAD_COUNT + OTHER_MEASUREMENTS];
    size_t count;
    bool failed;
} table;

static void add(table *results, result row) {
    results->rows[results->count++] = row;
    results->failed |= row.failed;
}

static int run_all(const roster *peers, scale size, char *const *patterns) {
    table kernels = {0}, tuned = {0}, overheads = {0};
    for (size_t i = 0; i < WORKLOAD_COUNT; i++) {
        const workload *load = workloads[i];
        table *results = load->dispatches ? &overheads : load->has_tuned_twin ? &tuned : &kernels;
        if (wanted(load->name, patterns)) add(results, measure_workload(peers, load, size, SECONDS_FOR_ROUNDS));
    }
    if (wanted("upload", patterns)) add(&overheads, measure_transfer(peers, UPLOAD, size));
    if (wanted("download", patterns)) add(&overheads, measure_transfer(peers, DOWNLOAD, size));
    if (wanted("start_up", patterns)) add(&overheads, measure_start_up(peers));

    if (kernels.count + tuned.count + overheads.count == 0) {
        fprintf(stderr, "bench: no such workload; there are");
        for (size_t i = 0; i < WORKLOAD_COUNT; i++) fprintf(stderr, " %s,", workloads[i]->name);
        fprintf(stderr, " upload, download and start_up\n");
        return 2;
    }
    report_devices(peers);
    report_table(peers, "overhead", overheads.rows, overheads.count, NO_MEAN);
    report_table(peers, "tuned by hand", tuned.rows, tuned.count, NO_MEAN);
    report_table(peers, "kernel", kernels.rows, kernels.count, ONE_MEAN);
    return kernels.failed || tuned.failed || overheads.failed;
}

/* The process that measure_start_up times. */
static int start_and_stop(const char *module) {
    entrant who;
    if (!entrant_open(&who, module)) return 1;
    launcher *launch = entrant_launcher(&who, &workload_round_trip);
    problem task = problem_pose(&workload_round_trip, SCALE_TINY);
    trial first = {0};
    bool ran = !launch || trial_begin(&first, who.peer, launch, &task);
    trial_end(&first);
    problem_free(&task);
    entrant_close(&who);
    return !ran;
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], START_OPTION) == 0) return start_and_stop(argv[2]);
    return run_command(&(command){.name = "bench", .modules = "peers", .with_lavapipe = true, .run = run_all},
                       argv + 1);
}
