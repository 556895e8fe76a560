/* The only file of the runtime that knows a processor's or the system's particulars. */
#include "host.h"

#include "abi/executor.h"
#include "runtime/support/error.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_CACHE_MIB = 1 << 20, LINE_BYTES = 512, LAST_CACHE_INDEX = 3 };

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

/* Version 2 says "max" for no limit, and version 1 a huge number. */
static uint64_t memory_limit_in(const char *folder) {
    char limit[LINE_BYTES];
    bool is_set = read_setting(folder, "memory.max", limit) || read_setting(folder, "memory.limit_in_bytes", limit);
    return (is_set ? strtoull(limit, NULL, 10) : 0) ?: UINT64_MAX;
}

uint64_t cgroup_limit(CgroupResource resource, const char *root, const char *path) {
    uint64_t (*limit_in)(const char *folder) = resource == CGROUP_CORES ? core_limit_in : memory_limit_in;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s", root, path);
    uint64_t limit = limit_in(folder);
    for (char *slash; (slash = strrchr(folder + strlen(root), '/'));) {
        *slash = 0;
        limit = min(limit, limit_in(folder));
    }
    return limit;
}

static uint64_t own_cgroup_limit(CgroupResource resource) {
    static const char own[] = "/proc/self/cgroup";
    char path[LINE_BYTES];
    if (resource == CGROUP_CORES && (find_in_file(own, ":cpu,cpuacct:", path) || find_in_file(own, ":cpu:", path)))
        return cgroup_limit(resource, "/sys/fs/cgroup/cpu", path);
    if (resource == CGROUP_MEMORY && find_in_file(own, ":memory:", path))
        return cgroup_limit(resource, "/sys/fs/cgroup/memory", path);
    return find_in_file(own, "0::", path) ? cgroup_limit(resource, "/sys/fs/cgroup", path) : UINT64_MAX;
}

uint64_t host_memory_bytes(void) {
    return min((uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE), own_cgroup_limit(CGROUP_MEMORY));
}

static bool is_set_to_number(const char *variable, long lowest, long highest, long *number) {
    const char *asked = getenv(variable);
    if (!asked || !asked[0]) return false;
    char *end;
    *number = strtol(asked, &end, 10);
    if (!*end && *number >= lowest && *number <= highest) return true;
    warning("%s is \"%.40s\", which is not a number from %ld to %ld", variable, asked, lowest, highest);
    return false;
}

/* The calling thread's affinity mask. Returns its number of cores, or 0. */
static unsigned read_cores(CoreSet *cores) {
    return sched_getaffinity(0, sizeof *cores, cores->masks) ? 0 : (unsigned)CPU_COUNT_S(sizeof *cores, cores->masks);
}

unsigned host_thread_count(void) {
    long asked;
    if (is_set_to_number("NAM_THREADS", 1, MAX_THREADS, &asked)) return (unsigned)asked;
    CoreSet allowed;
    long cores = read_cores(&allowed);
    if (!cores) cores = sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)min(min(cores > 0 ? (uint64_t)cores : 1, own_cgroup_limit(CGROUP_CORES)), MAX_THREADS);
}

static bool write_cores(const CoreSet *cores) { return sched_setaffinity(0, sizeof *cores, cores->masks) == 0; }

bool host_bind_to_core(unsigned thread, unsigned threads, Binding *binding) {
    if (threads < 2 || read_cores(&binding->before) != threads) return false;
    size_t core = 0;
    while (!CPU_ISSET_S(core, sizeof(CoreSet), binding->before.masks) || thread--) core++;
    binding->own = (CoreSet){0};
    CPU_SET_S(core, sizeof(CoreSet), binding->own.masks);
    return write_cores(&binding->own);
}

void host_unbind(const Binding *binding) {
    CoreSet now;
    if (read_cores(&now) && CPU_EQUAL_S(sizeof now, now.masks, binding->own.masks)) write_cores(&binding->before);
}

/* In a list such as "0-7,64-71". */
static uint64_t count_listed(char *list) {
    uint64_t count = 0;
    do {
        uint64_t first = strtoull(list, &list, 10);
        count += (*list == '-' ? strtoull(list + 1, &list, 10) : first) - first + 1;
    } while (*list++ == ',');
    return max(count, 1);
}

/* Threads beyond those that share one cache are taken to have further caches of the same size. */
uint64_t cache_bytes_in(const char *folder, unsigned threads) {
    char level[PATH_MAX], size[LINE_BYTES], sharers[LINE_BYTES];
    for (int index = LAST_CACHE_INDEX; index >= 0; index--) {
        snprintf(level, sizeof level, "%s/index%d", folder, index);
        if (read_setting(level, "size", size) && read_setting(level, "shared_cpu_list", sharers))
            return saturating_mul(strtoull(size, NULL, 10), KIB * divide_up(threads, count_listed(sharers)));
    }
    return UINT64_MAX;
}

/* Not from sysconf, which in a virtual machine gives the cache of the whole socket. */
uint64_t host_cache_bytes(unsigned threads) {
    long asked;
    if (is_set_to_number("NAM_CACHE_MIB", 0, MAX_CACHE_MIB, &asked)) return (uint64_t)asked * MIB;
    return cache_bytes_in("/sys/devices/system/cpu/cpu0/cache", threads);
}

/* The margin is for the frame that does the checking, and for functions that do not recurse. */
uint64_t host_stack_floor(void) {
    static _Thread_local uint64_t floor;
    pthread_attr_t attributes;
    if (floor || pthread_getattr_np(pthread_self(), &attributes)) return floor ?: (uintptr_t)&attributes - MIB;
    void *lowest;
    size_t size;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    return floor = (uintptr_t)lowest + 2 * MIB;
}

void host_finish_streaming(void) {
#ifdef __x86_64__
    __builtin_ia32_sfence();
#endif
}

/* These are the features that src/compiler/cpu/executors.c asks for. Every processor with AVX2 and FMA has F16C. */
unsigned host_instruction_set(void) {
#ifdef __x86_64__
#define HAS __builtin_cpu_supports
    __builtin_cpu_init();
    if (HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("bmi2"))
        return HAS("avx512f") && HAS("avx512vl") && HAS("avx512bw") && HAS("avx512dq") && HAS("avx512cd")
                   ? NAM_EXECUTOR_AVX512
                   : NAM_EXECUTOR_VECTOR;
#elif defined(__aarch64__)
    return NAM_EXECUTOR_VECTOR;
#endif
    return NAM_EXECUTOR_BASELINE;
}

/* Skylake, Cascade Lake and Cooper Lake lower their clock. They are the ones with no VBMI. */
bool host_slows_for_avx512(void) {
#ifdef __x86_64__
    return host_instruction_set() == NAM_EXECUTOR_AVX512 && !HAS("avx512vbmi");
#else
    return false;
#endif
}

const char *executor_kind_name(unsigned kind) {
#ifdef __aarch64__
    if (kind == NAM_EXECUTOR_VECTOR) return "neon";
#endif
    static const char *const names[NAM_EXECUTOR_KINDS] = {"baseline", "scalar", "avx2", "avx512", "debug"};
    return names[kind];
}

const char *host_executors_flag(void) {
#ifdef __x86_64__
    unsigned best = getenv("NAM_CPU") ? NAM_EXECUTOR_BASELINE : host_instruction_set();
    if (best == NAM_EXECUTOR_VECTOR) return "--executors=scalar,avx2";
    if (best == NAM_EXECUTOR_AVX512 && !host_slows_for_avx512()) return "--executors=scalar,avx512";
#endif
    return NULL;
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
