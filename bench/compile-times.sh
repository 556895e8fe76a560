#!/usr/bin/env bash
# Times namcc on each workload's file and nvcc on its twin, in turn, and prints the medians as a Markdown table.
# With no workload named, it first shows how namcc's time and memory grow with the size of a generated nam,
# which needs GNU time.
#
#     compile-times.sh NAMCC [WORKLOAD...]
#
# $NVCC and $CUDA_ARCH override nvcc and sm_90.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

namcc=${1:?usage: compile-times.sh NAMCC [WORKLOAD...]}
shift
here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

microseconds() {
    local start=${EPOCHREALTIME/./}
    "$@" -O3 -I"$here" -I"$here/../examples" -c -o "$scratch/out.o"
    echo $((${EPOCHREALTIME/./} - start))
}

median_of_three() { printf '%s\n' "$@" | sort -n | sed -n 2p; }

names=("$@")
# The twin of the algorithms is CUB, whose headers would flatter namcc.
if [ $# -eq 0 ]; then mapfile -t names < <(basename -s .cu "$here"/workloads/*.cu | grep -vx library); fi

# Wall time, the CPU time of all its processes, and the memory of the largest.
time_large_nams() {
    "${CC:-cc}" -I"$here/../include" -I"$here/../tests/support" "$here/../tests/compiler/write_programs.c" \
        -o "$scratch/write_programs"
    echo '|  lines |     wall |      CPU |   memory |'
    echo '|-------:|---------:|---------:|---------:|'
    for lines in 1000 10000; do
        "$scratch/write_programs" $lines "$scratch/large.c"
        command time -f "$(wc -l <"$scratch/large.c") %e %U %S %M" -o "$scratch/times" \
            "$namcc" -c "$scratch/large.c" -o "$scratch/out.o"
        awk '{ printf "| %6d | %6.2f s | %6.2f s | %4d MiB |\n", $1, $2, $3 + $4, $5 / 1024 }' "$scratch/times"
    done
    echo
}

[ $# -ne 0 ] || time_large_nams
echo '| file           |    namcc |     nvcc | share |'
echo '|----------------|---------:|---------:|------:|'
for name in "${names[@]}"; do
    ours=() theirs=()
    for _ in 1 2 3; do
        ours+=("$(microseconds "$namcc" "$here/workloads/$name.c")")
        theirs+=("$(microseconds "${NVCC:-nvcc}" -arch="${CUDA_ARCH:-sm_90}" -fmad=false "$here/workloads/$name.cu")")
    done
    echo "$name $(median_of_three "${ours[@]}") $(median_of_three "${theirs[@]}")" |
        awk '{ printf "| %-14s | %6.2f s | %6.2f s | %5.2f |\n", $1, $2 / 1e6, $3 / 1e6, $2 / $3 }'
done
