#!/usr/bin/env bash
# Cross-builds the runtime and the core device tests for AArch64 in FOLDER, and runs them on cpu under qemu-user.
#
#     aarch64.sh FOLDER NAMCC CLANG CMAKE [TEST...]
set -euo pipefail

folder=$(realpath -m "$1") namcc=$(realpath "$2") clang=$3 cmake=$(command -v "$4")
checkout=$(realpath "$(dirname "$0")/../..")
tests=("${@:5}")
# Not library_exact64: libgcc's complex division fuses on AArch64, so a direct call can differ in the last bit.
((${#tests[@]})) || tests=(acceptance_{arguments,errors,space} driver_signatures runtime_{flows,launches,vectors}
    compiler_{control_flow,calls,pointers,types,tiles,atomics,faults} collectives_{subgroups,per_tile} algorithms
    cpu_{lanes,blocks,generated,loops,recursion,reductions,updates,corners,streams}
    library_{exact32,text,printing,numerals})

"$checkout/scripts/unpack-debian.sh" "$folder/packages" bookworm arm64 libcmocka-dev libmpfr-dev
packages=$folder/packages/root

# Only cmocka and MPFR are taken from the packages: their C library is not the cross compiler's.
mkdir -p "$folder"/needed/{include,lib}
cp -Pu "$packages"/usr/include/{cmocka*,mpfr,aarch64-linux-gnu/gmp}.h "$folder/needed/include"
cp -Pu "$packages"/usr/lib/aarch64-linux-gnu/{libcmocka.so*,libmpfr.a,libgmp.a} "$folder/needed/lib"
cat >"$folder/needed/cmocka.pc" <<'EOF'
Name: cmocka
Description: cmocka for AArch64
Version: 1
Cflags: -I${pcfiledir}/include
Libs: -L${pcfiledir}/lib -lcmocka
EOF

# clang 19 stops _BitInt at 128 bits on AArch64, and compiler_types goes further.
PKG_CONFIG_LIBDIR=$folder/needed "$cmake" -S "$checkout" -B "$folder" -G Ninja --log-level=NOTICE \
    --toolchain "$checkout/cmake/aarch64.cmake" -DCMAKE_C_COMPILER="$clang" -DNAM_NAMCC="$namcc" \
    -DCMAKE_LIBRARY_PATH="$folder/needed/lib" -DCMAKE_C_FLAGS='-Xclang -fexperimental-max-bitint-width=256'
"$cmake" --build "$folder" --target "${tests[@]}"
pattern=$(IFS='|' && echo "^(${tests[*]})\.cpu$")
"$(dirname "$cmake")/ctest" --test-dir "$folder" --parallel "$(nproc)" --output-on-failure --no-tests=error \
    -R "$pattern"
