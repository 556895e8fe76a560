#!/bin/sh
# Times examples/chat: on the GPU if python3 has a PyTorch that sees one, and otherwise on the CPU. LLAMA_BENCH names a
# llama-bench to use in place of conda-forge's.
#
#     run.sh BUILD CHAT
set -eu

here=$(dirname "$0") build=${1:?usage: run.sh BUILD CHAT} chat=${2:?usage: run.sh BUILD CHAT}
if python3 -c 'import sys, torch; sys.exit(not torch.cuda.is_available())' 2>/dev/null; then
    python=python3
    set -- pytorch
else
    "$here/../../scripts/install-peers.sh" "$build"
    python=$build/peers/bin/python
    set -- llama.cpp "${LLAMA_BENCH:-$build/peers/bin/llama-bench}"
fi

model=$(mktemp -d)
trap 'rm -rf "$model"' EXIT
"$python" -B "$here/random_model.py" "$model"
"$python" -B "$here/compare.py" "$chat" "$model" "$@"
