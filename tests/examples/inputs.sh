#!/usr/bin/env bash
# The examples that read files, on files as people save them.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../driver/cases.sh"

cg=$root/examples/cg
filter=$root/examples/filter
banner='%%MatrixMarket matrix'

# Each of these is (2 -1 0; -1 2 -1; 0 -1 2), for which x is (1.5, 2, 1.5).
test_matrices_in_every_form() {
    local form forms=(
        "$banner coordinate real symmetric\n3 3 5\n1 1 2\n2 1 -1\n2 2 2\n3 2 -1\n3 3 2\n"
        "\xEF\xBB\xBF${banner^^} Coordinate Integer Symmetric\r\n%\r\n\r\n 3\t3 5 \r\n3 3 +2\r\n1 2 -1 % up\r\n2 3 -1\r\n2 2 2\r\n1 1 2"
        "$banner coordinate real general\r3 3 9\r1 1 .2D+01\r1 2 -1\r2 1 -1.\r2 2 1.5\r2 2 .5\r2 3 -1\r3 2 -1\r3e0 3e0 2\r1 3 0\r"
        "$banner array real symmetric\n3 3\n2\n-1\n0\n2\n-1\n2\n\n"
        "$banner array real general\n3 3\n2\n-1\n0\n-1\n2\n-1\n0\n-1\n2\n"
    )
    for form in "${forms[@]}"; do
        printf '%b' "$form" | "$cg" - x.mtx >log
        has log "3 unknowns, 7 nonzeros"
        [[ $(awk 'NR > 2 { printf "%.9g ", $1 }' x.mtx) == "1.5 2 1.5 " ]]
    done
}

# matrix_refused TEXT MESSAGE
matrix_refused() {
    printf '%b' "$1" >a.mtx
    refused "$cg" a.mtx
    has log "$2"
}

test_bad_matrices_have_their_cause_named() {
    local start="$banner coordinate real symmetric\n2 2 3\n1 1 1\n"
    matrix_refused "" "the file is empty"
    matrix_refused "\x1F\x8B\x08\0" "compressed"
    matrix_refused "\xFF\xFE%\0%\0" "UTF-16"
    matrix_refused "2 2 2\n" "a.mtx:1: expected a first line"
    matrix_refused "$banner coordinate complex hermitian\n" "the values are complex"
    matrix_refused "$banner coordinate real skew-symmetric\n" "not symmetric"
    matrix_refused "$banner coordinate real general\n2 3 2\n" "a.mtx:2: the matrix is 2 x 3"
    matrix_refused "$banner coordinate real general\n2 2 3\n1 1 1\n2 1 5\n2 2 1\n" "(2, 1) is 5, and (1, 2) is 0"
    matrix_refused "${start}2 1 0,5\n" 'a.mtx:4: "0,5" is no finite number; use decimal points'
    matrix_refused "${start}2 1 nan\n" "no finite number"
    matrix_refused "${start}0 1 1\n" '"0" is no whole number from 1 to 2'
    matrix_refused "${start}2,1,1\n" "3 numbers, with spaces between"
    matrix_refused "${start}2 1 1\n" "cut short"
    matrix_refused "${start}2 1 1\n1 2 1\n" "holds one triangle"
    matrix_refused "${start}2 1 0\n2 2 1\n2 2 1\n" "more entries than the 3 stated"
    matrix_refused "${start}2 1 1\n2 2 -1\n" "(2, 2) is -1"
    matrix_refused "${start}2 1 -3\n2 2 1\n" "not positive definite: in step 1"
}

# Each of these is 3 x 2 pixels of one grey, which the filter must leave as they are.
test_pictures_of_every_kind() {
    "$filter" "$here/../examples/pictures/rgb.png" expected.png >log
    for picture in "$here"/../examples/pictures/*; do
        "$filter" "$picture" out.png >log
        cmp expected.png out.png
    done
}

test_bad_pictures_have_their_cause_named() {
    local picture=$here/../examples/pictures/rgb.png
    refused "$filter" absent.png out.png
    has log "absent.png: No such file"
    head -c 45 "$picture" >cut.png
    refused "$filter" cut.png out.png
    has log "cut.png: Corrupt PNG"
    echo "<html>" >page.png
    refused "$filter" page.png out.png
    has log "not of any known type"
    [[ ! -e out.png ]]
    refused "$filter" "$picture" /dev/full
    has log "No space left"
    refused "$filter" "$picture" out.png 2.5
    has log "not a whole number from 1 to 50"
}

run_cases
