// flags: -fopenmp -fopenmp-targets=nam
// note: in the target region `wait_for_event:7`
#include <omp.h>

int wait_for_event(void) {
    int value = 0, seen = 0;
#pragma omp target map(value, seen)
    {
        omp_event_handle_t event;
#pragma omp task detach(event) depend(out : value) // error: E0015
        {}
#pragma omp task depend(in : value) shared(value, seen)
        seen = value;
        value = 1;
        omp_fulfill_event(event);
    }
    return seen;
}
