/* What the cpu device learns of its machine: how many threads it may have, on which cores, and with how much cache and
 * memory. */
#include "runtime/cpu/host.h"
#include "harness.h"
#include "runtime/cpu/backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void the_tightest_quota_counts(void **state) {
    char root[] = "/tmp/nam-cgroup-XXXXXX";
    assert_true(mkdtemp(root) && !chdir(root) && !mkdir("outer", 0700) && !mkdir("outer/inner", 0700));
    write_file("outer/inner/cpu.max", "max 100000\n");
    assert_true(cgroup_limit(CGROUP_CORES, root, "/outer/inner") == UINT64_MAX);
    write_file("outer/cpu.max", "250000 100000\n");
    assert_int_equal(cgroup_limit(CGROUP_CORES, root, "/outer/inner"), 3);
    write_file("cpu.cfs_period_us", "50000\n");
    write_file("cpu.cfs_quota_us", "-1\n");
    assert_int_equal(cgroup_limit(CGROUP_CORES, root, "/outer/inner"), 3);
    write_file("cpu.cfs_quota_us", "100000\n");
    assert_int_equal(cgroup_limit(CGROUP_CORES, root, "/outer/inner"), 2);
    assert_int_equal(cgroup_limit(CGROUP_CORES, root, "/not/mounted/here"), 2);

    const char *made[] = {"outer/inner/cpu.max", "outer/inner", "outer/cpu.max", "outer", "cpu.cfs_period_us",
                          "cpu.cfs_quota_us",    root};
    for (size_t i = 0; i < COUNT_OF(made); i++) assert_int_equal(remove(made[i]), 0);
}

static void the_tightest_memory_limit_counts(void **state) {
    char root[] = "/tmp/nam-cgroup-XXXXXX";
    assert_true(mkdtemp(root) && !chdir(root) && !mkdir("inner", 0700));
    write_file("inner/memory.max", "max\n");
    assert_true(cgroup_limit(CGROUP_MEMORY, root, "/inner") == UINT64_MAX);
    write_file("inner/memory.max", "8589934592\n");
    write_file("memory.limit_in_bytes", "9223372036854771712\n");
    assert_int_equal(cgroup_limit(CGROUP_MEMORY, root, "/inner"), 8 * GIB);
    write_file("memory.limit_in_bytes", "1048576\n");
    assert_int_equal(cgroup_limit(CGROUP_MEMORY, root, "/inner"), MIB);
    assert_true(cgroup_limit(CGROUP_CORES, root, "/inner") == UINT64_MAX);

    const char *made[] = {"inner/memory.max", "inner", "memory.limit_in_bytes", root};
    for (size_t i = 0; i < COUNT_OF(made); i++) assert_int_equal(remove(made[i]), 0);
}

static void the_device_keeps_within_that_memory(void **state) {
    Adapter adapter;
    size_t count = 0;
    assert_int_equal(cpu_backend.list(&adapter, &count), NAM_OK);
    assert_int_equal(adapter.info.memory_bytes, host_memory_bytes());
    adapter.info.memory_bytes = 3 * MIB;
    void *cpu;
    Memory first, second;
    assert_int_equal(cpu_backend.open(&adapter, &cpu), NAM_OK);
    assert_int_equal(cpu_backend.allocate(cpu, MEMORY_DEVICE, 2 * MIB, &first), NAM_OK);
    assert_int_equal(cpu_backend.allocate(cpu, MEMORY_DEVICE, 2 * MIB, &second), NAM_ERROR_OUT_OF_MEMORY);
    cpu_backend.release(cpu, &first);
    assert_int_equal(cpu_backend.allocate(cpu, MEMORY_DEVICE, 3 * MIB, &second), NAM_OK);
    cpu_backend.release(cpu, &second);
    cpu_backend.stop(cpu);
    cpu_backend.close(cpu);
}

static void nam_threads_overrides_it(void **state) {
    unsetenv("NAM_THREADS");
    unsigned usual = host_thread_count();
    setenv("NAM_THREADS", "37", true);
    assert_int_equal(host_thread_count(), 37);
    setenv("NAM_THREADS", "0", true);
    assert_int_equal(host_thread_count(), usual);
}

static void the_last_cache_counts_once_for_its_sharers(void **state) {
    char root[] = "/tmp/nam-cache-XXXXXX";
    assert_true(mkdtemp(root) && !chdir(root) && !mkdir("index1", 0700) && !mkdir("index2", 0700));
    assert_true(cache_bytes_in(root, 4) == UINT64_MAX);
    write_file("index1/size", "32K\n");
    write_file("index1/shared_cpu_list", "0\n");
    assert_int_equal(cache_bytes_in(root, 4), 128 << 10);
    write_file("index2/size", "16384K\n");
    write_file("index2/shared_cpu_list", "0-2,64-65,70\n");
    assert_int_equal(cache_bytes_in(root, 6), 16 << 20);
    assert_int_equal(cache_bytes_in(root, 7), 32 << 20);
    setenv("NAM_CACHE_MIB", "3", true);
    assert_int_equal(host_cache_bytes(7), 3 << 20);

    const char *made[] = {
        "index1/size", "index1/shared_cpu_list", "index1", "index2/size", "index2/shared_cpu_list", "index2", root};
    for (size_t i = 0; i < COUNT_OF(made); i++) assert_int_equal(remove(made[i]), 0);
}

static void each_thread_has_a_core_to_sleep_on(void **state) {
    cpu_set_t all, now, seen = {0};
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    unsigned cores = (unsigned)CPU_COUNT(&all);
    Binding binding;
    assert_false(host_bind_to_core(0, cores + 1, &binding));
    if (cores == 1) skip();
    for (unsigned thread = 0; thread < cores; thread++) {
        assert_true(host_bind_to_core(thread, cores, &binding));
        assert_true(!sched_getaffinity(0, sizeof now, &now) && CPU_COUNT(&now) == 1);
        CPU_OR(&seen, &seen, &now);
        host_unbind(&binding);
        assert_true(!sched_getaffinity(0, sizeof now, &now) && CPU_EQUAL(&now, &all));
    }
    assert_true(CPU_EQUAL(&seen, &all));

    /* As taskset would, while the thread sleeps. */
    Binding other = binding;
    assert_true(host_bind_to_core(0, cores, &binding) && !sched_setaffinity(0, sizeof(CoreSet), other.own.masks));
    host_unbind(&binding);
    assert_true(!sched_getaffinity(0, sizeof now, &now) && CPU_EQUAL(&now, other.own.masks));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_tightest_quota_counts),
                                       cmocka_unit_test(the_tightest_memory_limit_counts),
                                       cmocka_unit_test(the_device_keeps_within_that_memory),
                                       cmocka_unit_test(nam_threads_overrides_it),
                                       cmocka_unit_test(the_last_cache_counts_once_for_its_sharers),
                                       cmocka_unit_test(each_thread_has_a_core_to_sleep_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
