/* What the runtime's device tests share. */
#ifndef NAM_TEST_RUNTIME_COMMON_H
#define NAM_TEST_RUNTIME_COMMON_H

#include "harness.h"

#include <stdlib.h>
#include <string.h>

/* How a discrete GPU's memory behaves, at its worst. */
#define STAGED_MEMORY "unified-memory,coherent-memory"

/* A device whose errors go to test_errors, with NAM_DISABLE set as given. NULL if it cannot be opened. */
static inline nam_device *open_lesser(const char *disable, nam_options options) {
    options.on_error = record_error;
    options.user = &test_errors;
    setenv("NAM_DISABLE", disable, true);
    nam_device *device = nam_open(&options);
    unsetenv("NAM_DISABLE");
    return device;
}

/* A group setup like open_test_device. */
static inline int open_staged_device(void **state) {
    *state = test_device = open_lesser(STAGED_MEMORY, (nam_options){0});
    return !test_device;
}

/* The one error since `before` has this code and line, these words, and help. */
static inline void check_error(unsigned before, int code, int line, const char *words) {
    if (test_errors.count != before + 1 || (int)test_errors.code != code || test_errors.line != line ||
        !strstr(test_errors.message, words) || !strstr(test_errors.message, "\n  help: ") ||
        (int)nam_last_error()->code != code)
        fail_msg("line %d: expected E%d \"%s\"; got %u errors, the last E%d at line %d: %s", line, code, words,
                 test_errors.count - before, test_errors.code, test_errors.line, test_errors.message);
}

/* The statement, which must be on one line, reports this error. */
#define assert_reports(code, words, ...)             \
    do {                                             \
        unsigned before_ = test_errors.count;        \
        __VA_ARGS__;                                 \
        check_error(before_, code, __LINE__, words); \
    } while (0)

/* The same for an expression, which must also return the code. */
#define assert_fails(code, words, ...) assert_reports(code, words, assert_int_equal(__VA_ARGS__, code))

/* The statement fails the flow `flow` that is opened for it. */
#define assert_refused(code, words, ...)                                                      \
    do {                                                                                      \
        nam_flow *flow = nam_flow_begin(test_device);                                         \
        assert_reports(code, words, __VA_ARGS__; assert_int_equal(nam_flow_end(flow), code)); \
    } while (0)

/* Runs the statement in a flow `flow` of its own, and gives the status. */
#define RUN_FLOW(device, ...)                    \
    __extension__({                              \
        nam_flow *flow = nam_flow_begin(device); \
        __VA_ARGS__;                             \
        nam_flow_end(flow);                      \
    })

static inline uint32_t element(nam_vec(uint32_t) v, size_t index) {
    uint32_t value = 0;
    assert_ok(nam_read(nam_sub(v.slice, index, index + 1), &value));
    return value;
}

#endif
