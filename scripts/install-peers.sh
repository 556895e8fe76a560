#!/bin/sh
# Installs what examples/chat is compared with into BUILD/peers, unless it is there: PyTorch for the CPU, transformers
# and llama.cpp, all from conda-forge. Exits with 77, which skips a test, if there is no micromamba.
#
#     install-peers.sh BUILD
set -eu

folder=$(cd "${1:?usage: install-peers.sh BUILD}" && pwd)/peers
[ ! -f "$folder/installed" ] || exit 0

command -v micromamba >/dev/null || { echo "Installing PyTorch and llama.cpp needs micromamba" >&2 && exit 77; }
micromamba create --yes --quiet --prefix "$folder" --channel conda-forge 'pytorch=*=cpu*' 'llama.cpp=*=cpu*' \
    transformers gguf
touch "$folder/installed"
