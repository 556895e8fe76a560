#!/usr/bin/env bash
# What scripts/check-layers.sh accepts and refuses.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../driver/cases.sh"

check=$here/../../scripts/check-layers.sh

make_tree() {
    mkdir -p lib/{low,left,right/inner} other
    touch lib/{low,left,right,right/inner}/a.h lib/top.h other/a.h
    printf '#include "%s"\n' a.h low/a.h lib/low/a.h ../low/a.h other/a.h >lib/left/a.c
    printf '#include "%s"\n' top.h right/inner/a.h >lib/main.c
}

test_downward_includes_pass() {
    make_tree
    quietly "$check" lib low left,right .
}

test_an_upward_include_fails_however_it_is_spelt() {
    local path
    make_tree
    for path in '"left/a.h"' '"lib/left/a.h"' '"../left/a.h"' '<lib/right/inner/a.h>' '"top.h"'; do
        printf '\n#  include %s\n' "$path" >lib/low/a.c
        refused "$check" lib low left,right .
        has_once log "low/a.c:2: low includes"
    done
}

test_layers_side_by_side_stay_apart() {
    make_tree
    echo '#include "left/a.h"' >lib/right/a.c
    quietly "$check" lib low left right .
    refused "$check" lib low left,right .
}

test_a_folder_or_a_file_inside_a_layer_can_be_one() {
    make_tree
    echo '#include "right/a.h"' >lib/right/inner/a.c
    echo '#include "top.h"' >lib/low/a.c
    quietly "$check" lib top.h low left right right/inner .
    refused "$check" lib top.h low left right/inner right .
}

test_the_order_names_every_folder_and_no_other() {
    make_tree
    refused "$check" lib low left . gone
    has log "right/a.h: is in no layer"
    has log "gone: is a layer with no file"
}

run_cases
