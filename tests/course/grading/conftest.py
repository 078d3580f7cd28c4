"""Runs warpglass for the tests of exercises and grading. BUILD names the build's folder."""

import csv
import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).resolve().parents[3]
PROGRAM = ROOT / os.environ.get("BUILD", "build") / "warpglass"


@pytest.fixture
def environment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return {**os.environ, "XDG_CACHE_HOME": str(tmp_path), "ASAN_OPTIONS": "detect_leaks=0"}


@pytest.fixture
def warpglass(environment):
    """Gives a function that runs warpglass, checks its status and returns all that it printed."""

    def run(*words, status=0, **variables):
        result = subprocess.run(
            [PROGRAM, *map(str, words)],
            capture_output=True,
            text=True,
            env={**environment, **variables},
            timeout=300,
            check=False,
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout + result.stderr

    run.program = PROGRAM
    return run


@pytest.fixture
def results():
    """Gives a function that reads a folder's table. Each row gets its cases' `failures`."""

    def read(folder):
        with Path(folder, "grades.csv").open(newline="", encoding="utf-8") as table:
            rows = {row["submission"]: {**row, "failures": []} for row in csv.DictReader(table)}
        for case in ElementTree.parse(Path(folder, "junit.xml")).iter("testcase"):
            name = case.get("classname")
            row = rows.get(name) or rows["'" + name]  # the table guards against formulas
            row["failures"] += [it.text for it in case]
        return rows

    return read
