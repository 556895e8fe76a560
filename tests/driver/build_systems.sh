#!/usr/bin/env bash
# namcc as the C compiler of Make, CMake and Meson, and beside the project's own through nam_add_sources.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/cases.sh"

write_sources() {
    echo '#define GAIN 2' >gain.h
    printf '#include <nam.h>\n#include "gain.h"\nNAM void gain(const nam_space *s, int *x) { *x *= GAIN; }\n' >gain.c
    printf '#include "%s/launch.h"\nvoid gain(const nam_space *, int *);\n' "$here" >main.c
    echo 'int main(void) { return print_result(gain, 21); }' >>main.c
}

# Later than anything built so far, however coarse the file system's clock is.
change_header() {
    echo '#define GAIN 3' >"$1"
    touch -d '2 seconds' "$1"
}

test_make() {
    write_sources
    printf 'CFLAGS = -O2 -MMD\nmain: main.o gain.o\n-include *.d\n' >Makefile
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
add_executable(main main.c gain.c)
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
executable('main', 'main.c', 'gain.c')
EOF
    CC=$namcc meson setup build >log 2>&1
    has log "Message: version $("$clang" -dumpversion)"
    meson compile -C build >log 2>&1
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
nam_add_sources(kernels gain.c OPTIONS -DEXTRA=3)
target_include_directories(kernels PUBLIC "my headers" "$root/include")
target_compile_definitions(kernels PRIVATE [[TEXT="a' b"]] \$<\$<COMPILE_LANGUAGE:C>:LANGUAGE=2>)
target_compile_options(kernels PRIVATE "SHELL:-D OPTION=1" -Werror -Wlogical-op)
add_executable(main main.c)
target_link_libraries(main kernels)
EOF
    "$cmake" -B build >log 2>&1
    "$cmake" --build build >log 2>&1
    change_header "my headers/gain.h"
    "$cmake" --build build >log 2>&1
    prints 63 build/main
}

run_cases
