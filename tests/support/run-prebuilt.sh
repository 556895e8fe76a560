#!/usr/bin/env bash
# usage: run-prebuilt.sh [FOLDER]
# Runs every test program in the folder (by default this script's own) on the default device, or on $NAM_DEVICE.
set -u

folder=${1:-$(dirname "$0")}
passed=0
failed=()

for program in "$folder"/*; do
    [[ -f $program && -x $program && $program != *.sh && $program != *.so && $program != *.so.* ]] || continue
    name=$(basename "$program")
    started=$SECONDS
    if output=$(timeout "${NAM_TEST_TIMEOUT:-300}" "$program" 2>&1); then
        passed=$((passed + 1))
        skipped=$(sed -n 's/^\[  SKIPPED \] .*\b\([0-9]\+\) test(s).*/, \1 skipped/p' <<<"$output")
        echo "ok    $name ($((SECONDS - started)) s$skipped)"
    else
        echo "FAIL  $name (status $?)"
        failed+=("$name")
        grep -vE '^\[ +(RUN|OK) +\]' <<<"$output" | tail -n 40 | sed 's/^/      /'
    fi
done

echo "$passed passed, ${#failed[@]} failed${failed[*]:+: ${failed[*]}}"
((passed > 0 && ${#failed[@]} == 0))
