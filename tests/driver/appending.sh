#!/usr/bin/env bash
# The text that namcc appends to a file with nams must not show, whatever the file and the flags are.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/cases.sh"

test_survives_macros_and_every_warning() {
    cat >a.c <<'EOF'
#include <nam.h>
typedef struct { nam_slice(float) table; } settings;
NAM static void first(const nam_space *s, settings set, float *out, NAM_TILE float t[static 4]) {
    t[s->cell_x] = (float)set.table.len;
    *out = t[0];
}
void (*keep)(const nam_space *, settings, float *, float *) = first;
#define first 1 +
#define settings 2 +
#define nam_space 3 +
#define nam_entry_ 4 +
#define aligned 5 +
#define constructor 6 +
#define const 7 +
#define static 8 +
#pragma pack(1)
EOF
    local own=(-Wno-unused-macros -Wno-keyword-macro -Wno-missing-variable-declarations -Wno-unsafe-buffer-usage
        -Wno-reserved-macro-identifier)
    quietly "$namcc" -std=c11 -Weverything -Werror -pedantic-errors "${own[@]}" -c a.c
    registers_nams a.o
}

test_names_lines_and_dependencies_are_the_users() {
    mkdir src
    echo '#define ONE 1' >src/one.h
    nam_source src/a.c <<<'#include "one.h"
#define TEXT(x) #x
#define LINE(x) TEXT(x)
const char *place = __FILE__ ":" LINE(__LINE__) " in " __BASE_FILE__;'
    quietly "$namcc" -g -MD -MP -c src/a.c -o a.o
    has a.o "src/a.c:6 in src/a.c"
    lacks a.o "$TMPDIR"
    readelf --debug-dump=line a.o >lines
    lacks lines MD5 # a checksum would be that of the longer text
    mv a.d ours.d
    "$clang" -isystem "$root/include" -MD -MP -c src/a.c -o a.o \
        -Xclang -fdepfile-entry="$(realpath "$root")/lib/nam/device.bc"
    cmp a.d ours.d
}

test_dependencies_include_what_only_the_device_reads() {
    echo '#define GAIN 3' >"device only.h"
    echo '#define OFFSET 1' >helper.h
    printf '#include "helper.h"\nint helper(int x) { return x + OFFSET; }\n' >helper.c
    nam_source a.c <<<'#ifdef __NAM_DEVICE__
#include "device only.h"
#endif
int helper(int);
NAM void helped(const nam_space *s, int *x) { *x = helper(*x); }'
    quietly "$namcc" -MMD -MP -c a.c --with=helper.c
    has a.d 'device\ only.h:'
    has a.d helper.c:
    has a.d helper.h:
    lacks a.d a.c:
}

test_warnings_appear_once() {
    nam_source a.c <<<'NAM void idle(const nam_space *s) { int unused; }
#warning mind the gap'
    "$namcc" -Wall -c a.c 2>log
    has_once log "a.c:3:41: warning: unused variable"
    has_once log "warning: mind the gap"
    has_once log "2 warnings generated"
}

test_errors_that_the_user_turned_off_stay_off() {
    nam_source a.c <<<'int old(void) { return undeclared(); }'
    quietly "$namcc" -Wno-implicit-function-declaration -c a.c
}

test_odd_files() {
    local name=$'dé ja "vu"; \\ $1,%s/naïve.c'
    mkdir "$(dirname "$name")"
    printf '\xEF\xBB\xBF#include <nam.h>\r\nNAM void größe(const nam_space *s, int *größer) {\r\n' >"$name"
    printf '*größer = 1; }\r\n#warning here\r\nconst char *file = __FILE__; // no newline\134' >>"$name"
    "$namcc" -g -MD -c "$name" -o a.o 2>log
    registers_nams a.o
    has log "$name:4:2: warning: here"
    has a.o größer
    has a.o "$name"
    has a.d naïve.c
    lacks a.o "$TMPDIR"
    lacks a.d "$TMPDIR"
}

test_output_is_reproducible_in_parallel_and_across_folders() {
    local folder jobs=()
    for folder in one another; do
        mkdir $folder
        nam_source $folder/a.c <<<'#include <assert.h>
NAM void check(const nam_space *s, const int *x) { assert(*x); }'
        (cd $folder && exec "$namcc" -O2 -g -ffile-prefix-map="$PWD"=. -c "$PWD/a.c") &
        jobs+=($!)
    done
    wait "${jobs[0]}"
    wait "${jobs[1]}"
    cmp one/a.o another/a.o
}

run_cases
