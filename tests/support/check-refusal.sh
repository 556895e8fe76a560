#!/usr/bin/env bash
# usage: check-refusal.sh NAMCC FILE.c
# Checks that namcc refuses a source as its comments say:
#
#     // error: E0011     this line gets this error; no unmarked line gets any, and each error has a line of help
#     // note: text       the text is somewhere in the output
#     // flags: -a -b     more flags for namcc, which runs in the file's folder
set -u

namcc=$1
cd "$(dirname "$2")" || exit
file=$(basename "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
    printf '%s\n\n%s: %s\n' "$output" "$file" "$1"
    exit 1
}

read -ra flags <<<"$(sed -n 's|.*// flags: ||p' "$file" | tr '\n' ' ')"
output=$("$namcc" "${flags[@]}" -c "$file" -o "$scratch/out.o" 2>&1)
status=$?
((status == 1)) || fail "the exit status is $status, not 1"
[[ -z $(ls -A "$scratch") ]] || fail "a file was left behind"

expected=$(grep -no '// error: E[0-9]\{4\}' "$file" | sed "s|^\([0-9]*\):// error: |$file:\1 |" | sort)
found=$(sed -n 's/^\(\.\/\)\?\(.*:[0-9]*\):[0-9]*: error\[\(E[0-9]*\)\].*/\2 \3/p' <<<"$output" | sort)
[[ -n $expected ]] || fail "no line is marked"
[[ $found == "$expected" ]] || fail "expected ${expected//$'\n'/, } but found ${found//$'\n'/, }"
(($(grep -c '^help: ' <<<"$output") == $(wc -l <<<"$found"))) || fail "an error has no line of help"

# The quoted source lines are left out, or they would match their own comments.
messages=$(grep -vE '^ *[0-9]* \| ' <<<"$output")
while IFS= read -r note; do
    grep -qF -- "$note" <<<"$messages" || fail "the output lacks: $note"
done < <(sed -n 's|.*// note: ||p' "$file")
