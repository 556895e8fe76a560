#!/usr/bin/env bash
# usage: check-units.sh NAMCC TOOLS SOURCE FLAG...
# Each nam of the source must get its forms for matrix units, in SPIR-V that the spirv-val in TOOLS accepts.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$1" "${@:4}" --emit=spirv "$3" -o "$scratch/all.spv"
"$2/spirv-val" --target-env vulkan1.3 "$scratch/all.spv"
"$2/spirv-dis" "$scratch/all.spv" | sed -n 's/.*OpEntryPoint [^"]*"\([^"]*\)".*/\1/p' >"$scratch/names"
grep -v '\.' "$scratch/names" | while read -r nam; do
    grep -x "$nam.units16" "$scratch/names"
    grep -x "$nam.units8" "$scratch/names"
done
