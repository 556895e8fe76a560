#!/usr/bin/env bash
# The slow ways to Nam: FetchContent from the checkout's last commit, the Debian package, and clangd.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/installed.sh"

test_fetch_content() {
    copy_consumer
    cmake_consumer_works -DNAM_URL="file://$checkout" -DNAM_TAG="$(git -C "$checkout" rev-parse HEAD)"
    "$cmake" --install build --prefix installed >log
    [[ ! -e installed ]] || fail "Nam installed itself with the project"
}

test_debian_package() {
    "$(dirname "$cmake")/cpack" --config "$root/CPackConfig.cmake" -B packages >log 2>&1
    dpkg-deb --field packages/namcc_*.deb Depends Recommends >fields
    for package in clang- libclang1- libllvm libc6-dev libvulkan1; do has fields $package; done
    apt-get install --simulate ./packages/namcc_*.deb >log 2>&1

    dpkg-deb --extract packages/namcc_*.deb unpacked
    unpacked/usr/bin/namcc "$checkout/examples/hello.c" -o hello
    prints 10 ./hello
    copy_consumer
    cmake_consumer_works -DCMAKE_PREFIX_PATH="$PWD/unpacked/usr"
}

test_clangd() {
    install_at nam
    copy_consumer
    "$cmake" -B build -DCMAKE_PREFIX_PATH="$PWD/nam" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON >log 2>&1
    for file in gain.c main.c main.cpp; do
        "$(dirname "$clang")/clangd" --check=$file --check-locations=0 >log 2>&1
        has log "Compile command from CDB"
    done
}

run_cases
