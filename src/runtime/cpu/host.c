/* The only file of the runtime that knows a processor's or the system's particulars. */
#include "host.h"

#include "abi/executor.h"
#include "runtime/support/error.h"

#include <float.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_THREADS = 4096, LINE_BYTES = 512 };

/* Copies the rest of the first line that holds `key`. */
static bool find_in_file(const char *path, const char *key, char rest[LINE_BYTES]) {
    FILE *file = fopen(path, "re");
    if (!file) return false;
    char line[LINE_BYTES];
    const char *found = NULL;
    while (!found && fgets(line, sizeof line, file)) found = strstr(line, key);
    fclose(file);
    if (!found) return false;
    found += strlen(key);
    snprintf(rest, LINE_BYTES, "%.*s", (int)strcspn(found, "\n"), found);
    return true;
}

static bool read_setting(const char *folder, const char *name, char value[LINE_BYTES]) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX && find_in_file(path, "", value);
}

/* Version 2 has quota and period in one file, and version 1 in two. */
static uint64_t core_limit_in(const char *folder) {
    char first[LINE_BYTES], second[LINE_BYTES], *rest;
    if (!read_setting(folder, "cpu.max", first) && !read_setting(folder, "cpu.cfs_quota_us", first)) return UINT64_MAX;
    long long quota = strtoll(first, &rest, 10);
    long long period = strtoll(read_setting(folder, "cpu.cfs_period_us", second) ? second : rest, NULL, 10);
    return quota > 0 && period > 0 ? divide_up((uint64_t)quota, (uint64_t)period) : UINT64_MAX;
}

uint64_t cgroup_core_limit(const char *root, const char *path) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s", root, path);
    uint64_t limit = core_limit_in(folder);
    for (char *slash; (slash = strrchr(folder + strlen(root), '/'));) {
        *slash = 0;
        limit = least(limit, core_limit_in(folder));
    }
    return limit;
}

static uint64_t quota_in_cores(void) {
    static const char own[] = "/proc/self/cgroup";
    char path[LINE_BYTES];
    if (find_in_file(own, ":cpu,cpuacct:", path) || find_in_file(own, ":cpu:", path))
        return cgroup_core_limit("/sys/fs/cgroup/cpu", path);
    return find_in_file(own, "0::", path) ? cgroup_core_limit("/sys/fs/cgroup", path) : UINT64_MAX;
}

unsigned host_thread_count(void) {
    const char *asked = getenv("NAM_THREADS");
    if (asked && asked[0]) {
        char *end;
        long count = strtol(asked, &end, 10);
        if (!*end && count >= 1 && count <= MAX_THREADS) return (unsigned)count;
        warning("NAM_THREADS is \"%.40s\", which is not a number from 1 to %d", asked, MAX_THREADS);
    }
    cpu_set_t masks[MAX_THREADS / CPU_SETSIZE];
    long cores =
        sched_getaffinity(0, sizeof masks, masks) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT_S(sizeof masks, masks);
    return (unsigned)least(least(cores > 0 ? (uint64_t)cores : 1, quota_in_cores()), MAX_THREADS);
}

/* These are the features that src/compiler/cpu/targets.c asks for. Every processor with AVX2 and FMA has F16C. */
unsigned host_instruction_set(void) {
#ifdef __x86_64__
#define HAS __builtin_cpu_supports
    __builtin_cpu_init();
    if (HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("bmi2"))
        return HAS("avx512f") && HAS("avx512vl") && HAS("avx512bw") && HAS("avx512dq") && HAS("avx512cd")
                   ? NAM_EXECUTOR_AVX512
                   : NAM_EXECUTOR_AVX2;
#endif
    return NAM_EXECUTOR_BASELINE;
}

const char *executor_kind_name(unsigned kind) {
    static const char *const names[NAM_EXECUTOR_KINDS] = {"baseline", "avx2", "avx512", "debug"};
    return names[kind];
}

static bool is_traced(void) {
    char tracer[LINE_BYTES];
    return find_in_file("/proc/self/status", "TracerPid:", tracer) && strtol(tracer, NULL, 10) != 0;
}

unsigned host_executor_kind(void) {
    const char *asked = getenv("NAM_CPU");
    unsigned best = host_instruction_set();
    if (!asked || !asked[0]) return is_traced() ? NAM_EXECUTOR_DEBUG : best;
    for (unsigned kind = 0; kind < NAM_EXECUTOR_KINDS; kind++)
        if (!strcmp(asked, executor_kind_name(kind)) && (kind <= best || kind == NAM_EXECUTOR_DEBUG)) return kind;
    warning("NAM_CPU is \"%.40s\", but this processor runs only \"debug\", and \"baseline\" up to \"%s\"", asked,
            executor_kind_name(best));
    return best;
}

void host_processor_name(char *name, size_t size) {
    char model[LINE_BYTES];
    bool is_known = find_in_file("/proc/cpuinfo", "model name", model);
    snprintf(name, size, "%s", is_known ? model + strspn(model, "\t :") : "cpu");
}

bool has_default_arithmetic(void) {
    volatile float one = 1, subnormal = FLT_MIN / 2;
    return one + FLT_EPSILON / 4 == 1 && one - FLT_EPSILON / 8 == 1 && subnormal + FLT_MIN > FLT_MIN;
}
