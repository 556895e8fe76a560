#!/usr/bin/env bash
# Fetches a library's source package from Debian, builds it unmodified with its own build system and CC=namcc, and links
# FOLDER/LIBRARY/test with its static archives. For zlib it links the example FOLDER/zlib/gzip too.
#
#     build.sh FOLDER zlib|cjson|libgsm|libyaml NAMCC CMAKE
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd) library=$2 namcc=$3 cmake=$4
project=$here/../../..
"$project/scripts/unpack-debian.sh" "$1/$library" bookworm source "$library"
cd "$1/$library"
rm -rf build
mkdir build
export CC=$namcc MAKEFLAGS=-j2

with_cmake() {
    "$cmake" -S root -B build -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=OFF -DCMAKE_POLICY_VERSION_MINIMUM=3.5 "$@"
    "$cmake" --build build
}

case $library in
zlib)
    (cd build && ../root/configure --static && make libz.a)
    flags=(-Ibuild -Iroot -Lbuild -lz)
    "$namcc" -O2 -Wall -Wextra -Werror "$project/examples/gzip/gzip.c" "${flags[@]}" -o gzip
    ;;
cjson)
    with_cmake -DENABLE_CJSON_UTILS=ON -DENABLE_CJSON_TEST=OFF
    # It keeps the place of the last error in a global.
    flags=(--private-globals -Iroot build/libcjson_utils.a build/libcjson.a)
    ;;
libgsm)
    cp -R root/. build
    make -C build CC="$namcc" ./lib/libgsm.a
    flags=(-Ibuild/inc build/lib/libgsm.a)
    ;;
libyaml)
    with_cmake -DBUILD_TESTING=OFF
    flags=(-Iroot/include build/libyaml.a)
    ;;
*) echo "build.sh: no library is called $library" >&2 && exit 2 ;;
esac

support=$project/tests/support
"$namcc" -O2 -I"$support" "$here/$library.c" "$support/harness.c" "${flags[@]}" -lcmocka -o test
