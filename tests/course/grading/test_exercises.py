"""Each exercise tells right answers from wrong ones, and from wasteful ones.

The answers are those of answers.py, and the *mutants* of the exercise's reference, which have one
small mistake each. A mutant must fail a case, unless equivalents.py says why it is right.
"""

import json
import re
from pathlib import Path

import pytest
from answers import AGAINST_THE_TASK, ANSWERS, RIGHT, SIZES, WRONG
from batch import EXERCISES, Exercise, mark_all
from equivalents import EQUIVALENTS
from mutants import mutants_of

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


@pytest.mark.parametrize("name", ANSWERS)
def test_a_budget_is_in_the_task_and_each_limit_has_a_hint(name):
    exercise = Exercise(name)
    text = "".join(exercise.cases)
    assert ("require:" in text) == ("For full marks" in exercise.task)
    assert text.count("require:") == text.count("otherwise:")
    for _, rule in AGAINST_THE_TASK.get(name, {}).values():
        assert rule in exercise.task


def source_of(answer, starter, reference):
    """An answer is what goes in the starter's gap, or else a change to the reference."""
    if isinstance(answer, str):
        return starter.replace(GAP, answer)
    old, new = answer
    assert old in reference
    return reference.replace(old, new)


def right_sources(name, starter, reference):
    answers = {"other": ANSWERS[name]["other"], **RIGHT.get(name, {})}
    sources = {title: source_of(it, starter, reference) for title, it in answers.items()}
    macro, sizes = SIZES.get(name, ("", []))
    for size in sizes:
        for title, source in (("reference", reference), ("other", sources["other"])):
            resized, count = re.subn(rf"#define {macro} \d+", f"#define {macro} {size}", source)
            assert count == 1
            sources[f"{title}, {macro} {size}"] = resized
    return sources


def is_only_over_budget(failures):
    lines = "".join(failures).splitlines()
    return bool(lines) and all("the budget is" in it for it in lines) and not all(failures)


@pytest.mark.slow
@pytest.mark.parametrize("name", ANSWERS)
def test_only_right_and_thrifty_answers_get_full_marks(warpglass, name):
    warpglass("exercise", name)
    starter, reference = Path(f"{name}.cu").read_text(), Exercise(name).reference
    wasteful = {title: it[0] for title, it in AGAINST_THE_TASK.get(name, {}).items()}
    if "wasteful" in ANSWERS[name]:
        wasteful["wasteful"] = ANSWERS[name]["wasteful"]
    wrong = {"race": ANSWERS[name]["race"], **WRONG.get(name, {})}
    right, mutants = right_sources(name, starter, reference), mutants_of(reference)
    others = {title: source_of(it, starter, reference) for title, it in (wasteful | wrong).items()}

    failures = mark_all(warpglass, name, {"starter": starter} | right | others | mutants)
    assert {title: failures[title] for title in right if any(failures[title])} == {}
    assert all(failures["starter"])
    assert "-race at " in "".join(failures["race"])
    for title in wasteful:
        assert is_only_over_budget(failures[title]), (title, failures[title])
    for title in wrong:
        assert any(failures[title]) and not is_only_over_budget(failures[title]), title
    survivors = {title for title in mutants if not any(failures[title])}
    assert survivors == set(EQUIVALENTS.get(name, {}))


@pytest.mark.slow
def test_a_hint_is_about_the_limit_that_was_broken(warpglass):
    warpglass("exercise", "reduction")
    body, _ = AGAINST_THE_TASK["reduction"]["an atomic for each warp"]
    Path("mine.cu").write_text(Path("reduction.cu").read_text().replace(GAP, body))
    said = " ".join(warpglass("grade", "reduction", "mine.cu", status=1).split())
    assert "only one thread of each block" in said and "first half" not in said
    assert "3 of 6 points" in said
