#!/usr/bin/env bash
# What holds of the pipeline as a whole: its switches, what --emit shows, that targets are independent, and that
# printed IR is a whole input.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/cases.sh"
opt=$root/bin/nam-opt

# kernel PARAMETERS BODY [MARK]: writes a.c, with the nam `f`.
kernel() { printf '#include <nam.h>\n%s void f(const nam_space *s, %s) { %s }\n' "${3:-NAM}" "$1" "$2" >a.c; }
scale() { kernel 'const float *in, float *out, float k' '*out = *in * k + 1;' "$@"; }

# The entry points that --emit shows for a.c, on one line.
forms() { "$namcc" --emit=spirv-text "$@" a.c -o - | sed -n 's/.*OpEntryPoint[^"]*"\([^"]*\)".*/\1/p' | paste -sd ' '; }

# after PASS FLAG...: the IR of a.c each time that the pass has run, without the names of temporary files.
after() { NAMCC_PRINT_AFTER=$1 "$namcc" "${@:2}" a.c -o out 2>&1 | grep -v '^; ModuleID\|^source_filename'; }
first_module() { awk '/^target datalayout/ { seen++ } seen < 2'; }

test_emit_shows_each_form_that_ships() {
    scale
    [[ $(forms) == 'f.short f f.x4 f.cell' ]]
    kernel 'nam_slice(float) in, float *out' 'for (int i = 0; i < 99; i++) *out += in.ptr[4 * i] * in.ptr[4 * i + 1];'
    [[ $(forms) == 'f.aligned f.short f f.x4.aligned f.x2.aligned f.cell' ]]
    kernel '_Atomic float *a, _Atomic double *b' '__c11_atomic_fetch_add(a, 1, 0), __c11_atomic_fetch_add(b, 1, 0);'
    [[ $(forms) == 'f.short f f.no_double_atomics f.no_double_atomics.no_float_atomics f.x4 f.x2' ]]
    kernel 'const float *in, float *out' 'nam_sync(s); *out = *in;'
    [[ $(forms) == 'f.short f f.x4' ]]
}

test_emit_compiles_what_an_object_holds() {
    scale NAM_FAST
    after emit_spirv -c >shipped
    after emit_spirv --emit=spirv >shown
    has shipped __nam_native_fmaf
    cmp shipped shown
}

test_an_optional_pass_can_be_turned_off() {
    scale
    [[ $(forms --disable-passes=plan_fusion) == 'f.short f f.x4' ]]
    [[ $(forms --disable-passes=plan_fusion,plan_coarsening) == 'f.short f' ]]
    NAMCC_TIME=1 "$namcc" --disable-passes=narrow_barriers -c a.c 2>log
    has log legalize
    lacks log narrow_barriers
}

test_no_other_pass_can() {
    scale
    for name in legalize legalise ''; do
        refused "$namcc" "--disable-passes=$name" -c a.c
        has log "'$name'"
    done
}

test_plans_for_the_gpu_leave_the_cpu_alone() {
    scale NAM_FAST
    after serialize_busy_waits -c >planned
    after serialize_busy_waits -c --disable-passes=plan_fusion,plan_coarsening >plain
    has planned 'fmul'
    cmp planned plain
}

# Each target adds fault sites for the stack of a recursive function.
test_the_cpu_leaves_the_gpu_alone() {
    printf '#include <nam.h>\nstatic int g(int n) { return n < 2 ? n : g(n - 1) ^ g(n - 2) * 3; }\n' >a.c
    printf 'NAM void f(const nam_space *s, int *x) { *x = g(*x); }\n' >>a.c
    after emit_spirv -c >with_cpu
    after emit_spirv --emit=spirv >alone
    has alone "stack overflowed"
    cmp with_cpu alone
}

# same_alone BEFORE PASS: nam-opt makes of the IR after the first pass what namcc makes with the second.
same_alone() {
    after "$1" --emit=spirv | first_module >before.ll
    after "$2" --emit=spirv | first_module >expected.ll
    "$opt" "--passes=$2" "${@:3}" before.ll | grep -v '^; ModuleID\|^source_filename' >found.ll
    # The order of a block's predecessors, which a comment shows, is not kept in text.
    diff <(sed 's/ *; preds.*//' expected.ll) <(sed 's/ *; preds.*//' found.ll)
}

test_printed_ir_is_a_whole_input() {
    cat >a.c <<'END'
#include <assert.h>
#include <nam.h>
#include <stdlib.h>
struct { const float *weights; int count; } model;
NAM void f(const nam_space *s, nam_slice(float) in, float *out, int n) {
    assert(n > 0 && "a \"quoted\" = text");
    if (n < 0) abort(), free(out);
    for (int i = 0; i < n; i++) *out += in.ptr[i * n + s->x] * model.weights[i % model.count];
}
END
    same_alone promote_locals extract_nam
    same_alone mark_global_writes bind_globals
    same_alone initialize_cell_variables find_effects
    same_alone find_order_dependence plan_privatization
    has found.ll 'effects=NAM_SLOT_READ|NAM_SLOT_CONST'
}

test_passes_in_the_wrong_order_are_an_error() {
    echo 'define void @nam.entry() { ret void }' >a.ll
    "$opt" --passes=expand_atomics,expand_intrinsics a.ll >log
    refused "$opt" --passes=expand_intrinsics,expand_atomics a.ll
    has log "expand_intrinsics may run only once atomics"
    refused "$opt" --passes=legalize,link_library a.ll
    has log "link_library may run only before every value has a legal type"
}

test_an_unknown_intrinsic_is_an_error() {
    printf '#include <nam.h>\nint __nam_lucky(void);\nNAM void f(const nam_space *s, int *x) { *x = __nam_lucky(); }\n' >a.c
    refused "$namcc" -c a.c
    has log "a.c:3:47: error[E0001]"
    echo 'declare void @nam.lucky()' >a.ll
    refused "$opt" a.ll
    has log "intrinsics.def has no"
    echo 'declare void @nam.fail(i64)' >a.ll
    refused "$opt" a.ll
    has log "is not of the type void(i32)"
}

run_cases
