"""Marks many answers to an exercise with few compilations.

A *batch* is one submission that holds several answers, each in a namespace of its own. It is graded
on a copy of the exercise that has every case once for each *place* in a batch. A case's standard
input says which place to launch. The arguments, and so the random inputs, are the exercise's own,
and so are the reference, the checks, the tolerances and the limits.
"""

import re
from math import ceil
from pathlib import Path
from xml.etree import ElementTree

EXERCISES = Path(__file__).resolve().parents[3] / "assets" / "exercises"
MOST_CASES = 100
DEFINITION = re.compile(r"(?m)^#define (\w+) (.*)$")
CHOOSER = """#include <stdio.h>
static int read_place() {
  int place;
  return scanf("%d", &place) == 1 ? place : -1;
}
"""


class Exercise:
    def __init__(self, name):
        self.reference = (EXERCISES / f"{name}.cu").read_text()
        self.head, *self.cases = re.split(
            r"(?m)^# ", (EXERCISES / f"{name}.assignment").read_text()
        )
        self.launch = re.search(r"(?m)^launch: (.*)", self.head)[1]
        self.task = " ".join(re.findall(r"(?m)^task: (.*)", self.head.replace("\n  ", " ")))

    def write_copy(self, places):
        """Writes batch.assignment, in which the launch is whatever the macro LAUNCH stands for."""
        head = self.head.replace(self.launch, "LAUNCH")
        text = re.sub(r"(?m)^reference: .*", "reference: reference.cu", head)
        text += "hidden: yes\n"  # so no time goes into pages of feedback
        for place in range(places):
            Path(f"place{place}").write_text(f"{place}\n")
            text += "".join(f"# {place}: {case}stdin: place{place}\n" for case in self.cases)
        Path("batch.assignment").write_text(text)
        Path("reference.cu").write_text(f"{self.reference}#define LAUNCH {self.launch}\n")

    def join(self, sources):
        """Returns a batch. Each answer is launched with its own values of macros such as BLOCK."""
        text, launches = CHOOSER, ""
        for place, source in enumerate(sources):
            text += f"namespace place{place} {{\n{source}}}\n"
            launch = self.launch
            for macro, value in DEFINITION.findall(source):
                launch = re.sub(rf"\b{macro}\b", value, launch)
                text += f"#undef {macro}\n"
            launches += f" case {place}: place{place}::{launch}; break;"

        # The sizes of the exercise's arrays may need the reference's macros.
        text += "".join(f"{it[0]}\n" for it in DEFINITION.finditer(self.reference))
        return f"{text}#define LAUNCH switch (read_place()) {{{launches} }}\n"


def mark_all(warpglass, name, answers):
    """Takes sources by name. Returns for each a list of its cases' failures, with "" for a pass."""
    exercise = Exercise(name)
    case_count = len(exercise.cases)
    batch_count = ceil(len(answers) / (MOST_CASES // case_count))
    places = ceil(len(answers) / batch_count)
    exercise.write_copy(places)

    names = list(answers)
    batches = {f"batch{i}": names[i : i + places] for i in range(0, len(names), places)}
    for batch, members in batches.items():
        Path(f"{batch}.cu").write_text(exercise.join(answers[it] for it in members))
    files = [f"{batch}.cu" for batch in batches]
    warpglass("grade", "batch.assignment", *files, "-o", "batches", status=int(len(files) == 1))

    failures = {batch: [] for batch in batches}
    for case in ElementTree.parse("batches/junit.xml").iter("testcase"):
        failure = "".join(it.text for it in case)
        assert case.find("error") is None and "compile" not in failure, (case.attrib, failure)
        failures[case.get("classname")].append(failure)
    return {
        member: failures[batch][place * case_count : (place + 1) * case_count]
        for batch, members in batches.items()
        for place, member in enumerate(members)
    }
