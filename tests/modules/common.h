/* What the tests of modules share: a folder of their own, and launches of one flow each. */
#ifndef NAM_TEST_MODULES_COMMON_H
#define NAM_TEST_MODULES_COMMON_H

#include "harness.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CELLS = 8 };

static char scratch[] = "/tmp/nam-modules-XXXXXX";

static inline int enter_scratch(void **state) { return !mkdtemp(scratch) || chdir(scratch) || open_test_device(state); }

static inline int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    return remove(path);
}

static inline int leave_scratch(void **state) {
    return close_test_device(state) || nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* In place, as `cp` and many editors do. */
static inline void save(const char *path, const void *bytes, size_t count) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, count, file), count);
    assert_int_equal(fclose(file), 0);
}

static inline size_t count_entries(const char *folder) {
    DIR *listing = opendir(folder);
    size_t count = 0;
    while (listing && readdir(listing)) count++;
    if (listing) closedir(listing);
    return count ? count - 2 : 0;
}

static inline nam_vec(uint32_t) counting(nam_device *device) {
    return nam_vec_from(device, uint32_t, (uint32_t[]){0, 1, 2, 3, 4, 5, 6, 7}, CELLS);
}

static inline uint32_t element(nam_vec(uint32_t) v, size_t index) {
    uint32_t value = 0;
    assert_ok(nam_read(nam_sub(v.slice, index, index + 1), &value));
    return value;
}

#define ARGUMENTS(...) (const void *[]){__VA_ARGS__}, COUNT_OF(((const void *[]){__VA_ARGS__}))

#define LAUNCH(how, kernel, space, ...)                                        \
    __extension__({                                                            \
        nam_flow *own = nam_flow_begin(test_device);                           \
        nam_status recorded = how(own, kernel, space, ARGUMENTS(__VA_ARGS__)); \
        assert_int_equal(nam_flow_end(own), recorded);                         \
        recorded;                                                              \
    })

#define assert_error(expected, words)                                                                                \
    do {                                                                                                             \
        assert_int_equal(nam_last_error()->code, expected);                                                          \
        if (!strstr(nam_last_error()->message, words)) fail_msg("no `%s` in: %s", words, nam_last_error()->message); \
    } while (0)

#define assert_fails(code, words, ...)       \
    do {                                     \
        assert_int_equal(__VA_ARGS__, code); \
        assert_error(code, words);           \
    } while (0)

#define assert_loaded(module)                                     \
    do {                                                          \
        if (!(module)) fail_msg("%s", nam_last_error()->message); \
    } while (0)

static inline void assert_exits_cleanly(pid_t child) {
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

#endif
