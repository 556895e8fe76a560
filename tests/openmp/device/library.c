#include "library.h"

#pragma omp declare target
int scale = 1;
static int own;

int next_ticket(void) {
    static int issued;
    return ++issued;
}

void fill_together(int *out, int count) {
#pragma omp for
    for (int i = 0; i < count; i++) out[i] = scale * i + own;
}
#pragma omp end declare target

void set_offset(int offset) {
    own = offset;
#pragma omp target enter data map(always, to : own)
}

int ticket_from_own_region(void) {
    int ticket;
#pragma omp target map(from : ticket)
    ticket = next_ticket();
    return ticket;
}
