#include <nam.h>

NAM void extended(const nam_space *s, double *out) { *out = (double)(*out * 2.0L); } // error: E0004

NAM void assembly(const nam_space *s, int *out) {
    __asm__ volatile("nop"); // error: E0006
}

typedef __attribute__((address_space(257))) int far_int;
NAM void segmented(const nam_space *s, int *out) { *out = *(far_int *)8; } // error: E0004

static int counter, set_by_host, set_through_pointer[2], set_out_of_sight, untouched[2] = {1, 2};
static int *const alias = set_through_pointer;
int visible = 3;

NAM void counts(const nam_space *s, int *out) { *out = counter++; }                     // error: E0007
NAM void reads(const nam_space *s, int *out) { *out = set_by_host; }                    // error: E0007
NAM void reads_aliased(const nam_space *s, int *out) { *out = set_through_pointer[1]; } // error: E0007
NAM void reads_hidden(const nam_space *s, int *out) { *out = set_out_of_sight; }        // error: E0007
NAM void reads_visible(const nam_space *s, int *out) { *out = visible; }                // error: E0007
NAM void reads_untouched(const nam_space *s, int *out) { *out = untouched[s->x & 1]; }

static void set(int *place, int value) { *place = value; }

void configure(nam_vec(int) v) {
    set_by_host = 1;
    set(alias + 1, 2);
    nam_write(v, untouched);
#ifndef __NAM_DEVICE__
    set_out_of_sight = 3;
#endif
}
