#!/bin/sh
# Installs whichever packages of the named groups are missing, on Debian and Ubuntu. Elsewhere it names them.
#
#     [LLVM=19|22] setup.sh bench|build|chat|deb|demo|python|window|test|extras|aarch64|mesa|anv|fuzz|lint...
set -eu

is_installed() { dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed; }

llvm=19
if is_installed llvm-22-dev && ! is_installed llvm-19-dev; then llvm=22; fi
llvm=${LLVM:-$llvm}

# The versions of libclc exclude each other, and the older one serves both LLVMs.
libclc=libclc-$llvm
if is_installed libclc-19; then libclc='libclc-19'; fi

# Its headers are enough to build the device library of the other processor.
cross_libc=libc6-dev-arm64-cross
if [ "$(uname -m)" = aarch64 ]; then cross_libc=libc6-dev-amd64-cross; fi

# The group `build` installs gcc, so it must come in an earlier run than `aarch64`.
gcc_version() { gcc -dumpversion 2>/dev/null | cut -d . -f 1; }

packages_of() {
    case $1 in
    build) echo cmake ninja-build gcc g++ pkg-config "clang-$llvm" "llvm-$llvm-dev" "libclang-$llvm-dev" "$libclc" \
        spirv-tools spirv-headers libvulkan-dev libvulkan-volk-dev zlib1g-dev "libomp-$llvm-dev" "$cross_libc" ;;
    bench) echo pocl-opencl-icd ocl-icd-opencl-dev time libopenblas-dev ;;
    chat) echo libglib2.0-dev libjansson-dev python3 python3-venv ca-certificates ;;
    deb) echo dpkg-dev file ;;
    demo) echo libvulkan1 mesa-vulkan-drivers libstb-dev ;;
    python) echo python3-dev python3-venv ;;
    window) echo libglfw3-dev ;;
    test) echo patch vulkan-validationlayers libcmocka-dev libmpfr-dev csmith libcsmith-dev libxxhash-dev libqoi-dev \
        libcglm-dev libjsmn-dev uthash-dev gdb ccache meson autoconf automake python3-numpy python3-pytest ;;
    aarch64) echo qemu-user binutils-aarch64-linux-gnu libc6-dev-arm64-cross "libgcc-$(gcc_version)-dev-arm64-cross" ;;
    mesa) echo debian-archive-keyring ;;
    anv) echo python3-mako python3-yaml python3-packaging bison flex xz-utils libdrm-dev libexpat1-dev zlib1g-dev ;;
    extras) echo git "clangd-$llvm" "clang-tools-$llvm" libx11-dev libsdl2-dev xvfb xauth xdotool \
        libopenmpi-dev openmpi-bin python3-matplotlib ;;
    fuzz) echo "libclang-rt-$llvm-dev" ;;
    lint) echo git clang-format-19 clang-tidy-19 shellcheck opencl-c-headers libopenblas-dev ;;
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
    is_installed "$package" || set -- "$@" "$package"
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
