/* What variables.c uses of another object. */
#pragma once

#pragma omp declare target
extern int scale;
int next_ticket(void);
void fill_together(int *out, int count);
#pragma omp end declare target

void set_offset(int offset);
int ticket_from_own_region(void);
