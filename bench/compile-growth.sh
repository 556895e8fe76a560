#!/usr/bin/env bash
# Prints, as a Markdown table, namcc's processor time for each shape of large nam at one size and at ten times that.
# The host's code is compiled with -O0, since clang's own optimiser takes quadratic time on several of the shapes.
#
#     compile-growth.sh NAMCC [SHAPE:SIZE...]
set -euo pipefail
export LC_ALL=C

namcc=${1:?usage: compile-growth.sh NAMCC [SHAPE:SIZE...]}
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
[ $# -ne 0 ] || set -- storing_switch:300 interpreter:300 state_machine:40 else_ifs:300 ifs:300 early_returns:300 \
    loops:100 short_loops:100 nested_ifs:25 nested_loops:25 straight_line:1000 array_updates:300 locals:300 \
    functions:300 call_chain:300 nams:30 parameters:100 big_struct:100

seconds() {
    local TIMEFORMAT=%U
    "$(dirname "$0")/../tests/growth/shapes.sh" "$1" "$2" >"$scratch/k.c"
    { time "$namcc" -O0 -w -c "$scratch/k.c" -o "$scratch/k.o" 2>&3; } 3>&2 2>&1
}

echo '| shape          |  size |     time | ten times | ratio |'
echo '|----------------|------:|---------:|----------:|------:|'
for case in "$@"; do
    shape=${case%:*} size=${case#*:}
    small=$(seconds "$shape" "$size")
    large=$(seconds "$shape" $((10 * size)))
    awk "BEGIN { printf \"| %-14s | %5d | %6.2f s | %7.2f s | %5.1f |\n\", \"$shape\", $size, $small, $large, $large / $small }"
done
