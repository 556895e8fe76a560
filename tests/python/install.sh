#!/usr/bin/env bash
# usage: install.sh PYTHON LIBRARIES
# Installs the package into new virtual environments outside the checkout, from a git URL and from a wheel. That is the
# wheel which pip has built for the URL, since it takes all of Nam's build. NumPy and the build's back end are PyPI's.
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

unset PYTHONPATH NAMCC MAKEFLAGS PIP_NO_CACHE_DIR
export TMPDIR=$scratch/temporary XDG_CACHE_HOME=$scratch/cache
export PIP_CACHE_DIR=$scratch/pip PIP_DISABLE_PIP_VERSION_CHECK=1
export CMAKE_C_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$scratch CCACHE_NOHASHDIR=1
url=git+file://$scratch/source@$(git -C source rev-parse HEAD)

echo "A build that finds no LLVM names the packages"
"$python" -m venv from-git
if CMAKE_ARGS=-DNAM_LLVM_CONFIG=absent from-git/bin/pip install --quiet "$url" >log 2>&1; then exit 1; fi
grep -F 'apt install' log

echo "From a git URL"
from-git/bin/pip install --quiet "$url" pytest
from-git/bin/pytest -q source/tests/python/test_docs.py
from-git/bin/python -c 'import importlib.metadata, nam; assert importlib.metadata.version("nam") == nam.__version__'
rm -rf from-git

echo "From a wheel"
"$python" -m venv 'from wheel'
'from wheel/bin/pip' install --quiet "$(find pip -name 'nam-*-abi3-*.whl')" pytest
'from wheel/bin/pytest' -q source/tests/python
'from wheel/bin/namcc' source/examples/hello.c -o hello
[[ $(./hello) == 10 ]]
'from wheel/bin/nam-info' >/dev/null
