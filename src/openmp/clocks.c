/* A program that times a region would otherwise see only how long recording took. namcc links with --wrap for each of
 * these functions, so that they first wait for the work that was put off. This file is an archive member of its own,
 * which a link without those flags leaves out. */
#include "device.h"

#include <sys/time.h>

#define WAITING_CLOCK(Result, name, parameters, arguments) \
    Result __real_##name parameters;                       \
    NAM_API Result __wrap_##name parameters;               \
    Result __wrap_##name parameters {                      \
        nam_omp_settle_();                                 \
        return __real_##name arguments;                    \
    }

// clang-format off
WAITING_CLOCK(int, clock_gettime, (clockid_t which, struct timespec *now), (which, now))
WAITING_CLOCK(int, gettimeofday, (struct timeval *now, void *zone), (now, zone))
WAITING_CLOCK(int, timespec_get, (struct timespec *now, int base), (now, base))
WAITING_CLOCK(clock_t, clock, (void), ())
WAITING_CLOCK(time_t, time, (time_t *now), (now))
// clang-format on

/* It is missing if the program has no MPI, or a static one that came earlier in the link. Any clock will do then. */
__attribute__((weak)) double __real_MPI_Wtime(void);
NAM_API double __wrap_MPI_Wtime(void);

double __wrap_MPI_Wtime(void) {
    nam_omp_settle_();
    return __real_MPI_Wtime ? __real_MPI_Wtime() : seconds_now();
}
