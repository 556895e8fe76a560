// flags: -fopenmp -fopenmp-targets=nam
void triple(long double *x) {
#pragma omp target map(x[0 : 1])
    *x *= 3; // error: E0004
}
