#!/usr/bin/env bash
# usage: coverage.sh NAM_OPT
# Each pass must be in the pipeline, and have a test of its own name. The test of an optional pass must have a case in
# which it fires, and one in which it holds back.
set -euo pipefail
tests=$(dirname "$0")
status=0
lacks() { echo "$1 $2" >&2 && status=1; }

while read -r pass optional; do
    grep -qw "$pass" "$tests/../../src/compiler/pipeline.c" || lacks "$pass" "is not in pipeline.c"
    file=$(find "$tests" -name "$pass.ll")
    if [[ ! $file ]] || ! grep -q "^; RUN: .*--passes=[a-z_,]*\\b$pass\\b" "$file"; then
        lacks "$pass" "has no test"
    elif [[ $optional ]] && ! { grep -q '^;--- fires' "$file" && grep -q '^;--- holds_back' "$file"; }; then
        lacks "$pass" "needs the cases fires* and holds_back*"
    fi
done < <("$1" --list)
exit $status
