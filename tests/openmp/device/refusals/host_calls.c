// flags: -fopenmp -fopenmp-targets=nam
// note: in the target region `measure:14`
// note: `has_setting` is called from here
// note: `omp_get_wtime` works only on the host
#include <omp.h>
#include <stdlib.h>

static int has_setting(void) {
    return getenv("SETTING") != NULL; // error: E0001
}

double measure(double *times) {
    double now = 0;
#pragma omp target map(now)
    now = omp_get_wtime(); // error: E0001
#pragma omp target teams distribute parallel for map(times[0 : 8])
    for (int i = 0; i < 8; i++) times[i] = has_setting();
    return now;
}
