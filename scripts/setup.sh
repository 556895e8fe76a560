#!/bin/sh
# Installs whichever packages of the named groups are missing, on Debian and Ubuntu. Elsewhere it names them.
#
#     setup.sh bench|build|deb|demo|window|test|extras|fuzz|lint...
set -eu

packages_of() {
    case $1 in
    build) echo cmake ninja-build gcc g++ pkg-config clang-19 llvm-19-dev libclang-19-dev libclc-19 spirv-tools \
        spirv-headers libvulkan-dev libvulkan-volk-dev ;;
    bench) echo pocl-opencl-icd ocl-icd-opencl-dev time ;;
    deb) echo dpkg-dev file ;;
    demo) echo libvulkan1 mesa-vulkan-drivers libstb-dev ;;
    window) echo libglfw3-dev ;;
    test) echo vulkan-validationlayers libcmocka-dev libmpfr-dev csmith libcsmith-dev libxxhash-dev libqoi-dev \
        libcglm-dev libjsmn-dev uthash-dev gdb ;;
    extras) echo git clangd-19 libx11-dev xvfb xauth xdotool libopenmpi-dev openmpi-bin ;;
    fuzz) echo libclang-rt-19-dev ;;
    lint) echo git clang-format-19 clang-tidy-19 shellcheck opencl-c-headers ;;
    *) echo "setup.sh: no group of packages is called $1" >&2 && exit 2 ;;
    esac
}

wanted=
for group in "$@"; do wanted="$wanted $(packages_of "$group")"; done

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This step needs your system's equivalents of these Debian packages:$wanted" >&2
    exit 0
fi

set --
for package in $wanted; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

echo "Installing $*" >&2
as_root apt-get update -qq || true # the lists at hand may do
if ! as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"; then
    echo "Could not install $*. Install them, or run make with SETUP=true if you have them from elsewhere." >&2
    exit 1
fi
