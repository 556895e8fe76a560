/* The number of threads follows the tightest quota of the cgroups that the process is in. */
#include "harness.h"
#include "runtime/cpu/host.h"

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
    assert_true(cgroup_core_limit(root, "/outer/inner") == UINT64_MAX);
    write_file("outer/cpu.max", "250000 100000\n");
    assert_int_equal(cgroup_core_limit(root, "/outer/inner"), 3);
    write_file("cpu.cfs_period_us", "50000\n");
    write_file("cpu.cfs_quota_us", "-1\n");
    assert_int_equal(cgroup_core_limit(root, "/outer/inner"), 3);
    write_file("cpu.cfs_quota_us", "100000\n");
    assert_int_equal(cgroup_core_limit(root, "/outer/inner"), 2);
    assert_int_equal(cgroup_core_limit(root, "/not/mounted/here"), 2);

    const char *made[] = {"outer/inner/cpu.max", "outer/inner", "outer/cpu.max", "outer", "cpu.cfs_period_us",
                          "cpu.cfs_quota_us",    root};
    for (size_t i = 0; i < COUNT_OF(made); i++) assert_int_equal(remove(made[i]), 0);
}

static void nam_threads_overrides_it(void **state) {
    unsetenv("NAM_THREADS");
    unsigned usual = host_thread_count();
    setenv("NAM_THREADS", "37", true);
    assert_int_equal(host_thread_count(), 37);
    setenv("NAM_THREADS", "0", true);
    assert_int_equal(host_thread_count(), usual);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_tightest_quota_counts),
                                       cmocka_unit_test(nam_threads_overrides_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
