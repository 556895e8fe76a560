#!/bin/sh
# Makes a virtual environment with the packages of a requirements file, from PyPI, unless it has them already.
#
#     python-tools.sh FOLDER REQUIREMENTS
set -eu

folder=${1:?usage: python-tools.sh FOLDER REQUIREMENTS}
if cmp -s "$2" "$folder/requirements.txt"; then exit 0; fi

python3 -m venv "$folder"
"$folder/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$2"
cp "$2" "$folder/requirements.txt"
