#!/usr/bin/env bash
# usage: install.sh PYTHON LIBRARIES
# Installs the package into new virtual environments outside the checkout, from a wheel and from a git URL. Both build
# all of Nam, from a copy of the checkout, and take NumPy and the build's back end from PyPI.
set -euo pipefail

python=$1
export NAM_TEST_LIBRARIES=$2
checkout=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

mkdir source temporary
git -C "$checkout" ls-files -z --cached --others --exclude-standard |
    tar -C "$checkout" --null --ignore-failed-read -cT - | tar -xC source
git -C source init --quiet
git -C source add --all
git -C source -c user.name=test -c user.email=test@example.invalid commit --quiet --message=test

unset PYTHONPATH NAMCC MAKEFLAGS
export TMPDIR=$scratch/temporary XDG_CACHE_HOME=$scratch/cache PIP_DISABLE_PIP_VERSION_CHECK=1
export CMAKE_C_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$scratch CCACHE_NOHASHDIR=1

echo "A build that finds no LLVM names the packages"
"$python" -m venv 'from wheel'
pip=('from wheel/bin/python' -m pip --quiet)
if CMAKE_ARGS=-DNAM_LLVM_CONFIG=absent "${pip[@]}" wheel --no-deps ./source >log 2>&1; then exit 1; fi
grep -F 'apt install' log

echo "From a wheel"
SKBUILD_BUILD_DIR=build "${pip[@]}" wheel --no-deps --wheel-dir wheels ./source
rm -rf source/build
"${pip[@]}" install wheels/nam-*-abi3-*.whl pytest
'from wheel/bin/python' -m pytest -q "$checkout/tests/python"
'from wheel/bin/namcc' "$checkout/examples/hello.c" -o hello
[[ $(./hello) == 10 ]]
'from wheel/bin/nam-info' >/dev/null

echo "From a git URL"
"$python" -m venv from-git
SKBUILD_BUILD_DIR=build from-git/bin/python -m pip --quiet install "git+file://$scratch/source" pytest
rm -rf source
from-git/bin/python -m pytest -q "$checkout/tests/python/test_docs.py"
from-git/bin/python -c 'import importlib.metadata, nam; assert importlib.metadata.version("nam") == nam.__version__'
