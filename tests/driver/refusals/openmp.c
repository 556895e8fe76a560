// flags: -fopenmp
#include <nam.h>
#include <omp.h>

NAM void asks(const nam_space *s, int *x) {
    *x = omp_get_thread_num(); // error: E0001
}

NAM void forks(const nam_space *s, int *x) {
#pragma omp parallel // error: E0001
    *x = 1;
}
