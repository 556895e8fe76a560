/* How time and memory grow with the load, and what the pipeline cache saves, on the default device. Every result is
 * checked. */
#include "support.h"

#include <ftw.h>
#include <malloc.h>
#include <nam.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CELLS = 32, MAX_REPEATS = 5, SOAK_ROUNDS = 50000, SOAK_STAGES = 5, STARTS = 3 };

static NAM void add(const nam_space *s, uint32_t *cell, nam_slice(uint32_t) amounts) { *cell += amounts.ptr[s->x % 2]; }

static nam_device *device;
static nam_vec(uint32_t) ones;

/* The runtime has printed any error of its own. */
static void require(bool condition, const char *what) {
    if (condition) return;
    fprintf(stderr, "scale: %s went wrong\n", what);
    exit(1);
}

static void open_device(void) {
    device = nam_open(NULL);
    ones = nam_vec_from(device, uint32_t, (uint32_t[]){1, 1}, 2);
    require(ones.ptr, "opening the device");
}

static void record_add(nam_flow *flow, nam_vec(uint32_t) v) {
    nam_run(flow, add, nam_gpu_x(CELLS), v.cells, ones.slice);
}

static uint32_t last_cell(nam_vec(uint32_t) v) {
    uint32_t value;
    require(!nam_read(nam_sub(v.slice, CELLS - 1, CELLS), &value), "reading");
    return value;
}

/* The loads. */

static void live_vectors(size_t count) {
    nam_vec(uint32_t) *vectors = must_allocate(count * sizeof *vectors);
    for (size_t i = 0; i < count; i++) vectors[i] = nam_vec_new(device, uint32_t, CELLS + i % 100);
    nam_flow *flow = nam_flow_begin(device);
    for (size_t i = 0; i < count; i++) record_add(flow, vectors[i]);
    require(!nam_flow_end(flow) && last_cell(vectors[0]) == 1 && last_cell(vectors[count - 1]) == 1, "many vectors");
    for (size_t first = 0; first < 2; first++) /* which leaves the most holes */
        for (size_t i = first; i < count; i += 2) nam_vec_free(&vectors[i]);
    free(vectors);
}

static void add_often(size_t flows, size_t dispatches) {
    nam_vec(uint32_t) v = nam_vec_new(device, uint32_t, CELLS);
    for (size_t i = 0; i < flows; i++) {
        nam_flow *flow = nam_flow_begin(device);
        for (size_t j = 0; j < dispatches; j++) record_add(flow, v);
        require(!nam_flow_end(flow), "a flow");
    }
    require(last_cell(v) == flows * dispatches, "counting");
    nam_vec_free(&v);
}

static void dispatches_in_a_flow(size_t count) { add_often(1, count); }
static void flows_without_a_wait(size_t count) { add_often(count, 1); }

static double time_load(void (*load)(size_t), size_t count) {
    double start = wall_seconds();
    load(count);
    return wall_seconds() - start;
}

static void compare_loads(const char *name, void (*load)(size_t), size_t count, size_t repeats) {
    double small[MAX_REPEATS], large[MAX_REPEATS];
    load(count / 10);
    for (size_t i = 0; i < MAX_REPEATS; i++) {
        small[i] = time_load(load, count / 10);
        if (i < repeats) large[i] = time_load(load, count);
    }
    double tenth = median(small, MAX_REPEATS), whole = median(large, repeats);
    printf("| %-21s | %7zu | %9.1f ms | %9.1f ms | %5.1f |\n", name, count, 1e3 * tenth, 1e3 * whole, whole / tenth);
}

/* The soak. */

static void soak_round(size_t round) {
    static uint32_t host[1 << 16];
    size_t len = CELLS + round * 7919 % (sizeof host / sizeof *host - CELLS);
    nam_vec(uint32_t) v = nam_vec_from(device, uint32_t, host, len / 2), sum = nam_vec_new(device, uint32_t, CELLS);
    require(!nam_vec_resize(&v, len), "resizing");
    nam_flow *flow = nam_flow_begin(device);
    record_add(flow, v);
    nam_replay *replay = nam_flow_keep(flow);
    for (int run = 0; run < 2; run++) require(!nam_replay_run(replay), "a replay");
    nam_replay_free(replay);
    flow = nam_flow_begin(device);
    nam_flow_mark(flow);
    nam_reduce(flow, nam_sub(sum.slice_mut, CELLS - 1, CELLS), NAM_SUM, nam_sub(v.slice, 0, CELLS));
    nam_vec_free(&v);
    require(!nam_flow_end(flow) && (round % 16 || last_cell(sum) == 2 * CELLS), "the soak");
    nam_vec_free(&sum);
}

static double resident_mib(void) {
    char line[128] = "", *after_size;
    FILE *file = fopen("/proc/self/statm", "r");
    require(file && fgets(line, sizeof line, file), "reading /proc/self/statm");
    fclose(file);
    strtod(line, &after_size);
    return strtod(after_size, NULL) * (double)sysconf(_SC_PAGESIZE) / (1 << 20);
}

static void soak(size_t rounds) {
    printf("\n| soak, rounds |   resident | of it malloc's |\n|-------------:|-----------:|---------------:|\n");
    for (size_t round = 1; round <= rounds; round++) {
        soak_round(round);
        if (round % (rounds / SOAK_STAGES) == 0)
            printf("| %12zu | %6.1f MiB | %10.1f MiB |\n", round, resident_mib(),
                   (double)mallinfo2().uordblks / (1 << 20));
    }
}

/* Starting. */

/* A sort and a scan take some ten programs. */
static void first_results(double seconds[2]) {
    double start = wall_seconds();
    open_device();
    nam_vec(uint32_t) v = nam_vec_new(device, uint32_t, 100000);
    double opened = wall_seconds();
    nam_flow *flow = nam_flow_begin(device);
    record_add(flow, v);
    nam_inclusive_scan(flow, v, NAM_SUM, v);
    nam_sort(flow, v, v);
    require(!nam_flow_end(flow) && last_cell(v) == CELLS, "starting");
    seconds[0] = opened - start;
    seconds[1] = wall_seconds() - opened;
    nam_close(device);
}

/* In a new process, and without the drivers' own caches. */
static void time_start(const char *cache, double seconds[2]) {
    int ends[2], status;
    require(!pipe(ends), "making a pipe");
    if (!fork()) {
        setenv("XDG_CACHE_HOME", cache, true);
        setenv("__GL_SHADER_DISK_CACHE", "0", true);
        setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
        first_results(seconds);
        _exit(write(ends[1], seconds, 2 * sizeof *seconds) < 0);
    }
    close(ends[1]);
    require(read(ends[0], seconds, 2 * sizeof *seconds) > 0 && wait(&status) > 0 && !status, "a new process");
    close(ends[0]);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about, (void)kind, (void)place;
    return remove(path);
}

static void compare_starts(void) {
    double times[2][2][STARTS]; /* cold and warm; opening and running */
    for (size_t i = 0; i < STARTS; i++) {
        char cache[] = "/tmp/nam-scale-XXXXXX";
        require(mkdtemp(cache), "making a folder");
        for (int warm = 0; warm < 2; warm++) {
            double seconds[2];
            time_start(cache, seconds);
            for (int part = 0; part < 2; part++) times[warm][part][i] = seconds[part];
        }
        nftw(cache, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    }
    printf("| cache |   nam_open | first scan and sort |\n|-------|-----------:|--------------------:|\n");
    for (int warm = 0; warm < 2; warm++)
        printf("| %-5s | %7.1f ms | %16.1f ms |\n", warm ? "warm" : "cold", 1e3 * median(times[warm][0], STARTS),
               1e3 * median(times[warm][1], STARTS));
}

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    compare_starts(); /* first, since a driver does not survive fork */

    open_device();
    printf("\n%s, %s\n", nam_info(device)->name, nam_info(device)->driver);
    soak(SOAK_ROUNDS);
    printf("\n| load                  |   count |      a tenth |          all | ratio |\n"
           "|-----------------------|--------:|-------------:|-------------:|------:|\n");
    compare_loads("live vectors", live_vectors, 100000, 3);
    compare_loads("dispatches in a flow", dispatches_in_a_flow, 100000, MAX_REPEATS);
    compare_loads("flows without a wait", flows_without_a_wait, 1000000, 1);
    nam_close(device);
}
