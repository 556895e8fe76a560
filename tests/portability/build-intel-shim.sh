#!/bin/sh
# Builds FOLDER/libintel_noop_drm_shim.so, which Debian does not package, from Debian's source of Mesa. That takes a few
# minutes, once. Mesa needs a recent Meson, so one is unpacked too. Both go again when the shim is built.
#
#     build-intel-shim.sh FOLDER SUITE
set -eu

mkdir -p "$1"
folder=$(realpath "$1") suite=$2 shim=libintel_noop_drm_shim.so
[ ! -f "$folder/$shim" ] || exit 0

unpack=$(dirname "$0")/../../scripts/unpack-debian.sh work=$folder/work
"$unpack" "$work/meson" "$suite" "$(dpkg --print-architecture)" meson
"$unpack" "$work/mesa" "$suite" source mesa

# Only the system's own Python has the modules that setup.sh installs.
export PATH=/usr/bin:/bin PYTHONPATH="$work/meson/root/usr/lib/python3/dist-packages"

build() {
    python3 "$work/meson/root/usr/bin/meson" setup "$work/build" "$work/mesa/root" --wrap-mode=nodownload \
        -Dbuildtype=plain -Dauto_features=disabled -Dexpat=enabled -Dzlib=enabled -Dtools=drm-shim,intel \
        -Dgallium-drivers= -Dvulkan-drivers= -Dplatforms= -Dopengl=false -Dglx=disabled &&
        ninja -C "$work/build" "src/intel/tools/$shim"
}

echo "Building $shim" >&2
rm -rf "$work/build"
build >"$work/log" 2>&1 || { tail -n 20 "$work/log" >&2 && echo "The whole log is $work/log" >&2 && exit 1; }
mv "$work/build/src/intel/tools/$shim" "$folder"
rm -rf "$work"
