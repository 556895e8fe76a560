#!/usr/bin/env bash
# usage: listings.sh NAMCC PAGE...
# Builds and runs each C listing of the pages, which must print what its `/* prints: ... */` comments say.
set -euo pipefail

namcc=$1
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

awk -v folder="$scratch" '/^```/ { file = $0 == "```c" ? folder "/listing" ++count ".c" : ""; next } file { print >file }' "$@"
for listing in "$scratch"/*.c; do
    "$namcc" -Wall -Werror "$listing" -o "$scratch/program"
    diff <(sed -n 's|.*/\* prints: \(.*\) \*/|\1|p' "$listing") <("$scratch/program")
done
