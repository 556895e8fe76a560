// flags: -fopenmp -fopenmp-targets=nam
// note: in the target region `last_of:8`
#define PRAGMA(text) _Pragma(#text)
#define OFFLOAD(clauses) PRAGMA(omp target parallel for clauses)

int last_of(int count) {
    int last = -1, mapped = -1, next = 0;
    OFFLOAD(lastprivate(last)) // error: E0015
    for (int i = 0; i < count; i++) last = i;
    OFFLOAD(linear(val(next) : 2)) // error: E0015
    for (int i = 0; i < count; i++) next += 2;
    OFFLOAD(lastprivate(mapped) map(tofrom : mapped))
    for (int i = 0; i < count; i++) mapped = i;
    return last + mapped + next;
}
