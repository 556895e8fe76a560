#!/usr/bin/env bash
# Compiles C files that have no nams with namcc and with clang, in turn, and prints the least CPU time of nine runs as a
# Markdown table.
#
#     plain-files.sh NAMCC CLANG FILE...
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C TIMEFORMAT='%U %S'

namcc=${1:?usage: plain-files.sh NAMCC CLANG FILE...} clang=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

echo '| file           |    namcc |    clang | ratio |'
echo '|----------------|---------:|---------:|------:|'
for file in "${@:3}"; do
    for _ in {1..9}; do
        for compiler in "$namcc" "$clang"; do { time "$compiler" -O2 -w -c "$file" -o "$scratch/out.o"; } 2>&1; done
    done | awk -v name="${file##*/}" '
        { side = NR % 2; if (NR <= 2 || $1 + $2 < least[side]) least[side] = $1 + $2 }
        END { printf "| %-14s | %6.3f s | %6.3f s | %5.2f |\n", name, least[1], least[0], least[1] / least[0] }'
done
