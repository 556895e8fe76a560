// flags: -fopenmp -fopenmp-targets=nam
// note: no device offers
#pragma omp requires unified_shared_memory // error: E0015

void clear(int *p) {
#pragma omp target
    *p = 0;
}
