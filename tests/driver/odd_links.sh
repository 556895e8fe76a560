#!/usr/bin/env bash
# Builds in which a snapshot, a trial link or a source might not tell what the compiler and the linker really did.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/cases.sh"

# Compiles main.o, whose nam gives `helper()`. The program first calls `set`, if there is one.
compile_main() {
    program 'helper()' <<<'int helper(void); __attribute__((weak)) void set(void);
__attribute__((constructor)) static void start(void) { if (set) set(); }'
    "$namcc" -fPIC -c main.c
}

# A link compiles this source again.
write_state() { echo 'static int s; void set(void) { s = 4; } int helper(void) { return s; }' >"$1"; }

test_headers_that_a_dependency_file_would_lack() {
    compile_main
    mkdir 'in "c"'
    printf '#pragma GCC system_header\n#include "v.h"\n' >'in "c"/api.h'
    echo '#define V 7' >'in "c"/v.h'
    printf '#include <api.h>\nint helper(void) { return V; }\n' >helper.c
    "$namcc" -save-temps -I'in "c"' -c helper.c -o saved.o
    "$namcc" -MMD -I'in "c"' -c helper.c -o relative.o
    "$namcc" -MMD -I"$PWD"/'in "c"' -c helper.c -o absolute.o
    lacks relative.d v.h
    echo '#define V 8' >'in "c"/v.h'
    local object
    for object in saved relative absolute; do gives 7 main.o $object.o; done
}

test_a_header_behind_a_symbolic_link() {
    compile_main
    mkdir -p vendor/src
    ln -s vendor/src lib
    echo '#define V 1' >vendor/config.h
    echo '#include "../config.h"' >vendor/src/api.h
    printf '#include "lib/api.h"\nint helper(void) { return V; }\n' >helper.c
    "$namcc" -c helper.c
    gives 1 main.o helper.o
    echo '#define W 2' >config.h
    echo '#include "config.h"' >>helper.c
    "$namcc" -c helper.c
    refused "$namcc" main.o helper.o
    has log "cannot tell lib/../config.h"
}

test_a_cached_object_does_not_replace_a_newer_one() {
    export XDG_CACHE_HOME=$PWD/cache
    compile_main
    cat >helper.c <<END
__asm__(".pushsection .rodata; blob: .incbin \"$PWD/blob\"; .popsection");
extern const char blob[];
static int s; void set(void) { s = *blob - '0'; } int helper(void) { return s; }
END
    local value
    for value in 1 2; do
        echo $value >blob
        "$namcc" -c helper.c
        gives $value main.o helper.o
    done
}

test_a_profile_with_a_relative_path() {
    compile_main
    write_state helper.c
    echo :ir >profile.txt
    "$(dirname "$clang")/llvm-profdata" merge profile.txt -o app.profdata
    "$namcc" -w -O2 -fprofile-use=app.profdata -c helper.c
    XDG_CACHE_HOME=$PWD/one gives 4 main.o helper.o
    rm app.profdata
    XDG_CACHE_HOME=$PWD/two gives 4 main.o helper.o
}

test_an_archive_stays_an_archive() {
    compile_main
    write_state helper.c
    "$namcc" -fPIC -c helper.c
    ar rcs libhelper.a helper.o
    quietly "$namcc" -shared main.o -L. -lhelper -Wl,--exclude-libs,libhelper.a -o libmain.so
    nm -D libmain.so >symbols
    lacks symbols helper
    gives 4 -shared-libnam ./libmain.so
}

test_archives_with_one_name() {
    compile_main
    mkdir a b
    echo 'static int s; void put(void) { s = 4; } int get(void) { return s; }' >state.c
    echo 'void put(void); int get(void); void set(void) { put(); } int helper(void) { return get(); }' >helper.c
    "$namcc" -c state.c helper.c
    ar rcs a/libutil.a state.o
    ar rcs b/libutil.a helper.o
    gives 4 main.o -Lb -lutil a/libutil.a
}

test_the_linker_chooses_among_members_with_one_name() {
    compile_main
    mkdir a b c
    write_state a/util.c
    echo 'int helper(void) { return 9; }' >b/util.c
    echo 'int plugin, puts(const char *); __attribute__((constructor)) static void start(void) { puts("plugin"); }' >c/util.c
    local each
    for each in a b c; do "$namcc" -c $each/util.c -o $each/util.o; done
    ar qcs libutil.a {a,b,c}/util.o
    for each in bfd gold lld; do
        command -v ld.$each >/dev/null || continue
        gives 4 -fuse-ld=$each main.o -Wl,-u,plugin libutil.a
        has log plugin
    done
    echo 'GROUP(libutil.a)' >libscript.a
    refused "$namcc" main.o -L. -lscript
    has log "several members called util.o"
}

test_a_nam_that_only_a_linker_script_names() {
    compile_main
    write_state helper.c
    "$namcc" -c helper.c
    ar rcs libreal.a main.o helper.o
    echo 'GROUP(libreal.a)' >libscript.a
    gives 4 -L. -lscript
}

test_sources_in_other_languages_that_the_link_compiles() {
    compile_main
    echo '__attribute__((weak)) int helper(void) { return 1; }' >weak.c
    echo 'extern "C" int helper() { return 2; }' >strong.cpp
    echo 'int unrelated;' >other.cpp
    "$namcc" -c weak.c
    gives 1 --link-with g++ -MD other.cpp main.o weak.o "$root/lib/libnam.a" -o a.out
    refused "$namcc" --link-with g++ other.cpp strong.cpp main.o weak.o "$root/lib/libnam.a"
    has log "strong.cpp defines it, but"
    refused "$namcc" -Werror main.c weak.c strong.cpp
    has log "strong.cpp defines it, but"
    refused "$namcc" --with=weak.c main.c strong.cpp
    has log "strong.cpp overrides it"
}

test_finished_nams_follow_wrap() {
    echo 'int __real_atoi(const char *); int __wrap_atoi(const char *s) { return __real_atoi(s) + 1; }
void *__real_malloc(unsigned long); int calls; void *__wrap_malloc(unsigned long n) { return calls++, __real_malloc(n); }' >wrap.c
    program 'atoi(text) + allocates()' <<<'#include <stdlib.h>
char text[] = "3";
static int allocates(void) { void *volatile p = malloc(4); int is_given = p != 0; free(p); return is_given; }'
    echo 'int unrelated;' >other.c
    "$namcc" -c main.c wrap.c other.c
    gives 5 main.o wrap.o -Wl,--wrap=atoi,--wrap=malloc
    "$namcc" -r main.o other.o -o merged.o
    refused "$namcc" merged.o wrap.o -Wl,--wrap=atoi,--wrap=malloc
    has log "this link replaces \`atoi\`"
}

test_a_tentative_definition_loses() {
    echo 'const int gain = 7;' >gain.c
    program gain <<<'const int gain;'
    "$namcc" -fcommon -c main.c gain.c
    gives 7 main.o gain.o
    gives 0 main.o
}

test_symbols_that_the_linker_defines() {
    compile_main
    echo 'int helper(void) { return 1; } int fast(void) { return 2; }' >helper.c
    "$namcc" -c helper.c
    echo 'helper = fast;' >assigns.ld
    echo '/* helper = fast; */ PROVIDE(helper = fast); other = fast;' >provides.ld
    local error="error[E0001]: \`helper\` is not defined for the device: the linker itself"
    refused "$namcc" main.c helper.c -Wl,--defsym=helper=fast
    has log "$error"
    refused "$namcc" main.o helper.o assigns.ld
    has log "$error"
    gives 1 main.o helper.o provides.ld
    echo 'extern const int __start_items[] __attribute__((weak)), __stop_items[] __attribute__((weak));
__attribute__((used, section("items"))) static const int item = 3;
int helper(void) { return __stop_items - __start_items; }' >helper.c
    refused "$namcc" main.o helper.c
    has log "helper.c:3:"
    has log "error[E0007]: \`__st"
}

test_strong_definitions_that_lose() {
    compile_main
    echo 'int inner(void) { return 1; } int count; int helper(void) { return inner() + count; }' >helper.c
    echo 'int inner(void) { return 2; }' >mock.c
    echo 'int count = 10;' >count.c
    "$namcc" -c helper.c mock.c count.c
    gives 11 main.o count.o helper.o mock.o -Wl,--allow-multiple-definition
    refused "$namcc" main.c mock.o helper.c -Wl,--allow-multiple-definition
    has log "but the linker takes it from mock.o"
    objcopy --weaken-symbol=inner helper.o weakened.o
    gives 1 main.o weakened.o
    refused "$namcc" main.o mock.o weakened.o
    has log "but the linker takes it from mock.o"
    objcopy --localize-symbol=inner helper.o localized.o
    gives 1 main.o localized.o
    refused "$namcc" main.o mock.o localized.o
    has log "it was made local in localized.o"
}

test_an_inline_nam_may_be_in_many_objects() {
    echo 'int helper(void) { return 5; }' >helper.c
    printf '#include <nam.h>\nint helper(void);\nNAM inline void f(const nam_space *s, int *x) { *x = helper(); }\n' >f.h
    printf '#include "f.h"\nextern inline void f(const nam_space *, int *);\n' >other.c
    printf '#include "f.h"\n#include "%s/launch.h"\nint main(void) { return print_result(f, 0); }\n' "$here" >main.c
    "$namcc" -c main.c other.c helper.c
    quietly "$namcc" main.o other.o helper.o
    prints 5 ./a.out
}

test_a_shared_library_that_binds_its_own_helpers() {
    compile_main
    echo '__attribute__((weak)) int helper(void) { return 1; }' >weak.c
    echo 'int helper(void) { return 2; }' >strong.c
    quietly "$namcc" -fPIC -shared -Wl,-Bsymbolic main.o weak.c -o libmain.so
    gives 1 -shared-libnam strong.c ./libmain.so
}

test_regions_call_the_programs_own_builtins() {
    local openmp=(-fopenmp -fopenmp-targets=nam)
    echo 'double round(double x) { return 100; }' >own.c
    cat >main.c <<'END'
#include <math.h>
#include <stdio.h>
static int offset = 1;
#pragma omp declare target(offset)
int main(int argc, char **argv) {
    int x = 20 + argc;
    offset = 2;
#pragma omp target update to(offset)
    printf("%d ", (int)round(x) + offset);
#pragma omp target map(x)
    x = (int)round(x) + offset;
    printf("%d\n", x);
}
END
    "$namcc" "${openmp[@]}" -c main.c
    "$namcc" -c own.c
    gives 23 "${openmp[@]}" main.o
    gives 102 "${openmp[@]}" main.o own.o
    gives 102 "${openmp[@]}" main.c own.o
}

test_regions_keep_apart_the_statics_of_sources_with_one_text() {
    local name
    for name in a b; do
        mkdir $name
        echo "#define ADD add_$name" >$name/names.h
        printf '#include "names.h"\nstatic int s;\n#pragma omp declare target(s)
int ADD(int x) {\n#pragma omp target map(x)\nx = s += x;\nreturn x;\n}\n' >$name/state.c
    done
    cat >main.c <<'END'
int add_a(int), add_b(int), printf(const char *, ...);
int main(void) { add_a(1), add_b(2); printf("%d %d\n", add_a(0), add_b(0)); }
END
    quietly "$namcc" -fopenmp -fopenmp-targets=nam main.c a/state.c b/state.c
    prints "1 2" ./a.out
}

run_cases
