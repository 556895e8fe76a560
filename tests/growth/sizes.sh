#!/usr/bin/env bash
# usage: sizes.sh NAMCC
# Checks the size of the SPIR-V for large nams, that it is valid, and that nams beyond the limits are refused.
set -euo pipefail
namcc=$1
shapes=$(dirname "$0")/shapes.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() { echo "$1" && exit 1; }
emit() { "$shapes" "$2" "$3" >"$scratch/k.c" && "$namcc" -w "--emit=$1" "${@:4}" "$scratch/k.c" -o "$scratch/out"; }
count() { grep -c "$1" "$scratch/out" || true; }

at_most_bytes() {
    NAMCC_VERIFY=1 emit spirv "$1" "$2"
    (($(wc -c <"$scratch/out") <= $3)) || fail "$1 $2: $(wc -c <"$scratch/out") bytes, more than $3"
}

refused() {
    ! emit spirv "$1" "$2" 2>"$scratch/said" || fail "$1 $2: accepted"
    local line
    line=$(grep -n 'NAM void k(' "$scratch/k.c" | cut -d: -f1)
    { grep -q "k.c:$line:.*error\[E0014\].*$3" "$scratch/said" && grep -q '^help: ' "$scratch/said"; } ||
        fail "$1 $2: $(cut -c1-300 "$scratch/said")"
}

at_most_bytes matrices 12 100000
at_most_bytes short_loops 300 250000
at_most_bytes storing_switch 3100 310000

emit spirv-text matrices 12
(($(count 'OpLoopMerge.*DontUnroll') >= 20)) || fail "drivers may unroll the loops of a nam that is over the budget"
emit spirv-text matrices 3 --disable-passes=plan_coarsening # which adds loops of its own
(($(count OpLoopMerge) == 0)) || fail "a nam that is within the budget keeps loops"

refused barrier_tree 80 'instructions in one function'
refused sparse_switch 16500 'cases in one switch'
refused loop_tower 520 'levels of nested control flow'
