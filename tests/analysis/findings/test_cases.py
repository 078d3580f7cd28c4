"""Each mistake is found at its line, and its advice is the cure.

The programs say what they expect in *marks*, which are comments such as `// FAULT shared-race: words
of the advice`. Each is built twice: as it is, and with -DCURED=1, which follows the advice.
"""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pytest

PROGRAMS = Path(__file__).resolve().parents[2] / "programs"
FINDINGS = PROGRAMS / "findings"
FILES = [path for path in sorted(FINDINGS.glob("*.cu")) if "// FAULT " in path.read_text()]
KERNELS = FINDINGS / "kernels.cu"
MARK = re.compile(r"// (FAULT|WARN) ([a-z-]+)(?:: (.*))?$")
HINT = "// HINT "


class Mark(NamedTuple):
    line: int
    severity: str
    kind: str
    advice: str


def mark_on(number, line):
    """Returns the mark on a line of source, or None."""
    match = MARK.search(line)
    if not match:
        return None
    return Mark(number, "error" if match[1] == "FAULT" else "warning", match[2], match[3] or "")


def status_for(marks):
    return 1 if any(mark.severity == "error" for mark in marks) else 0


def marked_cases():
    """Yields each CASE that has marks. A mark in a kernel belongs to the case below it."""
    for path in FILES:
        name, marks, has_result = None, [], False
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if start := re.match(r"CASE\((\w+)\)", line):
                name, has_result = start[1], False
            has_result = has_result or "RESULT(" in line
            if mark := mark_on(number, line):
                marks.append(mark)
            ends_case = name and line.endswith("}") and not line.startswith(" ")
            if ends_case:
                if marks:
                    assert has_result, f"{name} does not check the result of its cure"
                    yield pytest.param(path, name, marks, id=name)
                name, marks = None, []


@pytest.mark.parametrize(("path", "name", "marks"), list(marked_cases()))
def test_a_mistake_gives_its_findings_and_no_others(check, path, name, marks):
    if os.environ.get("SANITIZED") and name.startswith(("heap_", "crash_")):
        pytest.skip("a sanitizer finds these first")
    report = check(path, "-DCURED=0", "--max-steps", "1e6", "--", name)
    found = {(it["line"], it["severity"], it["kind"]) for it in report["hazards"]}
    assert found == {(mark.line, mark.severity, mark.kind) for mark in marks}, report["text"]

    for mark in marks:
        messages = [it["message"] for it in report["hazards"] if it["line"] == mark.line]
        assert all(mark.advice in message for message in messages), report["text"]
    assert report["status"] == status_for(marks)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_cured_and_correct_programs_give_none(check, path):
    report = check(path, "-DCURED=1", "--strict")
    assert (report["hazards"], report["status"]) == ([], 0), report["text"]
    assert report["launch_count"] >= path.read_text().count("CASE(") / 2


def test_the_padding_that_is_advised_is_aligned_and_removes_the_conflicts(check):
    path = FINDINGS / "bounds.cu"
    printed = check(path, "-DCURED=0", "--", "conflicts")["printed"]
    advised = re.findall(r"// PAD (\d+ bytes)\n.*pad each row by \1, so", printed)
    assert len(advised) == path.read_text().count("// PAD "), printed

    cured = check(path, "-DCURED=1", "--max-bank-conflicts", "0", "--", "conflicts")
    assert cured["status"] == 0, cured["text"]


def test_strict_fails_on_a_warning(check, tmp_path):
    junit = tmp_path / "grade.xml"
    report = check(KERNELS, "-DCURED=0", "--strict", "--junit", junit, "--", "same_value")
    assert report["status"] == 1
    assert junit.read_text().count("<failure") == 1


def test_a_comment_allows_a_finding(check):
    report = check(KERNELS, "-DCURED=1", "--", "test_then_set")
    assert (report["allowed"], report["hazards"]) == (1, [])


def test_rows_for_tensor_cores_are_to_be_padded_by_16_bytes(warpglass):
    result = warpglass("check", FINDINGS / "arithmetic.cu", "-DCURED=1", "--", "padded_tiles")
    assert "pad each row by 16 bytes" in result.stderr


def test_a_mistake_on_many_lines_is_one_entry(check):
    report = check(FINDINGS / "arithmetic.cu", "-DCURED=0", "--", "volatile_tail")
    assert len(report["hazards"]) == 1, report["text"]


WHOLE_RUN = FINDINGS / "whole_run.cu"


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
    assert [it["kind"] for it in report["hazards"]] == ["stream-race"]


@pytest.mark.slow
def test_whole_programs_with_mistakes(check):
    paths = sorted((PROGRAMS / "mistakes").glob("*.cu"))
    assert len(paths) == 25
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        reports = list(pool.map(check, paths))
    for path, report in zip(paths, reports):
        lines = path.read_text().splitlines()
        [mark] = filter(None, (mark_on(number, line) for number, line in enumerate(lines, 1)))
        [finding] = [
            it for it in report["hazards"] if it["line"] == mark.line and it["kind"] == mark.kind
        ]

        hints = [line.removeprefix(HINT) for line in lines if line.startswith(HINT)]
        assert all(hint in finding["message"] for hint in hints), path
        assert report["status"] == status_for([mark]), path


@pytest.mark.slow
def test_whole_programs_that_tempt_a_false_alarm(check):
    paths = sorted((PROGRAMS / "clean").glob("*.cu"))
    assert len(paths) >= 7
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for report in pool.map(check, paths):
            assert report["status"] == 0, report["text"]
