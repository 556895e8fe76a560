#!/usr/bin/env bash
# What -E and the dependency files say of a source with nams, and ccache, which goes by them.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/cases.sh"

write_sources() {
    mkdir system
    echo '#define GAIN 2' >"device only.h"
    echo '#define BIAS 3' >system/bias.h
    echo '#define OFFSET 4' >helper.h
    printf A >embedded
    printf '#include "helper.h"\nint helper(int x) { return x + OFFSET + 5; }\n' >helper.c
    cat >a.c <<'END'
#include <nam.h>
#ifdef __NAM_DEVICE__
#include "device only.h"
#include <bias.h>
static const char letters[] = {
#embed "embedded"
};
#define VALUE (GAIN * 100 + BIAS + letters[0] * 6)
#else
#define VALUE 0
#endif
int helper(int);
NAM void f(const nam_space *s, float *x) { *x = (float)helper(VALUE) / *x; }
END
    flags=(-isystem system --with=helper.c a.c)
}

edits=('s/100/101/ a.c' 's/2/7/ device?only.h' 's/3/8/ system/bias.h' 's/A/B/ embedded' 's/5/9/ helper.c'
    's/4/1/ helper.h' 's/^NAM/NAM_FAST/ a.c')

# shellcheck disable=SC2086 # an edit is a script and a pattern
apply() { sed -i $1; }

# A copy whose library and headers can be changed.
copy_installation() {
    mkdir -p nam/{bin,lib}
    cp "$namcc" nam/bin
    cp -RL "$root/include" nam
    cp -R "$root/lib/nam" nam/lib
    namcc=$PWD/nam/bin/namcc
}

change_library() { "$(dirname "$clang")/opt" -passes='default<O1>' "$root/lib/nam/device.bc" -o nam/lib/nam/device.bc; }
change_header() { printf '#ifdef __NAM_DEVICE__\nextern int changed;\n#endif\n' >>nam/include/nam.h; }

counted() { ccache --print-stats | awk -v name="$1" '$1 == name { print $2 }'; }

# follows_edits HIT FLAG...: each edit is a miss, and building again is a hit of that kind.
follows_edits() {
    local edit misses=0
    export CCACHE_DIR=$PWD/cache CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime
    write_sources
    copy_installation
    for edit in true "${edits[@]/#/apply }" change_library change_header; do
        if [[ $edit == apply* ]]; then apply "${edit#apply }"; else $edit; fi
        ccache "$namcc" "${@:2}" "${flags[@]}" -c -o built.o
        misses=$((misses + 1))
        (($(counted cache_miss) == misses)) || fail "stale after: $edit"
        ccache "$namcc" "${@:2}" "${flags[@]}" -c -o built.o
        (($(counted "$1") == misses)) || fail "no hit after: $edit"
    done
    "$namcc" "${flags[@]}" -c -o fresh.o
    cmp built.o fresh.o
}

test_ccache_preprocessor_mode() { CCACHE_NODIRECT=1 follows_edits preprocessed_cache_hit; }
test_ccache_direct_mode() { follows_edits direct_cache_hit; }
test_ccache_depend_mode() { CCACHE_DEPEND=1 follows_edits direct_cache_hit -MD; }

# The host's text of this helper stays the same.
test_ccache_follows_a_helpers_device_code() {
    export CCACHE_DIR=$PWD/cache CCACHE_NODIRECT=1
    printf '#ifdef __NAM_DEVICE__\nint gain(void) { return 2; }\n#endif\n' >helper.c
    ccache "$namcc" -c helper.c
    ccache "$namcc" -c helper.c
    sed -i s/2/3/ helper.c
    ccache "$namcc" -c helper.c
    (($(counted cache_miss) == 2 && $(counted preprocessed_cache_hit) == 1))
}

test_output_without_linemarkers_follows_edits() {
    write_sources
    local edit
    for edit in "${edits[@]}"; do
        "$namcc" -E -P "${flags[@]}" >before
        apply "$edit"
        "$namcc" -E -P "${flags[@]}" >after
        if cmp -s before after; then fail "the same after: $edit"; fi
    done
    "$namcc" -E -P --checked "${flags[@]}" >checked
    if cmp -s after checked; then fail "the same with --checked"; fi
}

test_output_is_c_and_the_rest_is_clangs() {
    local plain=("$clang" -D__NAMCC__ -isystem "$root/include")
    echo '#define ONE 1' >$'dé "ja" $vu#.h'
    nam_source a.c <<<$'#ifdef __NAM_DEVICE__\n#include <dé "ja" $vu#.h>\n#endif // no newline\\'
    "$namcc" -w -I. -E a.c -o a.i
    has a.i '\"ja\" '$'$vu#.h'
    quietly "$clang" -Wall -Wextra -Werror -c a.i
    "$namcc" -w -I. -E -x c - <a.c >piped
    has piped nam_device_code_
    cmp <("$namcc" -w -E -dM a.c) <("${plain[@]}" -w -E -dM a.c)
    printf '#include <nam.h>\nint x;\n' >none.c
    cmp <("$namcc" -E none.c) <("${plain[@]}" -E none.c)
    echo 'SECTIONS { . = 0x10; }' >script
    cmp <("$namcc" -E -P -x c - <script) <("$clang" -E -P -x c - <script)
}

test_dependencies_alone_have_the_devices_files() {
    write_sources
    local file
    "$namcc" -MM "${flags[@]}" >user
    "$namcc" -M "${flags[@]}" >all
    for file in 'device\ only.h' embedded helper.c helper.h device.bc; do
        has user "$file"
        has all "$file"
    done
    has all bias.h
    lacks user bias.h
}

run_cases
