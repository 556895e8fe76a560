#include <nam.h> // flags: --no-source

NAM void extended(const nam_space *s, double *out) { *out = (double)(*out * 2.0L); } // error: E0004

NAM void assembly(const nam_space *s, int *out) {
    __asm__ volatile("nop"); // error: E0006
}

typedef __attribute__((address_space(257))) int far_int;
NAM void segmented(const nam_space *s, int *out) { *out = *(far_int *)8; } // error: E0004

static int counter, table[900];
int visible = 3;
extern int of_unknown_length[];

static void set(int *place, int value) { *place = value; } // error: E0007

NAM void counts(const nam_space *s, int *out) { *out = counter++; }       // error: E0007
NAM void writes_visible(const nam_space *s, int *out) { visible = *out; } // error: E0007
NAM void writes_in_helper(const nam_space *s, int *out) { set(table + s->x, *out); }
NAM void reads_unknown(const nam_space *s, int *out) { *out = of_unknown_length[s->x]; } // error: E0007
NAM void reads(const nam_space *s, int *out) { *out = visible + counter + table[s->x]; }

typedef struct {
    const char *name;
} label;
label labels[2];
NAM void keeps(const nam_space *s, const label **out) { *out = &labels[s->x % 2]; } // error: E0007

/* The variable that is the first of its name here is the second on the host. */
int *limit(void) {
#ifndef __NAM_DEVICE__
    {
        static int n;
        n++;
    }
#endif
    static int n = 10;
    return &n; // error: E0007
}
NAM void reads_namesake(const nam_space *s, int *out) { *out = *limit(); }
