#!/usr/bin/env bash
# Runs the Csmith programs that `sweep.sh -k` left beside this script, $JOBS at a time, on the default device.
set -euo pipefail
cd "$(dirname "$0")"
source ./verdicts.sh

try_program() {
    : >"$1.log"
    local verdict
    verdict=$(run_program "./$1" "$1.log")
    [ "$verdict" = agree ] || { echo "$1: $verdict" && tail -n 5 "$1.log"; } >&2
    echo "${1#seed-} $verdict"
}
export -f try_program run_program
export LD_LIBRARY_PATH=$PWD${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

# shellcheck disable=SC2016 # the inner shell expands it
printf '%s\n' seed-*[0-9] | xargs -n 1 -P "${JOBS:-$(nproc)}" bash -c 'try_program "$1"' - | summarise
