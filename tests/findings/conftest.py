"""Runs `warpglass check` for the tests of its findings. BUILD names the build's folder."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("BUILD", "build")


@pytest.fixture(scope="session")
def check(tmp_path_factory):
    """Gives a function that checks a program, and returns its report with `status` and `text`."""
    folder = tmp_path_factory.mktemp("findings")
    settings = {**os.environ, "XDG_CACHE_HOME": str(folder), "ASAN_OPTIONS": "detect_leaks=0"}

    def run(source, *words):
        report = folder / f"{Path(source).stem}.json"
        command = [BUILD / "warpglass", "check", source, "--report", report, *words]
        result = subprocess.run(
            command, capture_output=True, text=True, env=settings, timeout=200, check=False
        )
        return {
            **json.loads(report.read_text()),
            "status": result.returncode,
            "text": result.stderr.split("\nkernel ")[0],
        }

    return run
