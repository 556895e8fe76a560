#!/usr/bin/env bash
# usage: orbit.sh ORBIT SOURCES
# Plays the user of the showcase, on an X server of its own: resizes it, moves it to the other device and back, edits a
# copy of its scene, and quits.
set -euo pipefail

scratch=$(mktemp -d)
cp "$2"/{view.c,scene.h} "$scratch"
coproc orbit { exec "$1" 96 "$scratch/view.c" 2>&1; }
pid=$!
trap 'kill $pid 2>/dev/null || true; rm -rf "$scratch"' EXIT

# Waits for a line with these words.
expect() {
    local line
    while IFS= read -r -t 120 line <&"${orbit[0]}"; do
        echo "$line"
        [[ $line != *"$1"* ]] || return 0
    done
    return 1
}

expect "device 1 of 2"
window=$(xdotool search --name Nam)
xdotool windowfocus --sync "$window" windowsize "$window" 80 60
expect "80 x 60"
xdotool key space
expect "device 2 of 2"
xdotool key space
expect "device 1 of 2"
echo oops >>"$scratch/scene.h"
expect "error: unknown type name 'oops'"
expect "the last edit is broken"
sed 's/2.2f, -6.4f/3.0f, -6.4f/' "$2/scene.h" >"$scratch/scene.h"
expect "version 2 of the scene"
sed -i 's/float cosine) {$/double cosine) {/' "$scratch/view.c"
expect "version 3 of the scene"
expect "the last edit is broken"
xdotool key Escape
wait $pid
