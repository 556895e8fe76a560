# shellcheck shell=bash disable=SC2034
# What the driver's test scripts share. Each is run as `SCRIPT NAMCC CLANG CMAKE [CASE...]`, defines functions named
# test_*, and ends with run_cases. A case runs in an empty folder, and fails at its first failing command.
set -u

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
namcc=$1
clang=$2
cmake=$3
chosen=("${@:4}")
root=$(dirname "$(dirname "$namcc")")

fail() {
    echo "$*" >&2
    return 1
}

# has FILE TEXT, lacks FILE TEXT, has_once FILE TEXT
has() { grep -qaF -- "$2" "$1" || fail "$1 lacks: $2"; }
lacks() { if grep -qaF -- "$2" "$1"; then fail "$1 has: $2"; fi; }
has_once() { [[ $(grep -caF -- "$2" "$1") == 1 ]] || fail "$1 should have once: $2"; }

# Runs a command that must succeed and print nothing.
quietly() {
    "$@" >log 2>&1
    [[ ! -s log ]]
}

# Runs a command that must exit with 1, and leaves its output in `log`.
refused() {
    local status=0
    "$@" >log 2>&1 || status=$?
    ((status == 1)) || fail "the exit status is $status, not 1"
}

# prints TEXT COMMAND...: the command succeeds, and the text is the last line of its standard output.
prints() {
    "${@:2}" >log
    [[ $(tail -n 1 log) == "$1" ]] || fail "the last line is not: $1"
    lacks log Validation
}

registers_nams() { nm "$1" | grep -q nam_register_ || fail "$1 registers no nam"; }

# Writes a source with the nam `twice`, and then standard input.
nam_source() {
    printf '#include <nam.h>\nNAM void twice(const nam_space *s, int *x) { (void)s; *x *= 2; }\n' >"$1"
    cat >>"$1"
}

# program EXPRESSION [FILE]: writes a nam of that expression and a main that prints a direct call and a launch of it.
# Standard input goes before the nam.
program() {
    {
        printf '#include "%s/launch.h"\n' "$here"
        cat
        printf 'NAM void f(const nam_space *s, int *x) { *x = %s; }\n' "$1"
        printf 'int main(void) { int x = 21; f(0, &x); printf("%%d ", x); return print_result(f, 21); }\n'
    } >"${2:-main.c}"
}

# gives VALUE ARGUMENT...: namcc links in silence, and the direct call and the launch both give the value.
gives() {
    quietly "$namcc" "${@:2}"
    prints "$1 $1" ./a.out
}

run_cases() {
    local name scratch status failures=0 temporary=${TMPDIR:-/tmp}
    ((${#chosen[@]})) || mapfile -t chosen < <(compgen -A function test_)
    for name in "${chosen[@]}"; do
        scratch=$(mktemp -d -p "$temporary")
        mkdir "$scratch/case" "$scratch/tmp"
        export TMPDIR=$scratch/tmp
        (
            set -eE
            trap 'echo "line $LINENO: $BASH_COMMAND" >&2' ERR
            cd "$scratch/case"
            "$name"
            [[ -z $(ls -A "$TMPDIR") ]] || fail "temporary files were left: $(ls -A "$TMPDIR")"
        ) </dev/null
        status=$?
        if ((status)); then
            [[ ! -f $scratch/case/log ]] || tail -n 40 "$scratch/case/log"
            echo "FAIL  $name"
            failures=$((failures + 1))
        else
            echo "ok    $name"
        fi
        rm -rf "$scratch"
    done
    ((failures == 0))
}
