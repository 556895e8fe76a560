#!/usr/bin/env bash
# Runs the suite and then the other workloads. Fails if a result is wrong, or if neither has a workload that matches.
#
#     run.sh BIN [NAME...]
set -uo pipefail

bin=${1:?usage: run.sh BIN [NAME...]}
shift
readonly no_match=2

"$bin/suite" "$@"
suite=$?
echo
"$bin/bench" "$@"
bench=$?

[ $suite -ne $no_match ] || exit $bench
[ $bench -ne $no_match ] || exit $suite
exit $((suite || bench))
