#!/usr/bin/env bash
# Runs programs made with compile_nams.c on one of Mesa's drivers, whose real compiler works while drm-shim stands for
# the kernel and the GPU. Mesa is unpacked into FOLDER, and runs with its own C library.
#
#     mesa.sh FOLDER radv|anv|nvk|turnip|honeykrisp[:GPU] PROGRAM...
set -euo pipefail

here=$(dirname "$0") suite=trixie-backports
folder=$1 driver=${2%%:*} gpu=
[[ $2 != *:* ]] || gpu=${2#*:}
shift 2

arguments=()
case $driver in
radv) manifest=radeon shim=amdgpu arguments=(--all) && export AMDGPU_GPU_ID=${gpu:-navi21} ;;
anv) manifest=intel shim=intel && export INTEL_STUB_GPU_PLATFORM=${gpu:-dg2} ;;
nvk) manifest=nouveau shim=nouveau && export NOUVEAU_CHIPSET=${gpu:-172} ;;
turnip) manifest=freedreno shim=freedreno && export FD_GPU_ID=${gpu:-740} ;;
honeykrisp) manifest=asahi shim=asahi ;;
*) echo "mesa.sh: no driver is called $driver" >&2 && exit 2 ;;
esac

"$here/../../scripts/unpack-debian.sh" "$folder" $suite "$(dpkg --print-architecture)" \
    mesa-vulkan-drivers mesa-drm-shim
[[ $driver != anv ]] || "$here/build-intel-shim.sh" "$folder/intel" $suite
usr=$(realpath "$folder/root/usr")
libraries=$usr/lib/$(uname -m)-linux-gnu
loaders=("$libraries"/ld-linux-*.so.*)
manifests=("$usr/share/vulkan/icd.d/${manifest}_icd"*.json)

# No cache may answer in the compiler's place. NAM_PROFILE makes the runtime ask for the statistics.
export VK_DRIVER_FILES=${manifests[0]} VK_LOADER_LAYERS_DISABLE='~all~'
export MESA_SHADER_CACHE_DISABLE=true NAM_DISABLE=disk-cache NAM_PROFILE=1

# A shim answers few queries, and times nothing.
without_noise() {
    sed -E '/^nam: (profile of|warning: there will be no profile)/,+1d' |
        sed -E '/^(Unknown (DRM_IOCTL|drm_i915)|DRM_SHIM: unhandled)/d'
}

failed=()
for program in "$@"; do
    echo "== $(basename "$program")"
    "${loaders[0]}" --library-path "$libraries:$folder/intel" --preload "lib${shim}_noop_drm_shim.so" \
        "$program" "${arguments[@]}" 2>&1 | without_noise || failed+=("$(basename "$program")")
done
echo "$driver${gpu:+:$gpu}: $(($# - ${#failed[@]})) of $# programs compiled${failed[*]:+; failed: ${failed[*]}}"
(($# > 0 && ${#failed[@]} == 0))
