#!/usr/bin/env bash
# The long examples show their progress on a terminal, and only there.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../driver/cases.sh"

script --quiet --return --command true /dev/null </dev/null || exit 77 # there are no terminals, as in a bare chroot

# shows TEXT EXAMPLE ARGUMENT...
shows() {
    local command=("$root/examples/$2" "${@:3}")
    SHELL=$BASH script --quiet --return --command "${command[*]@Q}" /dev/null >log
    has log "$1"
    "${command[@]}" >log 2>&1
    lacks log "$1"
}

test_nbody() { shows "step 3 of 4" nbody /dev/null 64 4; }
test_pathtrace() { shows "sample 2 of 3" pathtrace /dev/null 16 3; }

test_cg() {
    awk 'BEGIN {
        print "%%MatrixMarket matrix coordinate real symmetric\n200 200 399\n1 1 2"
        for (i = 2; i <= 200; i++) print i, i, 2 "\n" i, i - 1, -1
    }' >chain.mtx
    shows "step 64 of" cg chain.mtx
}

run_cases
