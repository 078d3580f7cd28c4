"""Each exercise tells right answers from wrong ones, and from wasteful ones."""

import json
from pathlib import Path

import pytest
from answers import ANSWERS

EXERCISES = Path(__file__).resolve().parents[3] / "assets" / "exercises"
GAP = "// Your code goes here."


def test_every_exercise_is_listed_and_has_answers(warpglass):
    listed = json.loads(warpglass("exercise", "--json"))
    assert listed["format"] == 1
    assert [it["name"] for it in listed["exercises"]] == list(ANSWERS)
    assert {it.stem for it in EXERCISES.glob("*.assignment")} == set(ANSWERS)
    for name, answers in ANSWERS.items():
        has_budget = "require:" in (EXERCISES / f"{name}.assignment").read_text()
        assert has_budget == ("wasteful" in answers), name


def test_a_starter_has_a_gap_and_is_never_written_over(warpglass):
    warpglass("exercise", "scan")
    starter = Path("scan.cu").read_text()
    assert GAP in starter and "__shared__" not in starter and "main(" not in starter
    Path("scan.cu").write_text("my work")
    assert "here already" in warpglass("exercise", "scan", status=2)
    assert Path("scan.cu").read_text() == "my work"
    assert "no exercise or file 'scam'" in warpglass("exercise", "scam", status=2)


@pytest.mark.slow
@pytest.mark.parametrize("name", ANSWERS)
def test_only_right_and_thrifty_answers_get_full_marks(warpglass, results, name):
    warpglass("exercise", name)
    starter, solution = Path(f"{name}.cu").read_text(), (EXERCISES / f"{name}.cu").read_text()
    answers = dict(ANSWERS[name])
    old, new = answers.pop("race")
    assert old in solution
    sources = {style: starter.replace(GAP, body) for style, body in answers.items()}
    sources |= {"starter": starter, "race": solution.replace(old, new)}
    for style, source in sources.items():
        Path(f"{style}.cu").write_text(source)
    # Nothing is graded unless the solution itself gets full marks.
    warpglass("grade", name, *(f"{style}.cu" for style in sources), "-o", "out")
    rows = results("out")
    assert rows["other"]["failures"] == [] and rows["other"]["points"] == rows["other"]["out of"]
    assert rows["starter"]["points"] == "0"
    assert any("-race at race.cu" in it for it in rows["race"]["failures"]), rows["race"]
    assert rows["race"]["points"] != rows["race"]["out of"]
    if "wasteful" in rows:
        lines = "".join(rows["wasteful"]["failures"]).splitlines()
        assert lines and all("the budget is" in it for it in lines), lines
        assert rows["wasteful"]["points"] not in ("0", rows["wasteful"]["out of"])
