#!/bin/sh
# Fetches SmolLM2 and the transformers library, and runs smollm.py.
#
#     smollm.sh BUILD CHAT
set -eu

here=$(dirname "$0")
"$here/../../scripts/install-peers.sh" "$1"
"$here/../../scripts/download-model.sh" "$1"
exec "$1/peers/bin/python" -B "$here/smollm.py" "$2" "$1/SmolLM2-135M-Instruct"
