#!/usr/bin/env bash
# usage: run.sh NAM_BIN LLVM_BIN TEST.ll
# Runs a FileCheck test. Each case starts with a line `;--- name`, and is a module of its own for x86-64. In its
# `; RUN:` lines, %s is the case and %S the folder that holds all the cases, under their names.
set -euo pipefail
PATH=$1:$2:$PATH
cases=$(mktemp -d)
trap 'rm -rf "$cases"' EXIT

# The leading lines keep FileCheck's line numbers those of the test, and leave the first line free.
split-file --leading-lines "$3" "$cases"
sed -i '1c target triple = "x86_64-pc-linux-gnu" target datalayout = "e-m:e-i64:64-i128:128-n8:16:32:64-S128"' "$cases"/*

ran=0
for case in "$cases"/*; do
    while read -r command; do
        command=${command//%s/$case}
        bash -o pipefail -c "${command//%S/$cases}" </dev/null || { echo "$3: case ${case##*/} fails" >&2 && exit 1; }
        ran=$((ran + 1))
    done < <(sed -n 's/^; RUN: //p' "$case")
done
((ran)) || { echo "$3 has no RUN line" >&2 && exit 1; }
