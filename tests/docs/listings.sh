#!/usr/bin/env bash
# usage: listings.sh NAMCC PAGE...
# Builds and runs the C and C++ listings of the pages. A program must print what its `/* prints: ... */` comments say,
# and any error that it reports must stand on the page.
#
# A listing without `main` needs a place in surroundings/PAGE.c.in, or in PAGE.cpp.in beside it. There the line `@2`
# stands for the page's second listing, and `@2.1` for that listing's first paragraph. Comments of the forms
# `/* flags: ... */` and `/* packages: ... */` give namcc's flags and pkg-config's packages.
set -euo pipefail
shopt -s nullglob

namcc=$1
shift
surroundings=$(dirname "$0")/surroundings
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# write_programs PAGE SURROUNDINGS...: writes the whole listings as listingN.c, and the filled surroundings as page.*.
write_programs() {
    awk -v folder="$scratch" '
        function paste(listing, first, last, file) {
            for (part = first; part <= last; part++) {
                printf "%s\n", text[listing, part] >file
                is_pasted[listing, part] = 1
            }
        }
        NR == FNR && /^```/ { is_listing = /^```(c|cpp)$/; if (is_listing) parts[++count] = 1; next }
        NR == FNR && is_listing && /^int main/ { is_whole[count] = 1 }
        NR == FNR && is_listing { if ($0 == "") parts[count]++; else text[count, parts[count]] = text[count, parts[count]] $0 "\n" }
        NR == FNR { next }
        { file = folder (FILENAME ~ /cpp\.in$/ ? "/page.cpp" : "/page.c") }
        !/^ *@[0-9.]+$/ { print >file; next }
        split(substr($1, 2), name, ".") == 2 { paste(name[1], name[2], name[2], file); next }
        { paste(name[1], 1, parts[name[1]], file) }
        END {
            for (listing in is_whole) paste(listing, 1, parts[listing], folder "/listing" listing ".c")
            for (key in text) {
                if (key in is_pasted) continue
                sub(SUBSEP, ".", key)
                print ARGV[1] ": no file of surroundings has @" key
                status = 1
            }
            exit status
        }' "$@"
}

comments() { sed -n "s|.*/\* $1: \(.*\) \*/|\1|p" "${@:2}"; }
in_one_line() { tr -s ' \n' ' ' <"$1" | sed 's/ $//'; }

# check PAGE SOURCE...
check() {
    local page=$1 flags packages error
    shift
    read -ra packages <<<"$(comments packages "$@")"
    read -ra flags <<<"$(comments flags "$@") ${packages:+$(pkg-config --cflags --libs "${packages[@]}")}"
    "$namcc" -Wall -Werror "$@" "${flags[@]}" -o "$scratch/program"
    "$scratch/program" >"$scratch/output" 2>"$scratch/errors" || { cat "$scratch/errors" && return 1; }
    diff <(comments prints "$@") "$scratch/output"
    while read -r error; do
        [[ $(in_one_line "$page") == *"$error"* ]] || { echo "$page does not show: $error" && return 1; }
    done < <(grep -F 'error[E' "$scratch/errors")
    echo "ok    $page ${*##*/}"
}

for page; do
    rm -f "$scratch"/*
    write_programs "$page" "$surroundings/$(basename "$page" .md)".c*.in
    for listing in "$scratch"/listing*.c; do check "$page" "$listing"; done
    [[ ! -f $scratch/page.c ]] || check "$page" "$scratch"/page.c*
done
