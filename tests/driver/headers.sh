#!/usr/bin/env bash
# The public headers under each compiler that may call nams: gcc and clang for C11, g++ and clang++ for C++17.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/cases.sh"

compilers=("gcc -std=c11" "$clang -std=c11" "g++ -std=c++17 -x c++" "$clang --driver-mode=g++ -std=c++17 -x c++")

test_macros_and_launches() {
    local compiler
    quietly "$namcc" -c "$here/headers/nams.c"
    for compiler in "${compilers[@]}"; do
        # shellcheck disable=SC2086 # a compiler comes with its flags
        quietly $compiler -Wall -Wextra -Wshadow -Werror -I"$root/include" "$here/headers/macros.c" -x none nams.o \
            "$root/lib/libnam.a" -lm -o macros
        prints "all passed" ./macros
    done
}

# The headers are a system's here, as namcc and an installation make them, and no warning flag is given.
test_compile_time_refusals() {
    local compiler expected found
    expected=$(grep -n '// refused' "$here/headers/refused.c" | cut -d: -f1)
    for compiler in "${compilers[@]}"; do
        [[ $compiler == g* ]] || compiler+=" -ferror-limit=0"
        # shellcheck disable=SC2086
        refused $compiler -fsyntax-only -isystem "$root/include" "$here/headers/refused.c"
        lacks log warning:
        found=$(grep -oE 'refused\.c:[0-9]+:[0-9]+' log | cut -d: -f2 | sort -nu)
        [[ $found == "$expected" ]] || fail "$compiler: $(diff <(echo "$expected") <(echo "$found"))"
    done
}

run_cases
