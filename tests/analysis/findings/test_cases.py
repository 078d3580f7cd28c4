"""Each mistake is found at its line, and its advice is the cure."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).resolve().parents[2] / "programs"
FILES = [PROGRAMS / "findings" / name for name in ("kernels.cu", "host.cu")]
MARK = re.compile(r"// (FAULT|WARN) ([a-z-]+)(?:: (.*))?$")


def marked_cases():
    """A mark in a kernel belongs to the case below it."""
    for path in FILES:
        name, marks = None, []
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if start := re.match(r"CASE\((\w+)\)", line):
                name = start[1]
            if mark := MARK.search(line):
                marks.append((number, *mark.groups()))
            if name and line.endswith("}") and not line.startswith(" "):
                if marks:
                    yield pytest.param(path, name, marks, id=name)
                name, marks = None, []


@pytest.mark.parametrize(("path", "name", "marks"), list(marked_cases()))
def test_a_mistake_gives_its_findings_and_no_others(check, path, name, marks):
    if os.environ.get("SANITIZED") and name.startswith(("heap_", "crash_")):
        pytest.skip("a sanitizer finds these first")
    report = check(path, "-DCURED=0", "--max-steps", "1e6", "--", name)
    found = {(it["line"], it["severity"], it["kind"]) for it in report["hazards"]}
    wanted = {
        (line, "error" if mark == "FAULT" else "warning", kind) for line, mark, kind, _ in marks
    }
    assert found == wanted, report["text"]
    for line, _, _, advice in marks:
        assert all(advice in it["message"] for it in report["hazards"] if it["line"] == line), (
            report["text"]
        )
    assert report["status"] == any(mark == "FAULT" for _, mark, _, _ in marks)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_cured_and_correct_programs_give_none(check, path):
    report = check(path, "-DCURED=1", "--strict")
    assert (report["hazards"], report["status"]) == ([], 0), report["text"]
    assert report["launch_count"] > 30


def test_strict_fails_on_a_warning(check, tmp_path):
    junit = tmp_path / "grade.xml"
    report = check(FILES[0], "-DCURED=0", "--strict", "--junit", junit, "--", "same_value")
    assert report["status"] == 1
    assert junit.read_text().count("<failure") == 1


def test_a_comment_allows_a_finding(check):
    report = check(FILES[0], "-DCURED=1", "--", "test_then_set")
    assert (report["allowed"], report["hazards"]) == (1, [])


WHOLE_RUN = PROGRAMS / "findings" / "whole_run.cu"


def test_a_kernel_that_waits_for_the_host_is_unsupported(check):
    report = check(WHOLE_RUN, "--", "waits_for_host")
    assert (report["status"], report["hazards"]) == (3, [])
    assert "waits for the host" in report["program"]["message"]


def test_leaks_get_one_note_and_a_boundary_guard_none(check):
    report = check(WHOLE_RUN, "--strict", "--", "rows")
    assert (report["status"], report["leaks"]["buffers"], report["launch_count"]) == (0, 2, 99)
    assert report["text"].count("never freed") == 1
    assert "diverg" not in report["text"]


@pytest.mark.slow
def test_a_per_thread_default_stream_orders_no_other(check):
    assert check(WHOLE_RUN, "--", "beside_default_stream")["hazards"] == []
    report = check(WHOLE_RUN, "--default-stream", "per-thread", "--", "beside_default_stream")
    # The launch in the other stream races with the launch before it, and with the memset.
    assert [it["kind"] for it in report["hazards"]] == ["stream-race", "stream-race"]


@pytest.mark.slow
def test_whole_programs_with_mistakes(check):
    paths = sorted((PROGRAMS / "mistakes").glob("*.cu"))
    assert len(paths) == 23
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        reports = list(pool.map(check, paths))
    for path, report in zip(paths, reports):
        lines = path.read_text().splitlines()
        [(line, mark, kind)] = [
            (i, *m.groups()[:2]) for i, it in enumerate(lines, 1) if (m := MARK.search(it))
        ]
        [finding] = [it for it in report["hazards"] if (it["line"], it["kind"]) == (line, kind)]
        assert all(
            it[len("// HINT ") :] in finding["message"] for it in lines if it.startswith("// HINT")
        ), path
        assert report["status"] == (mark == "FAULT"), path


@pytest.mark.slow
def test_whole_programs_that_tempt_a_false_alarm(check):
    paths = sorted((PROGRAMS / "clean").glob("*.cu"))
    assert len(paths) >= 7
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for report in pool.map(check, paths):
            assert report["status"] == 0, report["text"]
