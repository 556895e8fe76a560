#!/usr/bin/env bash
# An installation that has been moved, as namcc, CMake and pkg-config use it.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/installed.sh"

test_tree() {
    install_at nam
    nam/bin/namcc nam/share/doc/nam/examples/hello.c -o hello
    prints 10 ./hello
    nam/bin/nam-info >log
    [[ -s nam/share/man/man1/namcc.1 && -s nam/share/man/man1/nam-info.1 ]]
    if grep -rIlF -e "$root" -e "$checkout" -e "$PWD" nam/lib; then fail "these name a folder that may be gone"; fi
}

test_only_nam_symbols_are_exported() {
    nm --defined-only --dynamic "$root/lib/libnam.so" >shared
    nm --defined-only --extern-only "$root/lib/libnam.a" >static
    for list in shared static; do
        has $list nam_open_
        if grep -E '^[0-9a-f]+ ' $list | grep -v ' nam_'; then fail "the $list library exports these"; fi
    done
}

test_find_package() {
    install_at "my nam"
    copy_consumer
    cmake_consumer_works -DCMAKE_PREFIX_PATH="$PWD/my nam" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    grep -F '"command"' build/compile_commands.json | grep -F SIGN=1 >entry
    for text in gain.c -DOFFSET=0 settings "my nam/include"; do has entry "$text"; done

    echo '#define FACTOR 3' >settings/factor.h
    touch -d '2 seconds' settings/factor.h
    "$cmake" --build build --target from_cxx >log 2>&1
    lacks log main.cpp
    prints "60 63" build/from_cxx
}

test_an_old_project_with_folders_and_a_generated_header() {
    install_at nam
    copy_consumer
    mkdir part
    echo "nam_add_sources(apart ../gain.c ../gain.h OPTIONS -I$PWD/settings)" >part/CMakeLists.txt
    cat >CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.10)
project(Consumer C)
find_package(Nam REQUIRED)
add_definitions(-DSIGN=1 -DOFFSET=0)
add_executable(apart main.c)
add_subdirectory(part)

add_custom_command(OUTPUT factor.h COMMAND sleep 1 COMMAND echo "#define FACTOR 3" > factor.h VERBATIM)
add_executable(generated main.c)
target_include_directories(generated PRIVATE ${PROJECT_BINARY_DIR})
nam_add_sources(generated gain.c ${PROJECT_BINARY_DIR}/factor.h)
if(OBJECTS)
  add_library(objects OBJECT)
  nam_add_sources(objects gain.c)
endif()
EOF
    "$cmake" -B build -DCMAKE_PREFIX_PATH="$PWD/nam" -G Ninja >log 2>&1
    lacks log CMP0
    "$cmake" --build build --parallel 4 >log 2>&1
    prints 42 build/apart
    prints 63 build/generated
    refused "$cmake" -B build -DOBJECTS=ON
    has log STATIC
}

test_openmp_across_a_static_library() {
    install_at "my nam"
    cat >CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.22)
project(Offload C)
find_package(Nam REQUIRED)
add_library(steps STATIC)
nam_add_sources(steps step.c OPTIONS -fopenmp -fopenmp-targets=nam)
add_executable(app)
nam_add_sources(app main.c OPTIONS -fopenmp -fopenmp-targets=nam)
target_link_libraries(app steps)
EOF
    cat >step.c <<'EOF'
#include <omp.h>
#pragma omp declare target
int step(void) { return omp_is_initial_device() ? 0 : 42; }
#pragma omp end declare target
EOF
    cat >main.c <<'EOF'
#include <stdio.h>
int step(void);
int main(void) {
    int result;
#pragma omp target map(from : result)
    result = step();
    printf("%d\n", result);
}
EOF
    "$cmake" -B build -DCMAKE_PREFIX_PATH="$PWD/my nam" -G Ninja >log 2>&1
    "$cmake" --build build >log 2>&1
    prints 42 build/app
}

# -o keeps make from building in the folder that the other tests are using.
test_make_install_takes_any_prefix() {
    local prefix
    for prefix in "$PWD/it's my nam" '~'/"my nam"; do
        HOME=$PWD make -C "$checkout" -o all install BUILD="$root" PREFIX="$prefix" >log 2>&1
        "${prefix/#\~/$PWD}/bin/namcc" "$checkout/examples/hello.c" -o hello
        prints 10 ./hello
    done
}

test_pkg_config() {
    install_at "my nam"
    copy_consumer
    export PKG_CONFIG_PATH="$PWD/my nam/lib/pkgconfig"
    make >log 2>&1
    prints 42 ./main
    readelf -d main >needs
    lacks needs libnam

    rm main
    make NAM=nam-shared >log 2>&1
    LD_LIBRARY_PATH="my nam/lib" prints 42 ./main
    readelf -d main >needs
    has needs libnam.so.0
}

run_cases
