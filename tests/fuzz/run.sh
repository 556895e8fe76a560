#!/usr/bin/env bash
# Runs the fuzz targets one after another. Their corpora grow in the folder, and inputs that find something land there.
#
#     run.sh FOLDER SECONDS [calls.cpu|calls.vulkan|cache.vulkan]...
set -eu

LSAN_OPTIONS=suppressions=$(realpath "$(dirname "$0")/../support/leaks.supp"):print_suppressions=0
cd "$1"
seconds=$2
shift 2
(($#)) || set -- calls.cpu calls.vulkan cache.vulkan

export LSAN_OPTIONS XDG_CACHE_HOME=$PWD/cache-home
# Leaks are looked for at the end only: a driver keeps memory after most inputs, and each search takes seconds.
for run in "$@"; do
    target=${run%.*}
    mkdir -p "$target.corpus"
    NAM_DEVICE=${run#*.} "./$target" -max_total_time="$seconds" -max_len=2000 -len_control=0 -timeout=120 \
        -rss_limit_mb=6000 -detect_leaks=0 -artifact_prefix="$run." -print_final_stats=1 "$target.corpus"
done
