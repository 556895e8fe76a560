#!/usr/bin/env bash
# usage: links.sh ROOT
# Checks that what the README, the changelog and the pages under docs/ refer to exists. Code blocks are skipped.
#
#   - A relative link needs its file, and its anchor needs a heading there.
#   - A backquoted path that starts with one of the project's folders, such as `src/abi/`, needs that file or folder.
#   - Under docs/internals/, a shortened path, such as `pipeline.c` or `gpu/spirv/`, must be the end of some path.
#
# shellcheck disable=SC2016 # the backquotes are Markdown's
set -euo pipefail
cd "$1"

folders=(.ci bench cmake docs examples include python scripts src tests)
paths=$(find "${folders[@]}" -type d -printf '/%p/\n' -o -printf '/%p\n')
status=0

report() { echo "$1" && status=1; }

# prose PAGE: the page with its code blocks blanked, so that lines keep their numbers.
prose() { awk '/^ *```/ { is_code = !is_code; $0 = "" } { print is_code ? "" : $0 }' "$1"; }

# anchors PAGE: the anchor that GitHub gives each heading.
anchors() { prose "$1" | LC_ALL=C sed -nE '/^#+ /{s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/; p}'; }

# check_link PAGE LINE TARGET
check_link() {
    local file=${3%%#*}
    [[ $3 != *://* ]] || return 0
    if [[ $file ]]; then file=$(dirname "$1")/$file; else file=$1; fi
    if [[ ! -e $file ]]; then
        report "$1:$2: no such file: $3"
    elif [[ $3 == *#* ]] && ! grep -qxF -- "${3#*#}" <<<"$(anchors "$file")"; then
        report "$1:$2: no such heading: $3"
    fi
}

# check_path PAGE LINE PATH
check_path() {
    if [[ $3 == */* && " ${folders[*]} " == *" ${3%%/*} "* ]]; then
        compgen -G "$3" >/dev/null || report "$1:$2: no such path: $3"
    elif [[ $1 == docs/internals/* && $3 != build/* && $3 =~ ^[^/*]+(/[^*]*)?(/|\.(c|h|cpp|def|cmake))$ ]]; then
        [[ $paths$'\n' == *"/$3"$'\n'* ]] || report "$1:$2: no path ends in: $3"
    fi
}

while read -r page; do
    while IFS=: read -r line target; do
        check_link "$page" "$line" "${target:2:-1}"
    done < <(prose "$page" | sed -E 's/`[^`]*`//g' | grep -noE '\]\([^)]+\)')
    while IFS=: read -r line span; do
        [[ ! $span =~ ^\`([[:alnum:]_./*-]+)(\ .*)?\`$ ]] || check_path "$page" "$line" "${BASH_REMATCH[1]}"
    done < <(prose "$page" | grep -noE '`[^`]+`')
done < <(find README.md CHANGELOG.md docs -name '*.md' | sort)
exit $status
