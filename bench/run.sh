#!/usr/bin/env bash
# Runs the suite, the other workloads, the OpenMP programs and the matrix products. Fails if a result is wrong, or if no
# name matches.
#
#     run.sh BIN [NAME...]
set -uo pipefail

bin=${1:?usage: run.sh BIN [NAME...]}
shift
readonly no_match=2

status=$no_match
run() {
    "$@"
    case $? in
    "$no_match") ;;
    0) [ $status -ne $no_match ] || status=0 ;;
    *) status=1 ;;
    esac
    echo
}

run "$bin/suite" "$@"
run "$bin/bench" "$@"
run "$(dirname "$0")/openmp/run.sh" "$bin" "$@"
run "$(dirname "$0")/matmul/run.sh" "$bin" "$@"
exit $status
