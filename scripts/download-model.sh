#!/bin/sh
# Downloads the model of examples/chat into BUILD/SmolLM2-135M-Instruct, unless it is there. Hugging Face's own client
# does that, from a virtual environment in BUILD.
#
#     download-model.sh BUILD
set -eu

build=${1:?usage: download-model.sh BUILD}
name=SmolLM2-135M-Instruct
folder=$build/$name
client=$build/huggingface

[ ! -f "$folder/config.json" ] || [ ! -f "$folder/tokenizer.json" ] || [ ! -f "$folder/model.safetensors" ] || exit 0

echo "Downloading HuggingFaceTB/$name (270 MB)" >&2
if [ ! -x "$client/bin/hf" ]; then
    python3 -m venv "$client"
    "$client/bin/python" -m pip install --quiet 'huggingface_hub>=0.34'
fi
"$client/bin/hf" download "HuggingFaceTB/$name" config.json tokenizer.json tokenizer_config.json model.safetensors \
    --local-dir "$folder" >&2
