#!/bin/sh
# namcc with the target of a cross build; see CrossRuntime.cmake.
bin=$(dirname "$0")
exec "$bin/host-namcc" --cmake-flags="$bin/flags.txt" "$@"
