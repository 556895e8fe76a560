#!/usr/bin/env bash
# usage: porting.sh NAMCC CC PAGE
# Builds the page's C listing with a plain compiler, and then applies each of its diffs in turn. Each version must print
# what the first does.
set -euo pipefail

namcc=$1 cc=$2 page=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

awk '/^```/ { file = /^```c$/ ? "program.c" : /^```diff$/ ? "step" (++steps) ".diff" : ""; next }
     file { print >file }' "$page"

run() { ./program && ./program 37 25 0.04; }

"$cc" -O2 -ffp-contract=off -Wall -Werror program.c -o program
run >serial
for step in step*.diff; do
    patch --quiet --fuzz=0 program.c "$step"
    "$namcc" -O2 -Wall -Werror program.c -o program
    run | diff serial -
done
"$namcc" --checked program.c -o program
run | diff serial -
