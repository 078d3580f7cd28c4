"""Runs warpglass for the tests of what it finds and explains. BUILD names the build's folder."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / os.environ.get("BUILD", "build")


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("findings")


@pytest.fixture(scope="session")
def warpglass(folder):
    """Gives a function that runs warpglass, with a cache that all these tests share."""
    settings = {**os.environ, "XDG_CACHE_HOME": str(folder), "ASAN_OPTIONS": "detect_leaks=0"}

    def run(*words):
        command = [BUILD / "warpglass", *map(str, words)]
        return subprocess.run(
            command, capture_output=True, text=True, env=settings, timeout=200, check=False
        )

    return run


@pytest.fixture(scope="session")
def check(warpglass, folder):
    """Gives a function that checks a program, and returns its report with three more fields.

    They are its `status`, all that it `printed`, and the `text` of its findings alone.
    """

    def run(source, *words):
        report = folder / f"{Path(source).stem}.json"
        result = warpglass("check", source, "--report", report, *words)
        return {
            **json.loads(report.read_text()),
            "status": result.returncode,
            "printed": result.stderr,
            "text": result.stderr.split("\nkernel ")[0],
        }

    return run
