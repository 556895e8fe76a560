#!/usr/bin/env bash
# namcc's own flags, and clang's flags and kinds of input passing through it.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/cases.sh"

test_help_and_version() {
    "$namcc" --help >log
    has log --with=FILE.c
    "$namcc" --version >log
    [[ $(head -n 1 log) == "$("$clang" --version | head -n 1)" ]]
    [[ $(tail -n 1 log) =~ ^namcc\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
    has log "clang version"
    [[ $("$namcc" -dumpmachine) == $("$clang" -dumpmachine) ]]
    "$namcc" -v 2>log
    lacks log libnam
    refused "$namcc"
    has log "no input files"
}

test_the_man_page_has_every_flag() {
    local flag page=$here/../../docs/namcc.1
    sed 's/\\-/-/g' "$page" >text
    "$namcc" --help | grep -oE '^  -[a-z-]+(=spirv[a-z-]*)?' >flags
    has flags --explain
    while read -r flag; do has text "$flag"; done <flags
    if command -v groff >/dev/null; then quietly groff -man -ww -z "$page" "$here/../../docs/nam-info.1"; fi
}

test_explains_every_code() {
    local codes code
    codes=$(grep -hoE '(NAM_ERROR|E)_[A-Z_]+ = [0-9]+' "$here/../../include/nam/error.h" \
        "$here/../../src/compiler/support/diagnostic.h" | grep -oE '[0-9]+$')
    (($(wc -l <<<"$codes") > 25))
    for code in $codes; do
        printf -v code E%04d "$code"
        "$namcc" --explain "$code" >log
        has log "$code: "
    done
    "$namcc" --explain=9 >log
    has log nam_uniform
    refused "$namcc" --explain E0003
    refused "$namcc" --explain
}

test_a_file_without_nams_is_clangs() {
    echo 'int add(int a, int b) { return a + b; }' >plain.c
    quietly "$namcc" -O2 -g -c plain.c -o ours.o
    "$clang" -O2 -g -c plain.c -o theirs.o
    echo 'int add(int, int); int main(void) { return add(0, 0); }' >main.c
    "$clang" main.c ours.o -o ours
    "$clang" main.c theirs.o -o theirs
    cmp ours theirs
    quietly "$namcc" --no-source -O2 -g -c plain.c -o ours.o
    cmp ours.o theirs.o
}

test_a_nam_that_only_a_header_shows() {
    printf '#include <nam.h>\n#define KERNEL NAM\n#warning once\n' >kernel.h
    printf '#include "kernel.h"\nKERNEL void f(const nam_space *s, int *x) { *x = 1; }\n' >a.c
    "$namcc" -c a.c 2>log
    has_once log "warning: once"
    lacks log error
    registers_nams a.o
}

test_other_languages_pass_through() {
    printf '#include <nam.h>\n#ifdef __NAMCC__\nnamespace a { nam_slice(float) b; }\n#endif\n' >a.cpp
    printf '.globl in_assembly\nin_assembly:\n' >b.s
    printf '#define NAME preprocessed\n.globl NAME\nNAME:\n' >c.S
    quietly "$namcc" -Werror -c a.cpp b.s c.S
    nm -C a.o b.o c.o >log
    has log a::b
    has log in_assembly
    has log preprocessed
}

test_standard_input_and_x() {
    echo '#define LOCAL 1' >local.h
    nam_source nam.txt <<<'#include "local.h"
const char *file = __FILE__;'
    quietly "$namcc" -x c -c - -o piped.o <nam.txt
    registers_nams piped.o
    has piped.o "<stdin>"
    quietly "$namcc" -xc -c nam.txt -o named.o
    registers_nams named.o
    echo 'int main(void) { return 0; }' | "$namcc" -x c - -o program
    ./program
}

test_response_files() {
    nam_source "a file.c" <<<'const char *text = TEXT;'
    printf '%s\r\n' "-c 'a file.c'" @inner >outer
    printf '%s\n' '"-DTEXT=\"two words\"" -o out\ put.o' >inner
    seq -f '-DUNUSED_%g' 6000 >>inner # too long for one command line
    quietly "$namcc" @outer
    registers_nams "out put.o"
    has "out put.o" "two words"
    echo @loop >loop
    refused "$namcc" @loop
}

test_stopping_early() {
    nam_source a.c
    "$namcc" -E a.c >log
    has log "void twice"
    lacks log __nam_stub
    "$namcc" -MM a.c --with=other.c >log
    has log "a.o: "
    has log other.c
    quietly "$namcc" -fsyntax-only a.c
    [[ $(ls) == $'a.c\nlog' ]]
    quietly "$namcc" -S a.c
    quietly "$namcc" -c a.s
    registers_nams a.o
}

test_preprocessed_nams_are_refused() {
    nam_source a.c
    "$namcc" -E a.c -o a.i
    refused "$namcc" -c a.i
    has log "compile the source itself"
}

test_precompiled_headers_hide_no_nam() {
    echo '#include <nam.h>' >all.h
    echo 'NAM void one(const nam_space *s, int *x) { *x = 1; }' >a.c
    quietly "$namcc" all.h -o all.h.pch
    quietly "$namcc" -include all.h -c a.c
    registers_nams a.o
}

test_emit() {
    nam_source a.c
    quietly "$namcc" --emit=spirv a.c
    [[ $(od -An -N4 -tx4 a.spv) == " 07230203" ]]
    "$namcc" --emit=spirv-text a.c -o - >text
    has text OpEntryPoint
    has text twice
    refused "$namcc" --emit=ptx a.c
    refused "$namcc" --emit=spirv a.c -o missing/a.spv
    echo 'int x;' >none.c
    refused "$namcc" --emit=spirv none.c
    has log "defines no nam"
    [[ ! -e none.spv ]]
}

test_host_flags_leave_device_code_alone() {
    cat >a.c <<'EOF'
#include <math.h>
#include <nam.h>
#include <string.h>
#if defined __NAM_DEVICE__ && (defined __SSE2__ || defined __AVX__ || defined __ARM_NEON || defined __FAST_MATH__)
#error a macro of the host reached the device
#endif
NAM void f(const nam_space *s, float *x, float y) {
    float copy[4] = {0};
    memcpy(copy + s->x % 4, x, sizeof *x);
    *x = sqrtf(copy[1] * y + 1) / y;
}
EOF
    quietly "$namcc" --emit=spirv a.c -o plain.spv
    quietly "$namcc" --emit=spirv a.c -o flagged.spv -O1 -march=native -ffast-math -fsanitize=address,undefined \
        --coverage -flto -fstack-protector-all -D_FORTIFY_SOURCE=2 -fno-builtin -fno-inline
    cmp plain.spv flagged.spv
}

run_cases
