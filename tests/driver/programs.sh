#!/usr/bin/env bash
# Programs and libraries that namcc links, and runs of them.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/cases.sh"

main_running() { printf '#include "%s/launch.h"\nint main(void) { return print_result(%s, 21); }\n' "$here" "$1"; }

test_a_program_is_small_and_stands_alone() {
    main_running twice | nam_source hello.c
    quietly "$namcc" hello.c
    prints 42 ./a.out
    readelf -d a.out >needed
    if grep -iE 'NEEDED.*(llvm|clang|vulkan|libnam)' needed; then fail "it needs too much"; fi
    strip a.out
    (($(stat -c %s a.out) < 1000000))
}

test_a_moved_installation_works() {
    mkdir -p "new home"/{bin,lib} links
    cp "$namcc" "new home/bin"
    cp -RL "$root/include" "new home"
    cp "$root/lib/libnam.a" "new home/lib"
    cp -R "$root/lib/nam" "new home/lib"
    ln -s "../new home/bin/namcc" links/cc
    main_running twice | nam_source a.c
    PATH=$PWD/links:$PATH cc -v a.c -lnam 2>log
    has log "new home/lib/libnam.a"
    lacks log "$root/include"
    prints 42 ./a.out
}

test_helpers_in_other_sources() {
    echo 'int add(int a, int b); int triple(int x) { return add(x, add(x, x)); }' >triple.c
    echo 'int add(int a, int b) { return a + b; }' >add.c
    nam_source a.c <<<"int triple(int);
NAM void tripled(const nam_space *s, int *x) { *x = triple(*x); }
$(main_running tripled)"
    quietly "$namcc" -c add.c
    quietly "$namcc" a.c triple.c add.o --with=add.c --with ./triple.c
    prints 63 ./a.out
    refused "$namcc" --emit=spirv a.c
    has log "error[E0001]"
}

test_globals_in_other_sources() {
    echo 'static int scale = 1, table[999]; int offset; const int primes[3] = {2, 3, 5};
void set_up(void) { scale = 2, table[21] = 100, offset = 7; }
int convert(int x) { return x * scale + table[x] + offset; }' >helper.c
    nam_source a.c <<<"int convert(int); void set_up(void); static int scale = 5;
__attribute__((constructor)) static void start(void) { set_up(), scale = 1000; }
NAM void converted(const nam_space *s, int *x) { *x = convert(*x) + scale; }
$(main_running converted)"
    quietly "$namcc" -O2 a.c helper.c
    prints 1149 ./a.out
    quietly "$namcc" -c --with=helper.c a.c
    quietly "$namcc" -c --with=helper.c helper.c
    quietly "$namcc" a.o helper.o
    prints 1149 ./a.out
    "$clang" -c helper.c
    quietly "$namcc" a.o helper.o
    refused ./a.out
    has log "compile that source with namcc"
    nam_source b.c <<<"extern int offset; extern const int primes[3]; void set_up(void);
__attribute__((constructor)) static void start(void) { set_up(); }
NAM void looked_up(const nam_space *s, int *x) { *x = primes[*x % 19] + offset; }
$(main_running looked_up)"
    quietly "$namcc" b.c helper.o
    prints 12 ./a.out
}

test_private_globals() {
    nam_source a.c <<<"int total = 100;
NAM void count(const nam_space *s, int *x) { total += *x; *x = total; }
$(main_running count)"
    refused "$namcc" a.c
    has log "error[E0007]"
    quietly "$namcc" --private-globals a.c
    prints 121 ./a.out
}

# The two static nams have one name, and one line, in two files.
test_link_time_optimisation_and_sections() {
    echo '#include <nam.h>
NAM static void same(const nam_space *s, int *x) { *x += 1; }
void (*const other)(const nam_space *, int *) = same;' >b.c
    echo "#include \"$here/launch.h\"
NAM static void same(const nam_space *s, int *x) { *x += 2; }
extern void (*const other)(const nam_space *, int *);
int main(void) { return print_result(other, 10) || print_result(same, 20); }" >a.c
    quietly "$namcc" -O2 -flto -no-pie -ffunction-sections -fdata-sections -Wl,--gc-sections a.c b.c
    prints 22 ./a.out
    grep -qx 11 log
}

test_shared_libraries() {
    nam_source plugin.c
    quietly "$namcc" -shared -fPIC plugin.c -o plugin.so
    cat >host.c <<EOF
#include "$here/launch.h"
#include <dlfcn.h>
int main(void) {
    for (int round = 1; round <= 2; round++) {
        void *plugin = dlopen("./plugin.so", RTLD_NOW);
        if (!plugin || print_result(dlsym(plugin, "twice"), round) || dlclose(plugin)) return 1;
    }
}
EOF
    quietly "$namcc" -shared-libnam host.c -o host
    prints 4 ./host
    echo 'int plain;' >plain.c
    quietly "$namcc" -shared plain.c -o plain.so
    readelf -d plain.so | grep NEEDED >needed
    lacks needed libnam
}

test_only_libraries_that_use_nam_get_a_run_path() {
    echo 'const char *name(void) { return "nam_register_"; }' >plain.c
    printf '#include <nam.h>\nvoid *device(void) { return nam_open(NULL); }\n#warning once\n' >opens.c
    nam_source nams.c
    quietly "$namcc" -fPIC -c plain.c nams.c
    ar rc libnams.a nams.o
    local words inputs
    for words in plain.c plain.o 'plain.o libnams.a'; do
        read -ra inputs <<<"$words"
        quietly "$namcc" -shared -fPIC "${inputs[@]}" -o ours.so
        "$clang" -shared -fPIC "${inputs[@]}" -o theirs.so
        cmp <(readelf -d ours.so | grep -E 'NEEDED|PATH') <(readelf -d theirs.so | grep -E 'NEEDED|PATH')
    done
    for words in nams.c nams.o '-u twice -L. -lnams' opens.c; do
        read -ra inputs <<<"$words"
        "$namcc" -shared -fPIC "${inputs[@]}" -Wl,-rpath,/users/own -o ours.so 2>log
        readelf -d ours.so >dynamic
        has dynamic libnam.so
        has dynamic "[/users/own:$(realpath "$root")/lib]"
    done
    has_once log "warning: once"
    quietly "$namcc" -shared nams.o -o /dev/null
}

test_a_static_program_runs_on_the_cpu() {
    main_running twice | nam_source a.c
    echo 'int main(void) { return 0; }' >plain.c
    local flag
    for flag in -static -static-pie; do
        "$namcc" $flag -s -Wl,--gc-sections,--fatal-warnings a.c 2>log
        has log "a.out is static and cannot load a GPU driver, so its nams run on the cpu device"
        (($(wc -l <log) == 1))
        prints 42 env -u NAM_DEVICE ./a.out
        quietly "$namcc" $flag plain.c
    done
}

# A program that is not position-independent knows the nam by another address than its library does.
test_a_linked_librarys_nam_with_and_without_pie() {
    nam_source twice.c
    quietly "$namcc" -shared -fPIC twice.c -o libtwice.so
    { echo '#include <nam.h>' && echo 'void twice(const nam_space *, int *);' && main_running twice; } >a.c
    quietly "$namcc" -shared-libnam -fpie -pie a.c ./libtwice.so
    prints 42 ./a.out
    quietly "$namcc" -shared-libnam -fno-pie -no-pie a.c ./libtwice.so
    prints 42 ./a.out
}

test_a_program_may_exit_with_work_in_flight() {
    nam_source a.c <<<'int main(void) {
    nam_device *device = nam_open(NULL);
    nam_vec(int) v = nam_vec_new(device, int, 1 << 20);
    nam_flow *flow = nam_flow_begin(device);
    for (int i = 0; i < 100; i++) nam_run(flow, twice, nam_gpu_x(v.len), v.cells);
    return nam_flow_end(flow);
}'
    quietly "$namcc" a.c
    MESA_SHADER_CACHE_DISABLE=true ./a.out >log 2>&1
    NAM_DEVICE=cpu ./a.out >log 2>&1
}

test_an_array_parameter_passes_the_sanitizer_in_strict_c() {
    cat >a.c <<'END'
#include <nam.h>
NAM void last(const nam_space *s, int n, const int m[(__typeof__(n))2 * n], int *out) { *out = m[2 * n - 1]; }
int main(void) {
    nam_device *gpu = nam_open(NULL);
    int got, values[] = {3, 5};
    nam_vec(int) m = nam_vec_from(gpu, int, values, 2), out = nam_vec_new(gpu, int, 1);
    nam_flow *flow = nam_flow_begin(gpu);
    nam_run(flow, last, nam_gpu_x(1), 1, m.ptr, out.cells);
    return nam_flow_end(flow) || nam_read(out, &got) || got != 5;
}
END
    quietly "$namcc" -std=c11 -fsanitize=undefined -fsanitize-trap=all a.c
    NAM_DEVICE=cpu ./a.out
}

test_constructors_can_launch_under_the_sanitizer() {
    nam_source a.c <<<"#include \"$here/launch.h\"
static int table[2] = {3, 5}; /* nothing writes it, which the sanitizer's checks must not obscure */
NAM void look_up(const nam_space *s, int *x) { *x = table[*x]; }
__attribute__((constructor(101))) static void early(void) { print_result(look_up, 1); }
int main(void) {}"
    quietly "$namcc" -fsanitize=undefined -fsanitize-trap=all a.c
    prints 5 ./a.out
}

test_host_arithmetic_is_the_devices() {
    cat >a.c <<'EOF'
#include <math.h>
#include <stdio.h>
volatile float near_one = 1 + 0x1p-13f, square = 1 + 0x1p-12f;
volatile _Float16 big = 2048, one = 1;
volatile double wide = 2049.001;
int main(void) { printf("%g %g %g %g\n", near_one * near_one - square, (double)(big + one + one), (double)(_Float16)wide, cbrt(big / 256)); }
EOF
    quietly "$namcc" -O2 -march=native a.c
    prints "0 2048 2050 2" ./a.out
    quietly "$namcc" a.c # with no instructions for _Float16
    prints "0 2048 2050 2" ./a.out
}

run_cases
