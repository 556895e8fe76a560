#!/usr/bin/env bash
# Runs Csmith's programs as nams, and compares their checksums with the host compiler's.
#
#     sweep.sh [-j JOBS] [-k KEEP] NAMCC FOLDER SEEDS
#
# SEEDS is like 1-100,250. FOLDER holds the verdicts, and the source and log of each failure. A sweep resumes: a verdict
# stands until namcc, its libraries or the choice of device change. KEEP gets the built programs and run-prebuilt.sh.
# $COMPILE_SECONDS and $RUN_SECONDS change the time limits. Lavapipe is told not to optimise its machine code, which
# is most of a sweep's time; an empty $GALLIVM_PERF lets it.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
source "$here/verdicts.sh"

export GALLIVM_PERF=${GALLIVM_PERF-nopt}
jobs=2 keep=
while getopts j:k: option; do
    case $option in
    j) jobs=$OPTARG ;;
    k) mkdir -p "$OPTARG" && keep=$(realpath "$OPTARG") ;;
    *) exit 2 ;;
    esac
done
shift $((OPTIND - 1))
if [ $# -ne 3 ] || ! [[ $3 =~ ^[0-9]+(-[0-9]+)?(,[0-9]+(-[0-9]+)?)*$ ]]; then
    echo 'usage: sweep.sh [-j JOBS] [-k KEEP] NAMCC FOLDER SEEDS, with SEEDS like 1-100,250' >&2
    exit 2
fi
namcc=$(realpath -e "$1")
lib=$(dirname "$namcc")/../lib
headers=${CSMITH_INCLUDE:-/usr/include/csmith}
subject=$({ cat "$namcc" "$lib"/libnam.so "$lib"/nam/*.bc "$here"/cell.c &&
    echo "${NAM_DEVICE-} ${VK_ICD_FILENAMES-} $GALLIVM_PERF"; } | cksum | cut -d ' ' -f 1)
folder=$(realpath -m "$2/$subject")
mkdir -p "$folder"

# Prints the verdict on a seed, working in the current folder.
judge() {
    local checksum status=0 flags=(-w -I. -I"$headers")
    csmith --seed "$1" --no-argc >program.c && "${CC:-cc}" "${flags[@]}" program.c -o host 2>log || return
    checksum=$(timeout 1 ./host) || status=$?
    [ $status -ne 124 ] || { echo skip && return; }
    [ $status -eq 0 ] || return

    timeout "${COMPILE_SECONDS:-120}" "$namcc" --private-globals -shared-libnam -s "${flags[@]}" \
        -DPROGRAM='"program.c"' -DEXPECTED="0x${checksum##* }u" "$here/cell.c" -o nam 2>log || status=$?
    case $status in
    0) [ -z "$keep" ] || cp nam "$keep/seed-$1" && run_program ./nam log ;;
    124) echo compile-timeout ;;
    *) grep -o -m 1 E9999 log || echo refused ;;
    esac
}

# Prints "SEED VERDICT".
try_seed() {
    local seed=$1 record=$folder/$1.verdict work=$folder/$1 verdict=
    [ ! -f "$record" ] || verdict=$(<"$record")
    [[ $verdict != agree || -z $keep || $keep/seed-$seed -nt $namcc ]] || verdict=
    if [ -z "$verdict" ]; then
        mkdir -p "$work"
        verdict=$(cd "$work" && judge "$seed")
        echo "${verdict:=error}" >"$record"
    fi
    case $verdict in
    agree | skip) rm -rf "$work" ;;
    *) { echo "seed $seed: $verdict; see $work" && head -n 5 "$work/log"; } >&2 ;;
    esac
    echo "$seed $verdict"
}

if [ -n "$keep" ]; then
    cp "$here/run-prebuilt.sh" "$here/verdicts.sh" "$keep"
    cp -P "$lib"/libnam.so* "$keep"
fi

export here keep namcc headers folder
export -f judge try_seed run_program
# shellcheck disable=SC2016 # the inner shell expands it
for range in ${3//,/ }; do seq "${range%-*}" "${range#*-}"; done |
    xargs -n 1 -P "$jobs" bash -c 'try_seed "$1"' - | summarise
