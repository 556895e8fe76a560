#!/bin/sh
# The other tests would pass with no tuning at all. This one looks at the code.
set -eu
namcc=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

expect_loads() {
    printf '#include <nam.h>\nNAM void f(const nam_space *s, nam_slice(float) in, float *out) { %s }\n' "$2" >"$work/f.c"
    NAMCC_PRINT_AFTER=pipeline_loads "$namcc" -c "$work/f.c" -o "$work/f.o" 2>"$work/ir"
    loads=$(sed '/^}/q' "$work/ir" | grep -c 'load float')
    [ "$loads" -eq "$1" ] || { echo "$loads loads, not $1, for: $2" >&2 && exit 1; }
}

expect_loads 12 'float t = 0; for (size_t i = s->x; i < in.len; i += s->size_x) t += in.ptr[i]; *out = t;'
expect_loads 7 'float t = 0; for (size_t i = 0; i < (size_t)in.ptr[s->x]; i++) t += in.ptr[i]; *out = t;'
expect_loads 2 'float u = 0; for (size_t i = 0; i < in.len; i += 64) { float t = in.ptr[i + s->x]; nam_sync(s); u += t; } *out = u;'
expect_loads 1 'size_t i = s->x; while (in.ptr[i] > 0) i++; *out = i;'
expect_loads 8 '*out = in.ptr[s->x] + in.ptr[s->x + 1];'

# A barrier's semantics are 24840 for tile memory alone, and 64 more with device memory.
expect_semantics() {
    printf '#include <nam.h>\nNAM void f(const nam_space *s, nam_slice_mut(int) a, nam_slice_mut(int) b, %s) { %s }\n' \
        '_Atomic int *flag' "$2" >"$work/f.c"
    "$namcc" --emit=spirv-text "$work/f.c" -o "$work/f.spvasm"
    grep -q "OpControlBarrier.*_$1\$" "$work/f.spvasm" || { echo "no barrier with $1 for: $2" >&2 && exit 1; }
}

expect_semantics 24840 'a.ptr[s->x] = 1; nam_sync(s); b.ptr[s->x] = 2;'
expect_semantics 24904 'a.ptr[s->x] = 1; nam_sync(s); b.ptr[s->x] = a.ptr[s->x ^ 1];'
expect_semantics 24904 'b.ptr[s->x] = a.ptr[s->x ^ 1]; nam_sync(s); a.ptr[s->x] = 1;'
expect_semantics 24904 'for (size_t i = 0; i < b.len; i++) { a.ptr[s->x ^ i] = 1; nam_sync(s); }'
expect_semantics 24904 'a.ptr[s->x] = 1; nam_sync(s); __atomic_thread_fence(__ATOMIC_RELEASE); *flag = 1;'
