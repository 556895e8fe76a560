#!/usr/bin/env bash
# Nams for other targets than namcc's own.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../driver/cases.sh"

other=aarch64 machine=AArch64
if [[ $(uname -m) == aarch64 ]]; then other=x86_64 machine=X86-64; fi

# clang finds these by itself only beside a cross gcc, which the quick tests do not install.
other_headers=(-isystem "/usr/$other-linux-gnu/include")

test_another_target_takes_its_own_library() {
    nam_source a.c <<<'#include <stdio.h>
NAM void says(const nam_space *s, const int *x) { printf("%d\n", *x); }'
    local triple
    for triple in $other-linux-gnu $other-unknown-linux-gnu; do
        quietly "$namcc" --target="$triple" "${other_headers[@]}" -MD -c a.c
        has a.d "lib/nam/$other-linux-gnu/device.bc"
        readelf -h a.o >header
        has header $machine
    done
}

# A store-exclusive that reports to the zero register seems always to succeed, and so loses updates under contention.
test_a_failed_store_exclusive_is_tried_again() {
    nam_source a.c <<'END'
NAM void adds(const nam_space *s, nam_slice_atomic(float) f, nam_slice_atomic(double) d, double *seen) {
    *seen = (f.ptr[0] += 1) + (d.ptr[0] -= 1) + __c11_atomic_fetch_max(&f.ptr[1], (float)s->x, __ATOMIC_RELAXED);
}
END
    quietly "$namcc" --target=aarch64-linux-gnu -isystem /usr/aarch64-linux-gnu/include -S a.c
    grep -E '^\s*stl?xr' a.s >stores
    lacks stores wzr,
}

test_a_target_without_a_library_is_refused() {
    nam_source a.c
    echo 'int plain;' >plain.c
    local triple
    for triple in riscv64-linux-gnu aarch64_be-linux-gnu x86_64-linux-musl i386-linux-gnu; do
        refused "$namcc" --target=$triple -ffreestanding -c a.c
        has log "no device library for the target $triple"
        [[ ! -e a.o ]]
        quietly "$namcc" --target=$triple -c plain.c
    done
}

test_another_target_is_not_given_this_runtime() {
    echo 'int main(void) { return 0; }' >plain.c
    "$namcc" --target=$other-linux-gnu -### plain.c 2>log
    lacks log libnam
    "$namcc" --target=$other-linux-gnu -### plain.c -lnam 2>log
    has log '"-lnam"'
}

run_cases
