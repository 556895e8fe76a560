#!/usr/bin/env bash
# Whatever the flags, the host and the device compile the same program.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/cases.sh"

# agrees EXPRESSION VALUE FLAG...: a nam and a direct call both give the value. Standard input goes before the nam.
agrees() {
    {
        printf '#include "%s/launch.h"\n' "$here"
        cat
        printf 'NAM void f(const nam_space *s, int *x) { *x = %s; }\n' "$1"
        printf 'int main(void) { int x = 1; f(0, &x); printf("%%d ", x); return print_result(f, 1); }\n'
    } >a.c
    quietly "$namcc" "${@:3}" a.c
    prints "$2 $2" ./a.out
}

# Those of arithmetic and of SIMD differ by design, and only assembly has a use for that of CFI.
macros_of() {
    "$namcc" "$@" -dM -E -x c /dev/null | cut -d ' ' -f 2- |
        grep -vE '^(__(MMX|SSE|ARM_NEON|NO_MATH_ERRNO|GCC_HAVE_DWARF2_CFI_ASM)|[A-Za-z0-9_]*\()'
}

test_predefined_macros_agree() {
    local flags name value sets=(-O0 -O2 -Os '-Oz -fno-inline' '-O1 -O0' '-O2 -D_FORTIFY_SOURCE=2' -fopenmp
        '-fopenmp -fopenmp-version=45' -fopenmp-simd -pthread -fstack-protector -fstack-protector-strong
        -fstack-protector-all -fexceptions -ffreestanding -fno-pie '-fPIC -shared' -static -funsigned-char -fshort-wchar
        -g -fprofile-generate -fcf-protection)
    # shellcheck disable=SC2086 # each set is several flags
    for flags in "${sets[@]}"; do macros_of -w $flags; done | cut -d ' ' -f 1 | sort -u >names
    has names __OPTIMIZE_SIZE__
    for flags in "${sets[@]}"; do
        # shellcheck disable=SC2086
        macros_of -w $flags >host
        {
            cut -d ' ' -f 1 host | sort | comm -13 - names | sed 's/.*/#ifdef &\n#error & is defined\n#endif/'
            while read -r name value; do
                [[ $value =~ ^[0-9]+$ ]] || name="defined $name" value=1
                printf '#if !(%s == %s)\n#error %s differs\n#endif\n' "$name" "$value" "$name"
            done <host
            nam_source /dev/stdout </dev/null | cat
        } >a.c
        # shellcheck disable=SC2086
        quietly "$namcc" -w $flags --emit=spirv a.c || fail "with $flags"
    done
}

test_the_language_agrees() {
    agrees '(char)(*x * 200)' 200 -funsigned-char
    agrees 'sizeof(enum e) * 10 + sizeof L""' 12 -fshort-enums -fshort-wchar <<<'enum e { A };'
    agrees 'sizeof(struct p)' 5 -fpack-struct=1 -include nam.h <<<'struct p { char c; int i; };'
    agrees '*x + 0x7fffffff < *x' 1 -O2 -fwrapv
    agrees '_Generic("", char *: 1, const char *: 2)' 2 -Wwrite-strings
    agrees 'unset(*x)' 0 -O2 -ftrivial-auto-var-init=zero <<<'static int unset(int i) { int a[4]; return a[i]; }'
}

test_pedantic_errors_hide_extensions_from_both() {
    agrees '__has_extension(c_fixed_enum) + __has_extension(gnu_asm_goto_with_outputs) + 2' 2 -pedantic-errors
}

test_a_programs_own_builtins_are_called() {
    local own='int abs(int x) { return x + 10; } float fabsf(float x) { return x + 20; }'
    agrees 'abs(*x) + (int)fabsf(*x)' 32 <<<"$own"
    agrees 'abs(*x) + (int)fabsf(*x)' 32 -ffreestanding <<<"$own"
    agrees 'abs(*x)' 11 -fno-builtin-abs <<<"$own"
    echo "$own" >own.c
    agrees 'abs(*x)' 11 -O2 own.c <<<'int abs(int);'
    agrees 'round(*x) + log2(8) + fabs(*x) + lround(*x)' 1112 -O2 <<'EOF'
#include <math.h>
double round(double x) { return 10; }
double log2(double x) { return 100; }
double fabs(double x) { return 1000 + __builtin_fabs(x); }
EOF
}

test_the_c_library_is_neither_inlined_nor_fortified() {
    agrees 'digits(*x)' 142 -O2 -D_FORTIFY_SOURCE=2 <<'EOF'
#include <stdlib.h>
#include <string.h>
static int digits(int x) {
    char text[8], copy[8];
    snprintf(text, sizeof text, "%d4%d", x, _FORTIFY_SOURCE);
    if (!x) putchar('0');
    return atoi(strcpy(copy, text));
}
EOF
}

test_sanitizers_show_on_both_sides() {
    local sanitizer
    for sanitizer in address thread memory undefined_behavior; do
        nam_source a.c <<EOF
_Static_assert(__has_feature(${sanitizer}_sanitizer), "it is on");
void __asan_poison_memory_region(const volatile void *, size_t);
NAM void annotates(const nam_space *s, int *x) { __asan_poison_memory_region(x, 0); *x += 1; }
EOF
        quietly "$namcc" -fsanitize="${sanitizer%_behavior}" -c a.c
    done
}

test_a_precompiled_header_reaches_the_device() {
    echo '#define STRIDE 16' >all.h
    quietly "$namcc" all.h -o saved.pch
    agrees STRIDE 16 -include-pch saved.pch <<<$'#ifndef STRIDE\n#define STRIDE 1\n#endif'
}

test_simd_alone_needs_no_openmp_runtime() {
    agrees 'sum(*x + 9)' 45 -O2 -Wall -fopenmp-simd <<'EOF'
static int sum(int n) {
    int total = 0;
#pragma omp simd reduction(+ : total)
    for (int i = 0; i < n; i++) total += i;
    return total;
}
EOF
}

test_matrix_types() {
    agrees 'trace(*x)' 16 -fenable-matrix <<'EOF'
typedef float matrix __attribute__((matrix_type(2, 2)));
static int trace(int x) {
    float elements[] = {(float)x, 1, 2, 3};
    matrix a = __builtin_matrix_column_major_load(elements, 2, 2, 2);
    __builtin_matrix_column_major_store(a * __builtin_matrix_transpose(a) + 0.5f, elements, 2);
    return (int)(elements[0] + elements[3]);
}
EOF
}

test_overflow_traps_on_both_sides() {
    agrees '*x + 41' 42 -ftrapv
    nam_source a.c <<<"#include \"$here/launch.h\"
int main(void) { return print_result(twice, 1 << 30); }"
    quietly "$namcc" -ftrapv a.c
    refused ./a.out
    has log E4001
}

run_cases
