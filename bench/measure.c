/* Taking turns in rounds spreads any drift in the device's clock rate or temperature over all the peers. */
#include "measure.h"
#include "support.h"
#include "trial.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 5, SAMPLES = 5, START_UPS = 3 };

enum { MOST_ROUNDS = 41, WARM_UP_SECONDS = 1, WARM_UP_LAUNCHES = 150 };

static bool check_directly(const roster *peers, const workload *load, scale size) {
    problem task = problem_pose(load, size);
    trial oracle, subject;
    bool right = trial_begin(&oracle, &direct_peer, load->direct, &task);
    for (size_t p = 0; right && p < peers->count; p++) {
        launcher *launch = entrant_launcher(&peers->entrants[p], load);
        if (!launch) continue;
        right = trial_begin(&subject, peers->entrants[p].peer, launch, &task) && trial_agrees(&subject, &oracle, load);
        trial_end(&subject);
    }
    trial_end(&oracle);
    problem_free(&task);
    return right;
}

static double busy_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

/* OpenMP's threads spin for milliseconds after their work, on cores that the next peer needs. The system counts a
 * running thread's time only at its ticks, so a look lasts longer than one. */
static void await_idle_threads(void) {
    enum { MOST_LOOKS = 10, MICROSECONDS = 10000 };
    for (int look = 0; look < MOST_LOOKS; look++) {
        double before = busy_seconds();
        usleep(MICROSECONDS);
        if (busy_seconds() - before < MICROSECONDS * 1e-6 / 10) return;
    }
}

/* One round's samples, after a launch that is not timed. */
static bool sample(const trial *subject, const workload *load, double *seconds, size_t count) {
    peer *who = subject->peer;
    /* Overheads are timed warm: one short launch would not bring a peer's threads back to cores of their own. */
    if (subject->task->size == SCALE_CPU && !load->dispatches) await_idle_threads();
    if (who->time && !load->dispatches) return who->time(who, subject->launch, &subject->work, seconds, count);
    if (!trial_run(subject)) return false;
    for (size_t i = 0; i < count; i++) {
        double start = wall_seconds();
        if (!trial_run(subject)) return false;
        seconds[i] = (wall_seconds() - start) / (double)(load->dispatches ? load->dispatches : 1);
    }
    return true;
}

/* Nam's runtime tunes a nam while a program keeps launching it. Every peer gets the same number of launches. */
static bool warm_up(const trial *trials) {
    double until = wall_seconds() + WARM_UP_SECONDS;
    for (int launches = 0; launches < WARM_UP_LAUNCHES || wall_seconds() < until; launches++)
        for (size_t p = 0; p < MAX_PEERS; p++)
            if (trials[p].peer && !trial_run(&trials[p])) return false;
    return true;
}

/* A trial with no peer takes no part. */
static bool time_trials(const trial *trials, const workload *load, scale size, double budget, double *medians) {
    size_t least = size == SCALE_TINY ? 1 : ROUNDS, most = size == SCALE_CPU ? MOST_ROUNDS : least, rounds = 0;
    size_t samples = size == SCALE_GPU || (size == SCALE_CPU && load->dispatches) ? SAMPLES : 1;
    double seconds[MAX_PEERS][MOST_ROUNDS * SAMPLES], until = wall_seconds() + budget;
    for (; rounds < least || (rounds < most && wall_seconds() < until); rounds++)
        for (size_t p = 0; p < MAX_PEERS; p++)
            if (trials[p].peer && !sample(&trials[p], load, &seconds[p][rounds * samples], samples)) return false;
    for (size_t p = 0; p < MAX_PEERS; p++)
        if (trials[p].peer) medians[p] = median(seconds[p], rounds * samples);
    return true;
}

static bool compete(const roster *peers, const workload *load, const problem *task, double budget, double *medians) {
    trial trials[MAX_PEERS] = {0};
    bool right = true;
    for (size_t p = 0; right && p < peers->count; p++) {
        launcher *launch = entrant_launcher(&peers->entrants[p], load);
        if (launch) right = trial_begin(&trials[p], peers->entrants[p].peer, launch, task);
    }
    if (task->size == SCALE_GPU && !load->dispatches) right = right && warm_up(trials);
    right = right && time_trials(trials, load, task->size, budget, medians);
    for (size_t p = 1; right && p < peers->count; p++)
        if (trials[p].peer) right = trial_agrees(&trials[0], &trials[p], load);
    for (size_t p = 0; p < peers->count; p++) trial_end(&trials[p]);
    return right;
}

result measure_workload(const roster *peers, const workload *load, scale size, double budget) {
    result row = {.name = load->name,
                  .tolerance = load->tolerance,
                  .fused_tolerance = load->fused_tolerance,
                  .held_out = load->held_out};
    row.failed = !check_directly(peers, load, size == SCALE_GPU ? SCALE_TINY : size);
    problem task = problem_pose(load, size);
    const char *format = task.depth > 1 ? "%zu x %zu x %zu" : task.height > 1 ? "%zu x %zu" : "%zu";
    snprintf(row.size, sizeof row.size, format, task.width, task.height, task.depth);
    row.failed |= !compete(peers, load, &task, budget, row.seconds);
    problem_free(&task);
    return row;
}

/* Sends a buffer there and back, and times the leg that `way` names. */
static bool transfer(peer *who, const buffer *sent, void *received, direction way, double *seconds) {
    void *data = who->allocate(who, sent->bytes);
    if (!data) return false;
    memset(received, 0, sent->bytes);
    bool right = who->upload(who, data, sent->host, sent->bytes); /* not timed: it may be what maps the memory */
    double start = wall_seconds();
    right = right && who->upload(who, data, sent->host, sent->bytes);
    double turn = wall_seconds();
    right = right && who->download(who, received, data, sent->bytes);
    *seconds = way == UPLOAD ? turn - start : wall_seconds() - turn;
    who->release(who, data, sent->bytes);
    return right && memcmp(sent->host, received, sent->bytes) == 0;
}

result measure_transfer(const roster *peers, direction way, scale size) {
    result row = {.name = way == UPLOAD ? "upload" : "download"};
    problem task = {.size = size, .random_state = 1};
    size_t mebibytes = by_scale(&task, 1, 64, 256);
    snprintf(row.size, sizeof row.size, "%zu MiB", mebibytes);
    add_random_integers(&task, 0, ELEMENT_UINT32, (mebibytes << 20) / sizeof(uint32_t));
    void *received = must_allocate(task.buffers[0].bytes);

    double seconds[MAX_PEERS][ROUNDS] = {0};
    for (size_t round = 0; round < ROUNDS; round++)
        for (size_t p = 0; p < peers->count; p++)
            row.failed |= !transfer(peers->entrants[p].peer, &task.buffers[0], received, way, &seconds[p][round]);
    for (size_t p = 0; p < peers->count; p++) row.seconds[p] = median(seconds[p], ROUNDS);
    free(received);
    problem_free(&task);
    return row;
}

static bool start_up(const entrant *who, double *seconds) {
    char *arguments[] = {"bench", START_OPTION, who->path, NULL};
    double start = wall_seconds();
    pid_t child;
    int status;
    if (posix_spawn(&child, "/proc/self/exe", NULL, NULL, arguments, environ) != 0) return false;
    if (waitpid(child, &status, 0) != child) return false;
    *seconds = wall_seconds() - start;
    return status == 0;
}

result measure_start_up(const roster *peers) {
    result row = {.name = "start_up", .size = "1 process", .tolerance = -1};
    double seconds[MAX_PEERS][START_UPS] = {0};
    for (size_t round = 0; round < START_UPS; round++)
        for (size_t p = 0; p < peers->count; p++) row.failed |= !start_up(&peers->entrants[p], &seconds[p][round]);
    for (size_t p = 0; p < peers->count; p++) row.seconds[p] = median(seconds[p], START_UPS);
    return row;
}
