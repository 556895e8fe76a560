/* What happens around the tuner: values that change, replays, the disk cache, threads, and the end of a device or of
 * the process while a form is being compiled. */
#include "walk.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/wait.h>

static const uint32_t primes[] = {2, 3, 5, 7, 11, 13, 17};

static NAM void gather(PARAMETERS) {
    uint32_t sum = (uint32_t)(k.wide >> 30) + primes[*old % 7] + (uint32_t)(s->size_x * 1000 + s->size_y + words.len);
    *own = mix(sum, words.ptr[s->y + k.n] + words.ptr[s->y + k.n + 1] + k.small) + (uint32_t)k.half;
}

static void take_setting(bench *b, const setting *at) {
    assert_ok(nam_wait(b->device));
    expect_direct_calls(b, at);
}

static void change_one_thing(setting *at, rng *r) {
    switch (rng_below(r, 6)) {
    case 0: at->knobs.n ^= 1; break;
    case 1: at->knobs.wide ^= UINT64_C(1) << 40; break;
    case 2: at->knobs.half++; break;
    case 3: at->size[0] ^= 1; break;
    case 4: at->size[1] ^= 2; break;
    default: at->skip ^= 4;
    }
}

static bench *open_own_bench(const char *disable) {
    nam_device *device = open_lesser(disable, (nam_options){0});
    assert_non_null(device);
    return open_bench(device, gather);
}

static void close_own_bench(bench *b) {
    nam_device *device = b->device;
    close_bench(b);
    nam_close(device);
}

/* The first change comes while the first form is being compiled, raced or used. */
static void values_change_at_any_time(void **state) {
    rng r = {3};
    for (int steady = 2; steady < 9; steady++) {
        bench *b = open_own_bench(EAGER);
        setting at = PLANE;
        for (int round = 0; round < 4; round++) {
            take_setting(b, &at);
            for (int i = 0; i < steady; i++) launch(b, &at);
            change_one_thing(&at, &r);
        }
        if (steady > 4) assert_met(b, FIXED);
        close_own_bench(b);
    }
}

/* Replays do not wait for the compiler, so a flow between their runs does. */
static void run_replay(bench *b, nam_replay *replay, const setting *at, int times) {
    while (times--) {
        assert_ok(nam_replay_run(replay));
        check_launch(b, at);
        assert_ok(RUN_FLOW(b->device, nam_copy(flow, b->work, b->pristine)));
    }
}

static void a_replay_is_tuned_and_updated(void **state) {
    bench *b = open_own_bench(EAGER);
    setting at = PLANE;
    nam_flow *flow = record(b, &at);
    nam_step step = nam_flow_step(flow);
    nam_replay *replay = nam_flow_keep(flow);
    for (int round = 0; round < 3; round++, at.knobs.n += 2) {
        take_setting(b, &at);
        assert_ok(nam_replay_update(replay, step, gather, DEVICE_ARGUMENTS(b, &at)));
        long dispatches;
        int left = 1000;
        do {
            dispatches = spy.dispatches;
            run_replay(b, replay, &at, 1);
            assert_true(--left);
        } while (spy.dispatches != dispatches); /* until it reuses its commands */
    }
    assert_met(b, FIXED | JAMMED | PLAIN | RETILED);

    /* Another launch makes the tuner drop its form, which the replay's commands still hold. */
    setting other = at;
    at.knobs.n -= 2, other.knobs.small++;
    take_setting(b, &other);
    launch(b, &other);
    take_setting(b, &at);
    run_replay(b, replay, &at, 2);
    nam_replay_free(replay);
    close_own_bench(b);
}

static NAM void step_along(const nam_space *s, nam_slice(uint32_t) from, uint32_t by, uint32_t *to) {
    *to = mix(from.ptr[(s->x + by) % from.len], *to);
}

/* Without a wait in between, so that timings are in flight, and more of them than the tuner has room for. */
static void a_long_chain_keeps_its_order(void **state) {
    enum { LEN = 1001, FLOWS = 40, STEPS = 24 };
    uint32_t model[2][LEN] = {{1}}, got[LEN];
    nam_vec(uint32_t) v[2];
    for (int i = 0; i < 2; i++) v[i] = nam_vec_from(test_device, uint32_t, model[i], LEN);
    for (uint32_t number = 0; number < FLOWS; number++) {
        nam_flow *flow = nam_flow_begin(test_device);
        for (uint32_t i = 0; i < STEPS; i++) {
            uint32_t by = number < FLOWS / 2 || i < STEPS / 2 ? 77 : 78;
            nam_run(flow, step_along, nam_gpu_x(LEN), v[i % 2].slice, by, v[!(i % 2)].cells);
            for (size_t x = 0; x < LEN; x++) {
                nam_space at = nam_cpu_x(x, LEN);
                step_along(&at, (nam_slice(uint32_t)){model[i % 2], LEN}, by, &model[!(i % 2)][x]);
            }
        }
        assert_ok(nam_flow_end(flow));
    }
    assert_ok(nam_read(v[0], got));
    assert_memory_equal(got, model[0], sizeof got);
    for (int i = 0; i < 2; i++) nam_vec_free(&v[i]);
}

/* ---- The disk cache ---- */

/* As src/cache/disk_cache.c lays a file out. */
typedef struct __attribute__((packed)) {
    uint64_t magic, key, size, checksum;
    uint32_t coarse, tile[3], fixes_values, has_locals_in_tile, is_general;
} winner_file;

/* Gives every winner in the folder these words, under a checksum that holds. Returns their number. */
static int forge_winners(const char *folder, const uint32_t words[7]) {
    DIR *listing = opendir(folder);
    int count = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        winner_file w;
        int file = openat(dirfd(listing), entry->d_name, O_RDWR);
        if (file < 0) continue;
        if (lseek(file, 0, SEEK_END) == sizeof w && pread(file, &w, sizeof w, 0) == sizeof w) {
            memcpy((char *)&w + offsetof(winner_file, coarse), words, w.size);
            w.checksum = 0xCBF29CE484222325;
            for (size_t i = 0; i < w.size; i++) w.checksum = (w.checksum ^ ((const uint8_t *)words)[i]) * 0x100000001B3;
            count += pwrite(file, &w, sizeof w, 0) == sizeof w;
        }
        close(file);
    }
    if (listing) closedir(listing);
    return count;
}

static void remove_folder(const char *folder) {
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing) closedir(listing);
    rmdir(folder);
}

/* Returns the traits that ran. The second setting is tuned as one with the first. */
static unsigned settle_with_cache(long *timestamps) {
    bench *b = open_own_bench("fusion-thresholds,fusion");
    setting at = PLANE;
    long before = spy.timestamps;
    take_setting(b, &at);
    launch_until_settled(b, &at);
    *timestamps = spy.timestamps - before;
    unsigned traits = b->traits;
    at.size[0] = 64, at.size[1] = 17;
    take_setting(b, &at);
    for (int i = 0; i < 2; i++) launch(b, &at);
    close_own_bench(b);
    return traits;
}

static void any_winner_on_disk_is_safe(void **state) {
    if (!can_tune(test_device)) skip();
    char root[] = "/tmp/nam-forms-XXXXXX", folder[sizeof root + 4];
    assert_non_null(mkdtemp(root));
    snprintf(folder, sizeof folder, "%s/nam", root);
    const char *old = getenv("XDG_CACHE_HOME");
    char *kept = old ? strdup(old) : NULL;
    setenv("XDG_CACHE_HOME", root, true);
    long timestamps;
    settle_with_cache(&timestamps);
    assert_true(timestamps > 0);

    assert_int_equal(forge_winners(folder, (uint32_t[]){0, 128, 2, 1, 1, 0, 0}), 1);
    assert_int_equal(settle_with_cache(&timestamps) & (PLAIN | FIXED | RETILED), PLAIN | FIXED | RETILED);
    assert_int_equal(timestamps, 0);
    static const uint32_t unfit[][7] = {{99, 32, 8, 1},      {0, 0, 0, 0},
                                        {1, 32, 0, 1},       {0, 1u << 16, 1u << 16, 1},
                                        {0, 32, 8, 1, 7, 1}, {1, 3, 5, 1, ~0u, 0, 1},
                                        {0, 32, 4, 2},       {~0u, ~0u, ~0u, ~0u, ~0u, ~0u}};
    for (size_t i = 0; i < COUNT_OF(unfit); i++) {
        assert_true(forge_winners(folder, unfit[i]));
        settle_with_cache(&timestamps);
    }
    kept ? setenv("XDG_CACHE_HOME", kept, true) : unsetenv("XDG_CACHE_HOME");
    free(kept);
    remove_folder(folder);
    remove_folder(root);
}

/* ---- Threads and processes ---- */

/* cmocka's assertions are for one thread. */
static void *launch_often(void *argument) {
    bench *b = argument;
    setting at = PLANE;
    at.knobs.n = b->launches;
    expect_direct_calls(b, &at);
    for (int i = 0; i < 60; i++)
        if (nam_flow_end(record(b, &at)) || nam_read(b->work, &b->got) ||
            memcmp(&b->got, &b->expected, sizeof b->got) != 0)
            return b;
    return NULL;
}

static void threads_share_a_tuning(void **state) {
    enum { THREADS = 3 };
    pthread_t threads[THREADS];
    bench *benches[THREADS];
    long pipelines = spy.pipelines;
    for (unsigned i = 0; i < THREADS; i++) {
        benches[i] = open_bench(test_device, gather);
        benches[i]->launches = i / 2; /* two of them agree on every value */
    }
    for (int i = 0; i < THREADS; i++) assert_int_equal(pthread_create(&threads[i], NULL, launch_often, benches[i]), 0);
    void *failed = NULL, *result;
    for (int i = 0; i < THREADS; i++) failed = !pthread_join(threads[i], &result) && !result ? failed : benches[i];
    assert_null(failed);
    assert_true(!can_tune(test_device) || spy.pipelines > pipelines + 2);
    for (int i = 0; i < THREADS; i++) close_bench(benches[i]);
}

static long pipelines_before_rival;

/* The third launch starts the first compilation. */
static bench *start_compiling(const char *disable, uint32_t n) {
    bench *b = open_own_bench(disable);
    setting at = PLANE;
    at.knobs.n = n;
    take_setting(b, &at);
    for (int i = 0; i < 2; i++) launch(b, &at);
    pipelines_before_rival = spy.pipelines;
    assert_ok(nam_flow_end(record(b, &at)));
    return b;
}

static void closing_waits_for_the_compiler(void **state) {
    long blocks = spy.host_blocks, objects = spy.vulkan_objects;
    close_own_bench(start_compiling(EAGER "," STAGED_MEMORY, 40));
    assert_int_equal(spy.host_blocks, blocks);
    assert_int_equal(spy.vulkan_objects, objects);
    assert_int_equal(spy.pipelines - pipelines_before_rival, can_tune(test_device));
}

/* A failure in the tuner is no error of the program's. One in the launch itself is, and leaves the tuner working. */
static void survives_failures_while_tuning(void **state) {
    long blocks = spy.host_blocks, objects = spy.vulkan_objects, failures = spy.failures;
    bench *b = open_own_bench(EAGER);
    setting at = PLANE;
    take_setting(b, &at);
    launch(b, &at);
    for (long i = 0; i < 60; i++) {
        spy.fail_in = 1 + i * 7 % 16;
        nam_status status = nam_flow_end(record(b, &at));
        if (!status) status = RUN_FLOW(b->device, (void)flow); /* which awaits the compiler */
        spy.fail_in = 0;
        if (status == NAM_ERROR_DEVICE_LOST) break;
        if (!status) check_launch(b, &at);
    }
    assert_true(!can_tune(b->device) || spy.failures > failures);
    launch_until_settled(b, &at);
    close_own_bench(b);
    assert_int_equal(spy.host_blocks, blocks);
    assert_int_equal(spy.vulkan_objects, objects);
}

/* A program of its own. Its value is new, so that a driver is unlikely to have the form in its cache. */
static int exit_while_compiling(bool forks) {
    static bench *volatile kept;
    kept = start_compiling(EAGER, (uint32_t)getpid() % 900);
    if (!forks) return !kept;
    int status = 0;
    pid_t child = fork();
    if (!child) exit(0);
    return waitpid(child, &status, 0) != child || status;
}

static void forks_and_exits_while_compiling(void **state) {
    for (int forks = 0; forks < 2; forks++) {
        int status;
        pid_t child = fork();
        if (!child) {
            setenv("CMOCKA_TEST_ABORT", "1", true); /* or an assertion outside a test would fail in silence */
            execl("/proc/self/exe", "lifetime", forks ? "fork" : "exit", (char *)NULL);
            _exit(1);
        }
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
    }
}

/* The spy counts for the whole process, so a test must not leave the next one a form that is still being compiled. */
static int await_the_compiler(void **state) { return RUN_FLOW(test_device, (void)flow); }

#define TEST(name) cmocka_unit_test_teardown(name, await_the_compiler)

int main(int argc, char **argv) {
    if (argc > 1) return exit_while_compiling(!strcmp(argv[1], "fork"));
    const struct CMUnitTest tests[] = {
        TEST(values_change_at_any_time),      TEST(a_replay_is_tuned_and_updated),
        TEST(a_long_chain_keeps_its_order),   TEST(any_winner_on_disk_is_safe),
        TEST(threads_share_a_tuning),         TEST(closing_waits_for_the_compiler),
        TEST(survives_failures_while_tuning), TEST(forks_and_exits_while_compiling),
    };
    return RUN_WALKS(tests);
}
