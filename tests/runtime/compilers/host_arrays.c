/* Host arrays that are evidently too short, and good ones that look odd, in the subset of C11 that is C++17 too. */
#include <nam.h>
#include <stdio.h>
#include <stdlib.h>

static int failures;

#define GIVES(code, ...) ((__VA_ARGS__) == (code) ? (void)0 : (void)(failures++, printf("line %d\n", __LINE__)))

static void ignore(const nam_error *error, void *user) { (void)error, (void)user; }

static nam_status made(nam_vec(int) v) { return v.ptr ? NAM_OK : nam_last_error()->code; }

/* gcc sees into the functions behind nam_vec_from and nam_vec_append only when it optimises. */
#if defined(__clang__) || defined(__OPTIMIZE__)
#define COPIES_ARE_SEEN true
#else
#define COPIES_ARE_SEEN false
#endif

#define IS_GOOD(host)                                        \
    GIVES(NAM_OK, nam_read(four, host));                     \
    GIVES(NAM_OK, nam_write(four, host));                    \
    GIVES(NAM_OK, made(nam_vec_from(device, int, host, 4))); \
    GIVES(NAM_OK, nam_vec_append(&growing, host, 4))

#define IS_SHORT(host)                                                                     \
    GIVES(NAM_ERROR_RANGE, nam_read(four, host));                                          \
    GIVES(NAM_ERROR_RANGE, nam_write(four, host));                                         \
    if (COPIES_ARE_SEEN) GIVES(NAM_ERROR_RANGE, made(nam_vec_from(device, int, host, 4))); \
    if (COPIES_ARE_SEEN) GIVES(NAM_ERROR_RANGE, nam_vec_append(&growing, host, 4))

static nam_device *device;
static nam_vec(int) four, growing;

static void refuses_short_arrays(void) {
    static int global[3];
    int three[3] = {7, 7, 7}, six[6] = {0}, one = 0;
    IS_SHORT(three);
    IS_SHORT(global);
    IS_SHORT(&six[3]);
    IS_SHORT(&one);
    GIVES(7, three[0]);
    GIVES(0, growing.len);
}

static __attribute__((noinline)) void takes_a_parameter(int host[1]) { IS_GOOD(host); }

static void takes_good_arrays(int is_true) {
    int exact[4], six[6], rows[2][2], three[3] = {0}, *moving = three;
    struct {
        int x, y, z, w;
    } members;
    struct tail {
        int count, items[1];
    } *grown = (struct tail *)malloc(sizeof *grown + 3 * sizeof(int));
    IS_GOOD(exact);
    IS_GOOD(six + 2);
    IS_GOOD(&rows[0][0]);
    IS_GOOD(&members.x);
    IS_GOOD(grown->items);
    IS_GOOD(is_true ? &exact[0] : &three[0]);
    if (is_true) moving = exact;
    IS_GOOD(moving);
    takes_a_parameter(exact);
    GIVES(NAM_OK, nam_read(nam_sub(four.slice, 0, 3), three));
    GIVES(NAM_OK, nam_read(nam_sub(four.slice, 0, 0), three + 3));
    free(grown);
}

int main(int argc, char **argv) {
    static nam_options options;
    options.on_error = ignore;
    device = nam_open(&options);
    four = nam_vec_new(device, int, 4);
    growing = nam_vec_new(device, int, 0);
    refuses_short_arrays();
    takes_good_arrays(argv[argc - 1] != NULL);
    nam_close(device);
    if (!failures) puts("all passed");
    return failures != 0;
}
