#!/usr/bin/env bash
# nam-info, in an environment whose one Vulkan driver is lavapipe.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../driver/cases.sh"

info=$root/bin/nam-info

test_lists_devices_and_marks_the_default() {
    "$info" >log
    has_once log "(default)"
    grep -qE '^[0-9]+: llvmpipe.*\(default\)$' log
    has log "tile memory       32 KiB"
    has log "No GPU is usable"
    has log "VK_ICD_FILENAMES is set"
}

test_shows_what_is_disabled() {
    "$info" >log
    lacks log "lacks             float16"
    NAM_DISABLE=float16,large-limits "$info" >log
    has log "lacks             float16 (shaderFloat16)"
    has log "largest tile      128 cells"
}

test_names_a_missing_driver() {
    VK_ICD_FILENAMES=$PWD/none.json refused "$info"
    has log "Vulkan: the Vulkan loader found no driver"
    has log mesa-vulkan-drivers
}

test_refuses_an_unknown_default() {
    NAM_DEVICE=abacus refused "$info"
    has log 'error[E3000]: no device matches "abacus"'
    lacks log "(default)"
}

test_options() {
    "$info" --help >log
    has log usage:
    prints "nam-info $(pkg-config --modversion "$root/nam.pc")" "$info" --version
    if "$info" --abacus >log 2>&1; then fail "it took an unknown option"; fi
}

run_cases
