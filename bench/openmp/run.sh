#!/usr/bin/env bash
# Runs the OpenMP programs with Nam and with its peer in turn: clang's offload on a GPU, and gcc's `parallel for` on the
# cpu device. The same loops written as nams take their turn too. Fails if the results differ, and with status 2 if no
# program matches. gcc's results serve at the tiny size, which a GPU without clang's build is checked at too.
#
#     run.sh BIN [--tiny] [NAME...]
set -uo pipefail

bin=${1:?usage: run.sh BIN [--tiny] [NAME...]}
shift
scale=cpu peer=gcc rounds=3
if [[ $("$bin/openmp-nam" --device) == gpu ]]; then scale=gpu peer=clang rounds=1; fi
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
        [[ ! -x $bin/openmp-nams ]] || run "$name" nams nams $scale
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

    # Prints the time of a rival and its ratio to that of Nam, which goes into the mean.
    function compare(name, rival,    ratio) {
        if (!((name, rival) in results)) return
        ratio = median(name SUBSEP rival) / median(name SUBSEP "nam")
        printf " %12.4f %8.2f", 1e3 * median(name SUBSEP rival), ratio
        logs[rival] += log(ratio)
        ratios[rival]++
    }

    function print_mean(rival) { if (rival in ratios) printf " %21.2f", exp(logs[rival] / ratios[rival]) }

    !($1 in seen) { seen[$1]; order[count++] = $1 }
    $2 == "nams" { has_nams = 1 }
    NF != 5 || $4 !~ /^[0-9]/ { failed[$1]; next }
    { key = $1 SUBSEP $2; seconds[key, runs[key]++] = $3 + 0; results[key] = $4 + 0; tolerance[$1] = $5 + 0 }

    END {
        printf "%-18s %12s", "OpenMP", "Nam, ms"
        if (peer) printf " %12s %8s", peer ", ms", "speed"
        if (has_nams) printf " %12s %8s", "as nams, ms", "speed"
        for (i = 0; i < count; i++) {
            name = order[i]
            printf "\n%-18s", name
            if (name in failed || differ(name, "nam", "peer") || differ(name, "nam", "nams") ||
                differ(name, "tiny_nam", "tiny_peer")) {
                printf " FAILED"
                status = 1
                continue
            }
            printf " %12.4f", 1e3 * median(name SUBSEP "nam")
            compare(name, "peer")
            compare(name, "nams")
        }
        printf "\n%-31s", "geometric mean"
        print_mean("peer")
        print_mean("nams")
        print ""
        exit status
    }'
