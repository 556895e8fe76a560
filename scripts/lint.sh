#!/usr/bin/env bash
# Checks the tracked files, or those under the given paths: clang-format and clang-tidy for C, with clang's static
# analyser under src/; ShellCheck for scripts; and ruff and mypy for Python, which it installs in BUILD from PyPI. Runs
# at the top of the checkout, on a configured build folder.
#
#     lint.sh BUILD [PATH...]
set -uo pipefail

export build=${1:?usage: lint.sh BUILD [PATH...]}
shift
paths=("${@:-.}")

# The acceptance programs are a fixed contract, and the refusal tests are wrong on purpose.
files() {
    git ls-files -- "${paths[@]}" ':!tests/acceptance/*.[ch]' ':!tests/*/refused.c' | grep -E "$1"
}
sources() { files "$1" | xargs -r -d '\n' grep -L '// error: E[0-9]' --; }

# CMake's list of commands lacks what namcc or a custom command builds, so those files get their flags here.
# shellcheck disable=SC2317 # xargs calls it
tidy() {
    local file=$1 options=(--quiet) flags=(-std=gnu11 -D_GNU_SOURCE -Iinclude -Isrc)
    if [[ $file == src/* ]]; then
        # At its full depth the analyser takes seconds a file.
        options+=('--checks=clang-analyzer-*,-clang-analyzer-optin.*,-clang-analyzer-security.insecureAPI.*'
            --extra-arg={-Xclang,-analyzer-config,-Xclang,'mode=shallow,max-nodes=20000'})
    fi
    case $file in
    src/device/*) flags+=(-fno-builtin -D__NO_INLINE__ -D__NO_CTYPE -DREAL_BITS=64) ;;
    src/algorithms/matmul/units.c) flags+=(-DT=_Float16 -DSIDE=64) ;;
    src/algorithms/matmul/copy.c) flags+=(-DT=uint16_t) ;;
    src/algorithms/*) flags+=(-DNUMBER=f32 -DKEY_BITS=64 -DBITS=64 -DKIND=mixed) ;;
    # gcc's omp.h, less a form of attribute that clang lacks.
    bench/peers/openmp.c) flags+=(-Ibench -idirafter "$(gcc -print-file-name=include)" '-D__malloc__(f)=') ;;
    bench/openmp/*) flags+=(-fopenmp -Ibench -Ibench/openmp "-I$build/bench") ;;
    examples/chat/*) read -ra flags <<<"${flags[*]} $(pkg-config --cflags glib-2.0 jansson | sed 's/-I/-isystem/g')" ;;
    bench/*) flags+=(-Ibench -Iexamples) ;;
    tests/modules/*) flags+=(-Itests/support -U_GNU_SOURCE -DVERSION=1 '-DBUILT_IN=""') ;;
    tests/csmith/*) flags+=(-DEXPECTED=0) ;;
    tests/install/consumer/*) flags+=(-Itests/install/consumer/settings -DSIGN=1 -DOFFSET=0) ;;
    tests/openmp/* | examples/poisson.c) flags+=(-fopenmp -Itests/support) ;;
    tests/*) flags+=(-Itests/support) ;;
    esac
    if grep -qF "\"$PWD/$file\"" "$build/compile_commands.json"; then
        options+=(-p "$build")
    else
        options+=(-- "${flags[@]}")
    fi
    local output
    output=$(clang-tidy-19 "$file" "${options[@]}" 2>&1) && return
    grep -vE '^[0-9]+ warnings? generated' <<<"$output"
    return 1
}
export -f tidy

status=0
check() { xargs -r -d '\n' "$@" || status=1; }

check clang-format-19 --dry-run --Werror < <(sources '\.(c|h|cpp|cu|cuh)$')
check shellcheck --external-sources --source-path=SCRIPTDIR < <(files '\.sh$|^\.ci/run$')
if [[ -n $(files '\.pyi?$') ]]; then
    tools=$build/python-lint
    scripts/python-tools.sh "$tools" scripts/lint-requirements.txt || exit 1
    "$tools/bin/ruff" check --quiet --no-cache || status=1
    "$tools/bin/ruff" format --check --quiet --no-cache || status=1
    "$tools/bin/mypy" --cache-dir "$tools/cache" --no-error-summary || status=1
fi
# Only the slow tests fetch the headers that tests/libraries/archives/ needs.
# shellcheck disable=SC2016 # the inner shell expands it
check -n 1 -P "$(nproc)" bash -c 'tidy "$1"' - < <(sources '\.c$' | grep -v archives/)
exit $status
