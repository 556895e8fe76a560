/* The other file of callbacks.c. */
typedef int unary(int);

unary *cube_from_elsewhere(void);
void set_offset(int value);
int add_offset(int x);

static int offset;

static int cube(int x) { return x * x * x; }

unary *cube_from_elsewhere(void) { return cube; }
void set_offset(int value) { offset = value; }
int add_offset(int x) { return x + offset; }
