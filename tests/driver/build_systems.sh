#!/usr/bin/env bash
# namcc as the C compiler of Make, CMake, Meson and autotools, and beside the project's own through nam_add_sources.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/cases.sh"

# The nam's helper is in a static library, and reads a static of its own.
write_sources() {
    echo '#define GAIN 2' >gain.h
    printf '#include <nam.h>\nint times(int);\nNAM void gain(const nam_space *s, int *x) { *x = times(*x); }\n' >gain.c
    printf '#include "gain.h"\nstatic int factor;\nvoid set(void) { factor = GAIN; }\n' >times.c
    echo 'int times(int x) { return x * factor; }' >>times.c
    printf '#include "%s/launch.h"\nvoid gain(const nam_space *, int *), set(void);\n' "$here" >main.c
    echo 'int main(void) { return set(), print_result(gain, 21); }' >>main.c
}

# Later than anything built so far, however coarse the file system's clock is.
change_header() {
    echo '#define GAIN 3' >"$1"
    touch -d '2 seconds' "$1"
}

test_make() {
    write_sources
    printf 'CFLAGS = -O2 -MMD\nmain: main.o gain.o libtimes.a\nlibtimes.a: times.o; ar rcs $@ $^\n-include *.d\n' >Makefile
    MAKEFLAGS='' make -j2 CC="$namcc" >log 2>&1
    change_header gain.h
    MAKEFLAGS='' make CC="$namcc" >log 2>&1
    lacks log main.c
    prints 63 ./main
}

test_cmake() {
    write_sources
    cat >CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.22)
project(Consumer C)
add_library(times STATIC times.c)
add_executable(main main.c gain.c)
target_link_libraries(main times)
target_precompile_headers(main PRIVATE <nam.h>)
EOF
    CC=$namcc "$cmake" -B build >log 2>&1
    has log "identification is Clang"
    has log "ABI info - done"
    "$cmake" --build build >log 2>&1
    prints 42 build/main
}

test_meson() {
    write_sources
    cat >meson.build <<'EOF'
project('consumer', 'c', default_options: ['c_std=gnu17'])
message('version ' + meson.get_compiler('c').version())
executable('main', 'main.c', 'gain.c', link_with: static_library('times', 'times.c'))
EOF
    CC=$namcc meson setup build >log 2>&1
    has log "Message: version $("$clang" -dumpversion)"
    meson compile -C build >log 2>&1
    prints 42 build/main
}

test_autotools() {
    write_sources
    printf '%s\n' 'AC_INIT([consumer], [1])' 'AM_INIT_AUTOMAKE([foreign])' AC_PROG_CC AC_PROG_RANLIB AC_C_BIGENDIAN \
        'AC_CONFIG_FILES([Makefile lib/Makefile])' AC_OUTPUT >configure.ac
    printf '%s\n' 'SUBDIRS = lib' 'bin_PROGRAMS = main' 'main_SOURCES = main.c gain.c' 'LDADD = lib/libtimes.a' >Makefile.am
    mkdir lib build
    mv times.c gain.h lib
    printf '%s\n' 'noinst_LIBRARIES = libtimes.a' 'libtimes_a_SOURCES = times.c' >lib/Makefile.am
    autoreconf --install >log 2>&1
    (cd build && ../configure CC="$namcc" && MAKEFLAGS='' make) >log 2>&1
    has log "bigendian... no"
    prints 42 build/main
}

test_nam_add_sources() {
    write_sources
    mkdir "my headers"
    mv gain.h "my headers"
    echo '_Static_assert(sizeof TEXT == 5 && OPTION == 1 && LANGUAGE == 2 && EXTRA == 3, "flags");' >>gain.c
    printf '#ifdef __NAMCC__\n#error the other sources keep their compiler\n#endif\n' >>main.c
    cat >CMakeLists.txt <<EOF
cmake_minimum_required(VERSION 3.22)
project(Consumer C)
add_executable(Nam::namcc IMPORTED)
add_library(Nam::nam STATIC IMPORTED)
set_target_properties(Nam::namcc PROPERTIES IMPORTED_LOCATION "$namcc")
set_target_properties(Nam::nam PROPERTIES IMPORTED_LOCATION "$root/lib/libnam.a")
include("$here/../../cmake/NamSources.cmake")

add_library(kernels STATIC)
nam_add_sources(kernels gain.c times.c OPTIONS -DEXTRA=3)
target_include_directories(kernels PUBLIC "my headers" "$root/include")
target_compile_definitions(kernels PRIVATE [[TEXT="a' b"]] \$<\$<COMPILE_LANGUAGE:C>:LANGUAGE=2>)
target_compile_options(kernels PRIVATE "SHELL:-D OPTION=1" -Werror -Wlogical-op)
add_executable(main main.c)
add_library(between INTERFACE)
target_link_libraries(between INTERFACE kernels)
target_link_libraries(main between)
EOF
    "$cmake" -B build >log 2>&1
    "$cmake" --build build >log 2>&1
    change_header "my headers/gain.h"
    "$cmake" --build build >log 2>&1
    prints 63 build/main
}

run_cases
