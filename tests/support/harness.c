/* The device of a test program. A host test that never calls into this file needs no runtime. */
#include "harness.h"

#include <stdio.h>

nam_device *test_device;
error_log test_errors;

void record_error(const nam_error *error, void *user) {
    error_log *log = user;
    log->count++;
    log->code = error->code;
    log->line = error->line;
    snprintf(log->message, sizeof log->message, "%s", error->message);
}

int open_test_device(void **state) {
    nam_options options = {.on_error = record_error, .user = &test_errors};
    *state = test_device = nam_open(&options);
    if (!test_device) {
        print_error("no device: %s\n", nam_last_error()->message);
        return -1;
    }
    print_message("device: %s\n", nam_info(test_device)->name);
    return 0;
}

int close_test_device(void **state) {
    nam_close(test_device);
    *state = test_device = NULL;
    return 0;
}

void skip_if_loops_capped(size_t iterations) {
    size_t cap = nam_info(test_device)->max_loop_iterations;
    if (cap && iterations >= cap) skip();
}
