"""The commands that the package installs. Each runs the program of that name which lies inside it."""

import os
import sys
from pathlib import Path


def _run(name: str) -> None:
    program = Path(__file__).parent / "bin" / name
    os.execv(program, [str(program), *sys.argv[1:]])


def namcc() -> None:
    _run("namcc")


def nam_info() -> None:
    _run("nam-info")
