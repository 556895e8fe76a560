#!/usr/bin/env bash
# usage: heat.sh HEAT MPIEXEC...
# The heat solver gives the same bits on 1, 2 and 4 ranks. Seven planes leave the last of four ranks just one.
set -euo pipefail

first=
for ranks in 1 2 4; do
    output=$("${@:2}" $ranks "$1" --check /dev/null 7 12)
    echo "$output"
    grep -q '^0 cells differ' <<<"$output"
    hash=$(grep -o 'hash [0-9a-f]\{16\}' <<<"$output")
    [[ $hash == "${first:=$hash}" ]]
done
