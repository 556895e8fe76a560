/* What the tests share: cmocka, a device whose errors are recorded, and seeded random numbers.
 *
 *     static void adds(void **state) { nam_flow *flow = nam_flow_begin(test_device); ... }
 *
 *     int main(void) {
 *         const struct CMUnitTest tests[] = {cmocka_unit_test(adds)};
 *         return RUN_DEVICE_TESTS(tests);
 *     } */
#ifndef NAM_TEST_HARNESS_H
#define NAM_TEST_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <nam.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Open during RUN_DEVICE_TESTS, and each test's `*state` too. */
extern nam_device *test_device;

/* What record_error has been given. Tests may reset it. */
typedef struct {
    unsigned count;
    nam_status code; /* this and the rest describe the last error */
    int line;
    char message[2048];
} error_log;

extern error_log test_errors;

/* An on_error that prints nothing, and takes an error_log as `user`. */
void record_error(const nam_error *error, void *user);

/* cmocka's group setup and teardown: the default device, with its errors going to test_errors. */
int open_test_device(void **state);
int close_test_device(void **state);

#define RUN_DEVICE_TESTS(tests) cmocka_run_group_tests(tests, open_test_device, close_test_device)

/* Fails with the error's message, which record_error has kept off the screen. */
#define assert_ok(...)                                                                            \
    do {                                                                                          \
        if ((__VA_ARGS__) != NAM_OK) fail_msg("%s: %s", #__VA_ARGS__, nam_last_error()->message); \
    } while (0)

/* Skips the test on a driver that would cut this many iterations short. It counts them over all loops of a subgroup. */
void skip_if_loops_capped(size_t iterations);

/* SplitMix64. Any seed will do: `rng r = {42};`. */
typedef struct {
    uint64_t state;
} rng;

static inline uint64_t rng_next(rng *r) {
    uint64_t bits = r->state += 0x9E3779B97F4A7C15u;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return bits ^ bits >> 31;
}

static inline uint64_t rng_below(rng *r, uint64_t bound) { return rng_next(r) % bound; }

/* From 0 up to but not including 1. */
static inline double rng_unit(rng *r) { return (double)(rng_next(r) >> 11) * 0x1p-53; }

#endif
