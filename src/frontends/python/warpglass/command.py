"""Starts the warpglass program that the wheel holds."""

from __future__ import annotations

import os
import signal
import sys
from importlib import metadata
from pathlib import Path
from typing import NoReturn

PROGRAM = Path(__file__).with_name("bin") / "warpglass"


def environment() -> dict[str, str]:
    """This process's variables, with the nvcc of NVIDIA's wheels last on the PATH."""
    folders = [
        str(Path(file.locate()).parent)
        for wheel in metadata.distributions(name="nvidia-cuda-nvcc")
        for file in wheel.files or []
        if file.name == "nvcc"
    ]
    return {**os.environ, "PATH": os.pathsep.join(os.get_exec_path() + folders)}


def main() -> NoReturn:
    # Python ignores these signals, and a program that it starts would go on ignoring them.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execve(PROGRAM, [Path(sys.argv[0]).name, *sys.argv[1:]], environment())
