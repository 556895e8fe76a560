#!/usr/bin/env bash
# gdb stops on a nam's source lines on the cpu device, and prints its variables, also after a barrier.
#
#     debugger.sh NAMCC
set -euo pipefail
namcc=${1:?usage: debugger.sh NAMCC}
source=$(dirname "$0")/debugged.c
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Some containers forbid tracing.
gdb -nx -batch -return-child-result -ex run "$(type -P true)" >/dev/null 2>&1 || exit 77

line_of() { grep -n "$1" "$source" | cut -d : -f 1; }

for level in -O0 -O2; do
    "$namcc" -g $level "$source" -o "$scratch/program"
    NAM_DEVICE=cpu NAM_THREADS=1 gdb -nx -batch \
        -ex "break debugged.c:$(line_of 'in a helper') if value == 6" \
        -ex "break debugged.c:$(line_of 'after the barrier') if s->x == 5" \
        -ex run -ex 'info locals' -ex continue -ex 'info locals' -ex 'print *seen@4' -ex continue \
        "$scratch/program" >"$scratch/log" 2>&1
    for expected in 'result = 36' 'own = 36' '{25, 36, 49, 64}' 'exited normally'; do
        grep -qF "$expected" "$scratch/log" && continue
        echo "with $level, gdb did not print: $expected"
        cat "$scratch/log"
        exit 1
    done
done
