#!/usr/bin/env bash
# Objects, libraries and plug-ins of another release are refused with E1012, and told to rebuild.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../driver/cases.sh"

sources=$here/../runtime/releases
advice="rebuild its object or library with Nam"

# other_headers RELEASE: a copy of the headers, as that release would have them. Release 0 marks no call, like 0.1.0.
other_headers() {
    rm -rf other
    cp -rL "$root/include" other
    sed -i -E "s/^(#define NAM_RELEASE_) [0-9]+/\1 $1/" other/nam/base.h
}

# An object in which each descriptor has another fingerprint, and with it a layout that libnam cannot know.
other_object() {
    "$namcc" -fPIC -S "$sources/nams.c" -o nams.s
    sed -E '/^__nam_descriptor_[0-9]+:/{n;s/"/"OLD!/}' nams.s >other.s
    has other.s 'OLD!'
    "$clang" -c other.s -o other.o
}

test_the_same_release_runs() {
    "$namcc" "$sources"/{main,calls,nams}.c -o program
    prints "calls 0, launch 0" ./program
}

test_a_program_of_another_release_opens_no_device() {
    local release
    for release in 0 99; do
        other_headers $release
        "$clang" -Iother -c "$sources/main.c"
        "$namcc" main.o "$sources"/{calls,nams}.c -o program
        refused ./program
        has_once log "main.c:$(grep -n nam_open "$sources/main.c" | cut -d: -f1): error[E1012]"
        has log "$advice"
    done
}

# calls.c has no nam, and so registers nothing.
test_each_call_of_another_release_is_refused() {
    other_headers 99
    "$clang" -Iother -fPIC -shared "$sources/calls.c" -o libcalls.so
    "$namcc" -shared-libnam "$sources"/{main,nams}.c ./libcalls.so -o program
    prints "calls 1012, launch 0" ./program 2>errors
    has errors "$advice"
}

test_a_nam_of_another_release_is_not_launched() {
    other_object
    "$namcc" "$sources"/{main,calls}.c other.o -o program
    prints "calls 0, launch 1012" ./program 2>errors
    has_once errors "$advice"
}

test_a_plug_in_of_another_release_is_not_launched() {
    other_object
    "$namcc" -shared other.o -o plugin.so
    "$namcc" -shared-libnam "$sources"/{main,calls,nams}.c -o program
    prints "calls 0, launch 1012" ./program ./plugin.so 2>errors
    has_once errors "$advice"
}

# The stand-in for libnam 0.1 has every name but the one that marks later releases.
test_a_library_that_makes_no_check_does_not_link() {
    local mark
    mark=$(awk '$2 == "NAM_LIBRARY_MARK_" { print $3 }' "$root/include/nam/base.h")
    objcopy --localize-symbol="$mark" "$root/lib/libnam.a" libold.a
    "$namcc" -O2 -c "$sources"/{main,calls,nams}.c
    refused "$clang" main.o calls.o nams.o libold.a -lm
    has log E1012
    has log rebuild
    has log main.c
    has log calls.c
    has log nams.c
}

test_the_fingerprint_follows_the_declarations() {
    local seen=() edit
    mkdir -p src include/nam
    cp -r "$here/../../src/abi" src
    cp "$root/include/nam/flow.h" include/nam
    for edit in '' '/* A comment, with a * in it. */' 'enum { NAM_NEW_FLAG = 1 };'; do
        echo "$edit" >>src/abi/launch.h
        "$cmake" -DPROJECT_{SOURCE,BINARY}_DIR="$PWD" -DPROJECT_VERSION_{MAJOR,MINOR}=0 \
            -P "$here/../../cmake/Fingerprint.cmake"
        seen+=("$(grep 'nam_abi_fingerprint =' fingerprint.c)")
    done
    [[ ${seen[0]} == "${seen[1]}" && ${seen[1]} != "${seen[2]}" ]]
}

run_cases
