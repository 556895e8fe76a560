// flags: -fopenmp -fopenmp-targets=nam
// note: in the target region `last_of:5`
int last_of(int count) {
    int last = -1, mapped = -1;
#pragma omp target teams distribute parallel for lastprivate(last) // error: E0015
    for (int i = 0; i < count; i++) last = i;
#pragma omp target teams distribute parallel for lastprivate(mapped) map(tofrom : mapped)
    for (int i = 0; i < count; i++) mapped = i;
    return last + mapped;
}
