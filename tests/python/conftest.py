"""NAM_TEST_LIBRARIES names the folder of prebuilt libraries, and NAM_DEVICE the device."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import nam

LIBRARIES = Path(os.environ["NAM_TEST_LIBRARIES"]).resolve()
ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(nam.__file__).absolute().parent.parent)}


def pytest_configure(config):
    config.addinivalue_line("markers", "compiles: needs namcc and clang")


@pytest.fixture(scope="session")
def libraries():
    return LIBRARIES


@pytest.fixture(scope="session")
def k():
    return nam.load(LIBRARIES / "kernels.so")


@pytest.fixture(params=["host", "device"])
def put(request):
    """Makes a test run with NumPy's arrays, and again with the device's."""
    return nam.array if request.param == "device" else lambda values: values.copy()


@pytest.fixture
def script(tmp_path):
    """Runs Python in a process of its own, which must end with this status."""

    def run(code, status=0):
        start = f"import nam, numpy as np, os, signal\nk = nam.load(LIBRARY := {str(LIBRARIES / 'kernels.so')!r})\n"
        command = [sys.executable, "-X", "dev", "-c", start + textwrap.dedent(code)]
        result = subprocess.run(
            command, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True, timeout=60, check=False
        )
        assert result.returncode == status, result.stderr
        return result

    return run
