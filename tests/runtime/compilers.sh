#!/usr/bin/env bash
# Mistakes that the public headers catch, under each compiler that may call nams.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../driver/cases.sh"

sources=$(cd "$(dirname "$0")/compilers" && pwd)
compilers=("gcc -std=c11" "$clang -std=c11" "g++ -std=c++17 -x c++" "$clang --driver-mode=g++ -std=c++17 -x c++")

test_short_host_arrays() {
    local compiler level
    for compiler in "${compilers[@]}"; do
        for level in -O0 -O2; do
            echo "$compiler $level"
            # shellcheck disable=SC2086 # a compiler comes with its flags
            quietly $compiler $level -Wall -Wextra -Werror -I"$root/include" "$sources/host_arrays.c" -x none \
                "$root/lib/libnam.a" -lm -o host_arrays
            prints "all passed" ./host_arrays
        done
    done
}

# advises TEXT CODE: each compiler refuses the code, and shows the text.
advises() {
    local compiler
    printf '#include <nam.h>\ntypedef struct p { int x; } particle;\n%s\n' "$2" >types.c
    for compiler in "${compilers[@]}" "$namcc"; do
        # shellcheck disable=SC2086
        refused $compiler -I"$root/include" -c types.c
        has log "$1"
    done
}

test_a_missing_family() {
    advises "write NAM_TYPE(T); first" "void f(void) { nam_vec(particle) v; }"
    advises "write NAM_TYPE(T); first" "NAM void f(const nam_space *s, nam_slice(particle) all) {}"
}

test_a_type_of_two_words() {
    advises "must be one word" "void f(nam_device *device) { nam_vec_new(device, struct p, 1); }"
    advises "must be one word" "NAM void f(const nam_space *s, nam_slice(struct p) all) {}"
}

run_cases
