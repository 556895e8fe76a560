#!/usr/bin/env bash
# usage: orbit.sh ORBIT
# Plays the user of the showcase, on an X server of its own: resizes it, moves it to the other device and back, and quits.
set -euo pipefail

coproc orbit { exec "$1" 96; }
pid=$!
trap 'kill $pid 2>/dev/null || true' EXIT

# Waits for a line about the frame time.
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
xdotool key Escape
wait $pid
