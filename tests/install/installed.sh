# shellcheck shell=bash disable=SC2034 source-path=SCRIPTDIR
# What the tests of installations share. Each case works on copies, outside the checkout.
source "$(dirname "${BASH_SOURCE[0]}")/../driver/cases.sh"

checkout=$(dirname "$(dirname "$here")")
unset MAKEFLAGS

copy_consumer() { cp -R "$checkout/tests/install/consumer/." .; }

# Installs the build in one folder, and moves it to this one.
install_at() {
    "$cmake" --install "$root" --prefix first >log
    mv first "$1"
}

# Builds the consumer with CMake and these options, and runs it.
cmake_consumer_works() {
    "$cmake" -B build "$@" >log 2>&1
    "$cmake" --build build --parallel 2 >log 2>&1
    prints "40 42" build/from_cxx
    prints -42 build/from_c
    has build/version.txt namcc
}
