#!/usr/bin/env bash
# Times matrix products with Nam and with a peer: cuBLAS on a GPU, and OpenBLAS on the cpu device. Prints a table, and
# the geometric mean of the rows named mix_*. Fails if a product is wrong, and with status 2 if none matches.
#
#     run.sh BIN [PATTERN...]
set -euo pipefail

bin=${1:?usage: run.sh BIN [PATTERN...]}
shift
peer=openblas
if [[ $("$bin/matmul-nam" --device) == gpu ]]; then peer=cublas; fi

# An OpenBLAS that is older than the processor would fall back to narrower vectors.
if grep -qw avx512vl /proc/cpuinfo; then
    export OPENBLAS_CORETYPE=SkylakeX
elif grep -qw avx2 /proc/cpuinfo; then
    export OPENBLAS_CORETYPE=Haswell
fi
if [[ ${NAM_THREADS-} ]]; then export OPENBLAS_NUM_THREADS=$NAM_THREADS; fi

{
    if [[ -x $bin/matmul-$peer ]]; then "$bin/matmul-$peer" "$@" | sed 's/^/peer /'; fi
    "$bin/matmul-nam" "$@" | sed 's/^/nam /'
} | awk -v peer=$peer '
    $1 == "peer" { seconds[$2] = $4; next }
    !rows++ {
        printf "| %-24s | %11s | %8s | %11s | %8s |\n", "product", "Nam, µs", "TFLOP/s", peer ", µs", "speed"
        print "|---|--:|--:|--:|--:|"
    }
    {
        printf "| %-24s | %11.1f | %8.3f ", $2, 1e6 * $4, 1e-12 * $3 / $4
        if (!($2 in seconds)) { print "| | |"; next }
        printf "| %11.1f | %7.2f× |\n", 1e6 * seconds[$2], seconds[$2] / $4
        if ($2 ~ /^mix_/) { logs += log(seconds[$2] / $4); mixed++ }
        fflush()
    }
    END { if (mixed) printf "\nGeometric mean of the %d mixed shapes: %.2f×\n", mixed, exp(logs / mixed) }'
