#!/usr/bin/env bash
# Nams that reach into other objects and static archives.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/cases.sh"

# Links, and prints how many nams had code generated for them.
count_compiled() { NAMCC_TIME=1 "$namcc" "$@" 2>&1 | grep -c ' find_effects$' || true; }

write_chain() {
    echo 'int add(int, int); extern const int primes[]; int triple(int x) { return add(x, x * primes[0]); }' >triple.c
    echo 'const int primes[] = {2, 3}; int add(int a, int b) { return a + b; }' >add.c
    program 'triple(*x)' <<<'int triple(int);'
}

test_objects_and_archives_of_each_kind() {
    write_chain
    "$namcc" -O2 -c main.c triple.c
    "$namcc" -O2 -c add.c -o "a long (and odd) name.o"
    mkdir lib
    ar rcs lib/libplain.a triple.o a\ long*
    ar rcsT lib/libthin.a triple.o a\ long*
    echo 'GROUP(libplain.a)' >lib/libscript.a
    "$namcc" -r triple.o a\ long* -o merged.o
    rm ./*.c
    gives 63 main.o triple.o a\ long*
    gives 63 main.o merged.o
    echo 'main.o merged.o' >objects
    gives 63 -Wl,@objects
    gives 63 main.o -Llib -lscript
    local linker
    for linker in bfd gold lld; do
        command -v ld.$linker >/dev/null || continue
        gives 63 -fuse-ld=$linker main.o -Llib -lplain
        gives 63 -fuse-ld=$linker main.o lib/libthin.a -Wl,--gc-sections
    done
    readelf -S a.out >sections
    lacks sections .nam.source
}

test_a_nam_in_an_archive_a_shared_library_or_assembly() {
    write_chain
    "$namcc" -fPIC -c triple.c add.c
    "$namcc" -fPIC -S main.c
    "$clang" -c main.s
    ar rcs liball.a main.o triple.o add.o
    gives 63 -L. -lall
    quietly "$namcc" -shared main.o triple.o add.o -o liball.so
    gives 63 -shared-libnam ./liball.so
}

test_sources_beside_objects() {
    write_chain
    "$namcc" -c add.c
    gives 63 -MD main.c triple.c add.o -o a.out
    has a.d "a.out: "
    "$namcc" -c main.c
    gives 63 main.o -x c triple.c add.c
}

test_each_object_keeps_its_own_flags() {
    echo 'int shared; int narrow(int x) { return (char)(x * 10) + (int)sizeof(L"") + shared; }' >narrow.c
    program 'narrow(*x) + (int)sizeof(L"")' <<<'int narrow(int), shared;'
    "$namcc" -fcommon -funsigned-char -fshort-wchar -x c -c - -o narrow.o <narrow.c
    gives 216 -fcommon main.c narrow.o
}

test_link_time_optimisation() {
    write_chain
    echo 'static int scale = 1; void set(void) { scale = 2; } int scaled(int x) { return x * scale; }' >scale.c
    program 'scaled(triple(*x))' <<<'int triple(int), scaled(int); void set(void);
__attribute__((constructor)) static void start(void) { set(); }'
    local kind
    for kind in -flto -flto=thin; do
        "$namcc" -O2 $kind -c main.c
        "$namcc" -O2 $kind -c triple.c add.c scale.c
        rm -f libhelp.a
        "$(dirname "$clang")/llvm-ar" rcs libhelp.a triple.o add.o scale.o
        gives 126 -O2 $kind main.o libhelp.a
    done
}

test_the_source_is_the_one_that_was_compiled() {
    mkdir -p project/{src,include,build}
    cd project
    printf '#pragma once\nenum { GAIN = 2 };\n' >include/gain.h
    echo '#define BIAS 100' >src/device.h
    printf '#include <gain.h>\n#include "../include/gain.h"\n#ifdef __NAM_DEVICE__\n#include "device.h"\n#endif
#ifndef BIAS\n#define BIAS 100\n#endif\nint NAME(int x) { return x * GAIN + BIAS + OFFSET; }\n' >src/helper.c
    cd build
    "$namcc" -MMD -I"$PWD/../include" -DNAME=one -DOFFSET=1 -c ../src/helper.c -o ../../one.o
    has ../../one.d device.h
    "$namcc" -ffile-prefix-map="${PWD%/*}"=. -I../include -DNAME=two -DOFFSET=2 -c "${PWD%/*}/src/helper.c" -o ../../two.o
    cd ../..
    rm -r project
    echo '#error not this one' >gain.h
    program 'one(*x) + two(*x)' <<<'int one(int), two(int);'
    gives 287 main.c one.o two.o
}

# With -O2, clang shrinks `is_on` to one bit, and takes `pair` apart.
test_statics_of_other_objects() {
    echo 'static int is_on, table[999]; static struct { int a, b; } pair; static const int *chosen = &pair.b;
void set(int n) { is_on = 5, pair.a = n, pair.b = n + 1, table[21] = 1000; }
int get(int x) { static int calls = 7; return is_on + pair.a + *chosen + table[x] + calls; }' >state.c
    echo 'int unused;' >other.c
    program 'get(*x) + own' <<<'int get(int); void set(int); static int own;
__attribute__((constructor)) static void start(void) { set(10), own = 20000; }'
    "$namcc" -O2 -c main.c
    "$namcc" -O2 -g -c state.c other.c
    ar rcs libstate.a other.o state.o
    ar rcsT libthin.a other.o state.o
    gives 21033 main.o state.o
    gives 21033 main.o -L. -l state
    gives 21033 main.o -Wl,--whole-archive,libthin.a,--no-whole-archive
}

test_a_helper_that_writes_a_global() {
    echo 'static int total = 100; int add(int x) { return total + x; } int keep(int x) { return total = x; }' >total.c
    program 'keep(*x) + add(0)' <<<'int add(int), keep(int);'
    "$namcc" -c total.c
    "$namcc" -c main.c
    refused "$namcc" main.o total.o
    has log "total.c:1:93: error[E0007]"
    gives 42 --private-globals main.o total.o
}

test_statics_of_an_object_with_nams() {
    nam_source state.c <<<'static int gain; void set(void) { gain = 3; } int get(int x) { return x * gain; }'
    program 'get(*x)' <<<'int get(int); void set(void), twice(const nam_space *, int *);
__attribute__((constructor)) static void start(void) { set(), print_result(twice, 4); }'
    "$namcc" -O2 -c state.c
    gives 63 main.c state.o
    grep -qx 8 log
}

test_weak_definitions_lose_as_the_linker_decides() {
    echo 'int pick(int x) { return 1; }' >strong.c
    echo '__attribute__((weak)) int pick(int x) { return 2; }' >weak.c
    echo '__attribute__((weak)) const int bias = 0;' >>weak.c
    echo 'const int bias = 10;' >bias.c
    program 'pick(*x) + bias + (hook ? hook() : 0)' <<<'__attribute__((weak)) int pick(int x) { return 3; }
extern const int bias; __attribute__((weak)) int hook(void);'
    local file
    for file in *.c; do "$namcc" -O2 -c "$file"; done
    ar rcs libstrong.a strong.o
    gives 3 main.o weak.o
    gives 12 weak.o main.o bias.o
    gives 1 weak.o main.o strong.o
    gives 3 main.o weak.o libstrong.a
    gives 1 main.o weak.o -Wl,--whole-archive libstrong.a -Wl,--no-whole-archive
    gives 1 main.c weak.c strong.c
    gcc -flto -c strong.c
    refused "$namcc" --link-with gcc main.o weak.o strong.o "$root/lib/libnam.a" -lm
    has log "strong.o defines it, but"
}

test_sources_of_one_command_may_be_for_different_programs() {
    echo 'int pick(int x) { return 1; }' >one.c
    echo 'int pick(int x) { return 2; }' >two.c
    program 'pick(*x)' <<<'int pick(int);'
    program 'pick(*x)' weak.c <<<'__attribute__((weak)) int pick(int x) { return 3; }'
    "$namcc" -c main.c one.c two.c
    gives 2 main.o two.o
    gcc main.o one.o "$root/lib/libnam.a" -lm -ldl -lpthread
    prints "1 1" ./a.out
    gcc main.o two.o "$root/lib/libnam.a" -lm -ldl -lpthread
    refused ./a.out
    has log "E1012]: \`f\` was compiled with another definition of \`pick\`"
    "$namcc" -c weak.c one.c
    gives 3 weak.o
}

test_another_compiler_links_what_needs_nothing_more() {
    local runtime=("$root/lib/libnam.a" -lm -ldl -lpthread)
    program 'pick(*x) + (0 ? unreached() : 0)' <<<'__attribute__((weak)) int pick(int x) { return 3; } int unreached(void);'
    echo 'int pick(int x) { return 1; }' >strong.c
    "$namcc" -c main.c
    gcc main.o "${runtime[@]}"
    prints "3 3" ./a.out
    gcc main.o strong.c "${runtime[@]}"
    refused ./a.out
    has log "E1012]: \`f\` was compiled with another definition of \`pick\`"
    write_chain
    "$namcc" -c main.c
    "$namcc" -c triple.c add.c
    refused gcc main.o triple.o add.o "${runtime[@]}"
    has log nam_f_must_be_linked_by_namcc
    gives 63 --link-with gcc main.o triple.o add.o "${runtime[@]}"
}

test_callbacks_of_other_objects() {
    printf '#include <nam.h>\nNAM void apply(const nam_space *s, int *x, int (*op)(int)) { *x = op(*x); }\n' >apply.c
    echo 'static int square(int x) { return x * x; } int (*pick(void))(int) { return square; }' >pick.c
    cat >main.c <<'END'
#include <nam.h>
#include <stdio.h>
void apply(const nam_space *, int *, int (*)(int));
int (*pick(void))(int);
static int negate(int x) { return -x; }
int main(void) {
    int x = 7;
    nam_device *device = nam_open(NULL);
    nam_vec(int) v = nam_vec_from(device, int, &x, 1);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, apply, nam_gpu_x(1), v.cells, pick());
    nam_run(flow, apply, nam_gpu_x(1), v.cells, negate);
    if (nam_flow_end(flow) || nam_read(v, &x)) return 1;
    printf("%d %d\n", -pick()(7), x);
}
END
    "$namcc" -O2 -g -c apply.c
    "$namcc" -O2 -c pick.c main.c
    ar rcs libpick.a pick.o
    gives -49 main.o apply.o libpick.a
    gives -49 -O2 -flto -no-pie main.c apply.c pick.c
    gcc main.o apply.o pick.o "$root/lib/libnam.a" -lm -ldl -lpthread
    refused ./a.out
    has log E4001
}

test_members_with_one_name() {
    mkdir a b c
    echo 'int pick(int x) { return 1; }' >a/util.c
    echo 'int next(int x) { return x + 1; }' >b/util.c
    program 'pick(*x) + next(*x)' <<<'int next(int); __attribute__((weak)) int pick(int x) { return 3; }'
    "$namcc" -c a/util.c -o a/util.o
    "$namcc" -c b/util.c -o b/util.o
    ar qcs libutil.a a/util.o b/util.o
    gives 25 main.c libutil.a
    echo '__attribute__((weak)) int next(int x) { return 0; }' >weak.c
    gives 25 main.c -L. -lutil weak.c
}

test_wrapped_symbols() {
    write_chain
    echo 'int __real_add(int, int); int __wrap_add(int a, int b) { return __real_add(a, b) + 1; }' >wrap.c
    "$namcc" -c triple.c add.c wrap.c
    gives 64 main.c triple.o add.o wrap.o -Wl,--wrap=add
    gives 64 main.c triple.c add.c wrap.c -Wl,--wrap=add
}

test_helpers_that_only_the_device_calls() {
    echo 'int fast(int x) { return x + 1; }' >fast.c
    printf '#ifdef __NAM_DEVICE__\nint hidden(int x) { return 2 * x; }\n#endif\n' >hidden.c
    "$namcc" -c fast.c hidden.c
    ar rcs libfast.a fast.o
    program 'NEXT(*x)' <<<$'#ifdef __NAM_DEVICE__\nint fast(int), hidden(int);\n#define NEXT(x) hidden(fast(x))\n#else
#define NEXT(x) (2 * x + 2)\n#endif'
    gives 44 main.c hidden.o libfast.a
}

test_names_of_the_c_library_that_the_user_declares() {
    echo 'int y1(int x) { return x + 1; } double cbrt(double x) { return 100; }' >own.c
    program 'y1(*x) + (int)cbrt(*x)' <<<'int y1(int); double cbrt(double);'
    "$namcc" -w -fno-builtin -c own.c
    "$namcc" -w -fno-builtin -c main.c
    gives 122 main.o own.o
}

test_a_nam_and_its_helpers_call_the_programs_own_builtins() {
    echo 'double round(double x) { return 100; }' >own.c
    printf '#include <math.h>\nint helper(int x) { return (int)round(x); }\n' >helper.c
    program 'helper(*x) + (int)round(*x)' <<<$'#include <math.h>\nint helper(int);'
    for name in own helper main; do "$namcc" -c "$name.c"; done
    gives 42 main.o helper.o
    gives 200 main.o helper.o own.o

    program '(int)round(*x) + offset' <<<$'#include <math.h>\nstatic volatile int offset = 1;'
    "$namcc" -c main.c
    ar rcs libown.a own.o
    gives 22 main.o
    gives 101 main.o own.o
    gives 101 main.o own.c
    gives 101 main.c -L. -lown
    for name in own main; do "$namcc" -O2 -flto -c "$name.c"; done
    gives 101 -flto main.o own.o
}

test_a_uniform_helper_may_guard_a_barrier() {
    echo 'int rounds(void) { return 2; }' >rounds.c
    nam_source a.c <<<'int rounds(void); int main(void) {}
NAM void f(const nam_space *s, int *x) { for (int i = 0; i < rounds(); i++) nam_sync(s); }'
    quietly "$namcc" -c a.c
    "$namcc" -c rounds.c
    quietly "$namcc" a.o rounds.o
}

test_checks_and_debuggers_reach_helpers() {
    echo 'int at(int i) { int small[4] = {1, 2, 3, 4}; return small[i]; }' >at.c
    "$namcc" -O2 -c at.c
    program 'at(*x - 20)' <<<'int at(int);'
    gives 2 -g main.c at.o
    program 's ? at(*x) : 0' <<<'int at(int);'
    quietly "$namcc" --checked main.c at.o
    refused ./a.out
    has log at.c:1
    has log E4002
}

test_errors_come_where_they_can_be_known() {
    write_chain
    program 'triple(*x) + (fopen("a", "r") != 0)' opens.c <<<'int triple(int);'
    refused "$namcc" -c opens.c
    has_once log "error[E0001]: \`fopen\`"
    lacks log "\`triple\`"
    refused "$namcc" --no-source -c main.c
    has log "error[E0001]: \`triple\`"

    quietly "$namcc" -c main.c
    "$namcc" -c triple.c
    refused "$namcc" main.o triple.o
    has log "triple.c:1:74: error[E0001]: \`add\`"
    has log "main.c:3:47: note: \`triple\` is called from \`f\`"
    has log "nothing in this link defines it"
    "$clang" -c add.c
    refused "$namcc" main.o triple.o add.o
    has log "add.o defines it, but"
    "$namcc" -shared -fPIC add.c -o libadd.so
    refused "$namcc" main.o triple.o ./libadd.so
    has log "only the shared library ./libadd.so"
    refused "$namcc" main.o triple.o -lmissing
    has log lmissing
    lacks log E0001
    [[ ! -e a.out ]]
}

test_a_file_for_the_host_alone_matters_only_if_a_nam_reaches_it() {
    write_chain
    printf '#ifdef __NAM_DEVICE__\n#error needs SIMD\n#endif\nint simd(int x) { return x; }\n' >simd.c
    gives 63 main.c simd.c triple.c add.c
    quietly "$namcc" -c simd.c
    program 'simd(*x)' <<<'int simd(int);'
    refused "$namcc" main.c simd.o
    has log "error[E0001]: \`simd\`"
    has log "simd.c:2:2: error: needs SIMD"
}

test_only_changed_nams_are_compiled_again() {
    export XDG_CACHE_HOME=$PWD/cache
    printf '#include <assert.h>\nvoid abort(void);\nint host(void) { return 1; }
int one(int x) { if (x > 0) abort(); return x; }\nint two(int x) { return x * 2; }\n' >helper.c
    nam_source a.c <<<"#include \"$here/launch.h\"
int one(int), two(int);
NAM void first(const nam_space *s, int *x) { *x = one(*x); }
NAM void second(const nam_space *s, int *x) { *x = two(*x); }
int main(void) { return print_result(second, 21) || print_result(first, 1); }"
    "$namcc" -c a.c
    "$namcc" -c helper.c
    (($(count_compiled a.o helper.o) == 2))
    (($(count_compiled a.o helper.o) == 0))
    sed -i 's/int host(void) { return 1; }/\nstruct more { int a; } more;\nconst char *host(void) { return "text"; }/' helper.c
    sed -i 's/^int one/\nconst char *more_text = "text";\n&/' a.c
    "$namcc" -c a.c
    "$namcc" -c helper.c
    (($(count_compiled a.o helper.o) == 0))
    refused ./a.out
    has log helper.c:6
    sed -i 's/x \* 2/x * 3/' helper.c
    "$namcc" -c helper.c
    (($(count_compiled a.o helper.o) == 1))
    refused ./a.out
    grep -qx 63 log
}

# The header counts as clang's own, so the snapshot stays the same.
test_a_relink_follows_what_the_snapshot_lacks() {
    export XDG_CACHE_HOME=$PWD/cache
    mkdir -p lib/clang/1/include
    printf '#include <v.h>\nstatic int s; void set(void) { s = V; } int get(void) { return 10 * s + V; }\n' >get.c
    program 'get()' <<<'int get(void); void set(void); __attribute__((constructor)) static void start(void) { set(); }'
    "$namcc" -c main.c
    local value
    for value in 1 2; do
        echo "#define V $value" >lib/clang/1/include/v.h
        "$namcc" -I"$PWD/lib/clang/1/include" -c get.c
        gives $value$value main.o get.o
    done
}

test_sources_with_one_text_keep_their_own_statics() {
    local name
    for name in a b; do
        mkdir $name
        printf '#define SET set_%s\n#define GET get_%s\n' $name $name >$name/names.h
        printf '#include "names.h"\nstatic int s; void SET(int v) { s = v; } int GET(void) { return s; }\n' >$name/state.c
    done
    program '10 * get_a() + get_b()' <<<'int get_a(void), get_b(void); void set_a(int), set_b(int);
__attribute__((constructor)) static void start(void) { set_a(1), set_b(2); }'
    gives 12 -O2 main.c a/state.c b/state.c
}

test_a_weak_reference_takes_no_member() {
    echo 'int hook(void) { return 2; }' >hook.c
    program 'hook ? hook() : bias' <<<'__attribute__((weak)) int hook(void); __attribute__((weak)) const int bias = 1;'
    "$namcc" -c hook.c
    ar rcs libhook.a hook.o
    gives 1 main.c libhook.a
}

test_a_damaged_object_is_an_error() {
    write_chain
    "$namcc" -c main.c
    "$namcc" -c triple.c add.c
    local at
    at=$(grep -abo 'Nam source' add.o | cut -d : -f 1)
    printf damage | dd of=add.o bs=1 seek=$((at + 60)) conv=notrunc status=none
    refused "$namcc" main.o triple.o add.o
    has log "add.o is damaged"
}

run_cases
