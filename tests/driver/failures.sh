#!/usr/bin/env bash
# A failure is reported once, and leaves no output and no temporary file.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/cases.sh"

test_syntax_errors_appear_once() {
    nam_source body.c <<<'NAM void bad(const nam_space *s) { int x = ; }'
    nam_source signature.c <<<'NAM void bad(const nam_space *s, flaot *x) {}'
    nam_source brace.c <<<'void open(void) {'
    echo 'int x = ;' >plain.c
    local name
    for name in body signature brace plain; do
        refused "$namcc" -c $name.c
        has_once log "error: "
        has log "$name.c:"
        lacks log namcc
        [[ ! -e $name.o ]]
    done
}

test_an_error_on_the_device_alone_says_so() {
    nam_source a.c <<<'#ifdef __NAM_DEVICE__
#error not here
#endif'
    refused "$namcc" a.c -o program
    has_once log "a.c:4:2: error: not here"
    has log "as device code"
    [[ ! -e program ]]
}

test_an_error_on_the_host_alone_leaves_nothing() {
    nam_source a.c <<<'void f(void) { int unused; }'
    refused "$namcc" -Wall -Werror -c a.c
    has_once log "error: unused variable"
    [[ $(ls) == $'a.c\nlog' ]]
}

test_a_broken_helper_is_named() {
    nam_source a.c <<<'int helper(int);
NAM void helped(const nam_space *s, int *x) { *x = helper(*x); }'
    echo 'int helper(int x) { return y; }' >helper.c
    refused "$namcc" -c a.c --with=helper.c
    has_once log "helper.c:1:28: error:"
    refused "$namcc" -c a.c helper.c
    has_once log "helper.c:1:28: error:"
}

test_bad_command_lines() {
    nam_source a.c
    refused "$namcc" -c missing.c
    has_once log missing.c
    refused "$namcc" -c a.c --with=missing.c
    has log "cannot read missing.c"
    refused "$namcc" -c a.c --no-such-flag
    has_once log --no-such-flag
    refused "$namcc" -c a.c -o
    refused env TMPDIR=/no/such/folder "$namcc" -c a.c
    has log /no/such/folder
    [[ ! -e a.o ]]
}

# Only the last step includes the pipe, so a signal finds clang waiting there and all temporary files in place.
write_source_that_blocks() {
    mkfifo pipe.h
    nam_source a.c <<<'#if !defined __NAM_SIGNATURES__ && !defined __NAM_DEVICE__
#include "pipe.h"
#endif'
}

test_signals_leave_nothing() {
    write_source_that_blocks
    local signal status
    for signal in TERM HUP; do
        "$namcc" -c a.c &
        exec 3>pipe.h
        [[ -n $(ls "$TMPDIR") ]]
        kill -$signal $!
        status=0
        wait $! 2>/dev/null || status=$?
        exec 3>&-
        ((status == 128 + $(kill -l $signal)))
        [[ $(ls) == $'a.c\npipe.h' && -z $(ls "$TMPDIR") ]]
    done
}

# The timer behind NAMCC_SECONDS sends this signal.
test_the_time_limit_leaves_nothing() {
    write_source_that_blocks
    local status=0
    "$namcc" -c a.c 2>log &
    exec 3>pipe.h
    kill -VTALRM $!
    wait $! || status=$?
    exec 3>&-
    ((status == 1))
    has log 'error[E0014]'
    [[ ! -e a.o && -z $(ls "$TMPDIR") ]]
}

run_cases
