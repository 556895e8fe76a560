#!/usr/bin/env bash
# The example's output is a gzip file of its input.
#
#     gzip.sh PROGRAM
set -euo pipefail

for bytes in 0 1 16384 100000; do
    # shellcheck disable=SC2094 # both only read the program
    head -c $bytes "$1" | "$1" | gunzip | cmp - <(head -c $bytes "$1")
done
