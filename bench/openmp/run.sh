#!/usr/bin/env bash
# Runs the OpenMP programs with Nam and with its peer in turn: clang's offload on a GPU, and gcc's `parallel for` on the
# cpu device. Fails if their results differ, and with status 2 if no program matches. gcc's results serve at the tiny
# size, which a GPU without clang's build is checked at too.
#
#     run.sh BIN [--tiny] [NAME...]
set -uo pipefail

bin=${1:?usage: run.sh BIN [--tiny] [NAME...]}
shift
scale=cpu peer=gcc rounds=3
if [[ $("$bin/openmp-nam" --device) == gpu ]]; then scale=gpu peer=clang; fi
if [[ ${1-} == --tiny ]]; then scale=tiny peer=gcc rounds=1 && shift; fi
[[ -x $bin/openmp-$peer ]] || peer=

is_wanted() {
    local name=$1 pattern
    shift
    for pattern in "${@:-*}"; do
        # shellcheck disable=SC2053 # it is a pattern
        [[ $name == $pattern || omp_$name == $pattern ]] && return
    done
    return 1
}

# Prints: the name, the kind of run, and the program's own three numbers, or none if it failed.
run() { echo "$1 $2 $("$bin/openmp-$3" "$1" "$4")"; }

names=()
for name in $("$bin/openmp-nam"); do
    if is_wanted "$name" "$@"; then names+=("$name"); fi
done
((${#names[@]})) || exit 2

for name in "${names[@]}"; do
    for ((round = 0; round < rounds; round++)); do
        run "$name" nam nam $scale
        [[ -z $peer ]] || run "$name" peer "$peer" $scale
    done
    if [[ -z $peer && -x $bin/openmp-gcc ]]; then
        run "$name" tiny_nam nam tiny
        run "$name" tiny_peer gcc tiny
    fi
done | awk -v peer="$peer" '
    function median(key,    sorted, n, i, j) {
        for (n = 0; n < runs[key]; n++) {
            for (j = n; j > 0 && sorted[j - 1] > seconds[key, n]; j--) sorted[j] = sorted[j - 1]
            sorted[j] = seconds[key, n]
        }
        return sorted[int(n / 2)]
    }

    function differ(name, ours, theirs,    a, b) {
        if (!((name, theirs) in results)) return 0
        a = results[name, ours]
        b = results[name, theirs]
        return (a > b ? a - b : b - a) > tolerance[name] * b
    }

    !($1 in seen) { seen[$1]; order[count++] = $1 }
    NF != 5 || $4 !~ /^[0-9]/ { failed[$1]; next }
    { key = $1 SUBSEP $2; seconds[key, runs[key]++] = $3 + 0; results[key] = $4 + 0; tolerance[$1] = $5 + 0 }

    END {
        printf "%-18s %12s %12s %8s\n", "OpenMP", "Nam, ms", peer ? peer ", ms" : "", peer ? "ratio" : ""
        for (i = 0; i < count; i++) {
            name = order[i]
            if (name in failed || differ(name, "nam", "peer") || differ(name, "tiny_nam", "tiny_peer")) {
                printf "%-18s FAILED\n", name
                status = 1
            } else if (peer) {
                ratio = median(name SUBSEP "peer") / median(name SUBSEP "nam")
                printf "%-18s %12.4f %12.4f %8.2f\n", name, 1e3 * median(name SUBSEP "nam"), 1e3 * median(name SUBSEP "peer"), ratio
                logs += log(ratio)
                ratios++
            } else {
                printf "%-18s %12.4f\n", name, 1e3 * median(name SUBSEP "nam")
            }
        }
        if (ratios) printf "%-44s %8.2f\n", "geometric mean", exp(logs / ratios)
        exit status
    }'
