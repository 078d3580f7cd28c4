"""A class as it arrives: downloads, students' packaging, names, and the folder of grades."""

import csv
import io
import json
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest
from test_grading import RELEASED, write

CLASS = Path(__file__).parent / "class"
RIGHT = (CLASS / "solution.cu").read_text()
WRONG = RIGHT.replace("3 *", "2 *")
WITH_HEADER = '#include "factor.h"\n' + RIGHT.replace("3 *", "FACTOR *")
HEADER = "#define FACTOR 3\n"


@pytest.fixture
def grade(warpglass):
    """Gives a function that grades some paths as answers to hw1, into the folder out."""
    shutil.copytree(CLASS, "hw")
    return lambda *paths, status=0: warpglass(
        "grade", "hw/hw1.assignment", *paths, "-o", "out", status=status
    )


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return buffer.getvalue()


def tarred(name, contents, claimed_size=None):
    entry = tarfile.TarInfo(name)
    entry.size = claimed_size or len(contents)
    return entry.tobuf() + contents.encode().ljust(2048, b"\0")


def table(name):
    with Path("out", name).open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def column(rows, name):
    return {submission: row[name] for submission, row in rows.items()}


def test_a_canvas_download_has_a_row_for_each_student(grade, results):
    assert "cstudent  (late)" in grade("hw/canvas.zip")
    fields = ("submission", "id", "points", "late", "files")
    assert [tuple(row[it] for it in fields) for row in results("out").values()] == [
        ("astudent", "101", "3", "no", "hw1.cu"),
        ("bstudent", "102", "3", "no", "hw1.cu, factor.h"),
        ("cstudent", "103", "3", "yes", "hw1.cu, factor.h"),
        ("dstudent", "104", "0", "no", "hw1.cu"),
        ("estudent", "105", "3", "no", "hw1.cu"),
    ]
    assert table("canvas.csv")[:2] == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Scale a matrix"],
        ["astudent", "101", "", "", "", "3"],
    ]

    first = table("grades.csv")
    zipfile.ZipFile("hw/canvas.zip").extractall("unpacked")
    Path("unpacked/__MACOSX").mkdir()
    for paths in ["unpacked"], sorted(Path("unpacked").iterdir()):
        assert "5 unchanged" in grade(*paths)
        assert table("grades.csv") == first

    # Late work adds a row, and a second try replaces the student's own.
    grade(*write({"fstudent_LATE_106_9008_hw1.pdf": ""}), status=3)
    grade(*write({"dstudent_LATE_104_9009_hw1-2.cu": RIGHT}))
    assert "dstudent keeps the row" in grade("hw/canvas.zip")
    assert list(column(results("out"), "points").values()) == ["3"] * 5 + [""]
    assert [row[1] for row in table("canvas.csv")[1:]] == ["101", "102", "103", "104", "105"]


@pytest.mark.slow
def test_a_moodle_download_has_a_row_for_each_student(grade, results):
    grade("hw/moodle.zip")
    assert table("moodle.csv") == [
        ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"],
        ["Participant 771", "Student A", "3", "3", "-"],
        ["Participant 772", "Student B", "3", "3", "-"],
        ["Participant 773", "Student É", "0", "3", "-"],
    ]
    assert "Student É: 0 of 3" in Path("out/Student É/feedback.html").read_text()

    zipfile.ZipFile("hw/moodle.zip").extractall("unpacked")
    for paths in ["unpacked"], sorted(Path("unpacked").iterdir()):
        assert "3 unchanged" in grade(*paths)
        assert len(results("out")) == 3


def test_each_form_of_label_is_read(grade, results):
    names = [
        "lee_11_501_lab_1_2_notes.pdf",
        "lee_12_502_a.pdf",
        "o_neil_late_13_503_a.pdf",
        "kim_14_text.html",
        "LATE_anon_Xy3kQ_504_a.pdf",
        "Al Bo_21_assignsubmission_file_/a.pdf",
        "Cy Do_22_assignsubmission_file_a.pdf",
        "Default group_assignsubmission_file/a.pdf",
        ". Kumar_23_assignsubmission_file/a.pdf",
    ]
    files = {f"wrapper/{name}": "" for name in [*names, "notes.txt"]}
    files["wrapper/ng_15_505_empty.zip"] = zipped({"hw1/": ""})
    grade(*write({"COMP_3200_2026_hw1.zip": zipped(files)}), status=3)
    assert [(it["submission"], it["id"], it["late"]) for it in results("out").values()] == [
        ("lee", "11", "no"),
        ("lee (12)", "12", "no"),
        ("o_neil", "13", "yes"),
        ("kim", "14", "no"),
        ("anon_Xy3kQ", "", "yes"),
        ("Al Bo", "21", ""),
        ("Cy Do", "22", ""),
        ("Default group", "", ""),
        ("Kumar", "23", ""),
        ("ng", "15", "no"),
    ]


def test_a_download_that_is_cut_short_grades_no_one(grade):
    whole = zipped({f"s{i}_10{i}_90{i}_hw1.cu": RIGHT for i in range(9)})
    write({"cut.zip": whole[: len(whole) // 2]})
    assert "cannot read all of 'cut.zip'" in grade("cut.zip", status=2)


# Each of these submissions is plain, and has the points that its answer deserves.
PLAIN = {
    "old": ({"hw1.cu": WRONG, "old/hw1.cu": RIGHT}, "0"),
    "includes": ({"main.cu": '#include "kernel.cu"\nint main() {}', "kernel.cu": RIGHT}, "3"),
    "moved": (
        {"a.cu": WITH_HEADER.replace("factor", "..\\inc\\Factor"), "factor-1.h": HEADER},
        "3",
    ),
    "nested": ({"a.zip": zipped({"../../b.tar": tarred("x/hw1 (1).cu", RIGHT)})}, "3"),
    "notebook": ({"hw1.cu": "\ufeff%%writefile hw1.cu\r" + RIGHT.replace("\n", "\r")}, "3"),
    "versions": ({"hw1.cu": RIGHT, "hw1_2.cu": WRONG, "broken.zip": "PK"}, "3"),
    "typo": (
        {"hw1.cu": RIGHT.replace(";", ""), "add_128_256_tiled.cu": "__global__ void add();"},
        "0",
    ),
}
# These have to be compiled before it is known that their packaging may be to blame.
DOUBTFUL = {
    "final": ({"hw1.cu": WRONG, "final.cu": RIGHT}, "could be final.cu"),
    "driver": ({"hw1.cu": "int main() {}", "kernel.cu": RIGHT}, "several sources"),
    "headless": ({"hw1.cu": WITH_HEADER}, "includes factor.h"),
}
UNCLEAR = {
    "utf16": ({"hw1.cu": RIGHT.encode("utf-16")}, "UTF-16"),
    "header": ({"hw1.cu": WITH_HEADER, "factor.h": HEADER.encode("utf-16-le")}, "factor.h is not"),
    "rich": ({"hw1.cu": "{\\rtf1 " + RIGHT}, "not plain text"),
    "empty": ({"hw1.cu": ""}, "is empty"),
    "report": ({"hw1.pdf": ""}, "only hw1.pdf"),
    "two": ({"a.cu": RIGHT, "b.cu": WRONG}, "a.cu or b.cu"),
    "damaged": ({"hw1.zip": zipped({"hw1.cu": RIGHT})[:60]}, "cannot be read"),
    "vast": ({"hw1.tar": tarred("data", "", claimed_size=2 << 30)}, "over 1 GiB"),
    "long": ({"hw1.zip": zipped({"hw1.cu": " " * (17 << 20)})}, "over 16 MiB"),
    "many": ({"hw1.zip": zipped({f"{i}.txt": "" for i in range(10001)})}, "over 10,000 files"),
    "deep": (
        {"1.zip": zipped({"2.zip": zipped({"3.zip": zipped({"4.zip": zipped({"5.zip": ""})})})})},
        "too many other archives",
    ),
}


def write_folders(submissions):
    for name, (files, _) in submissions.items():
        write({f"class/{name}/{path}": contents for path, contents in files.items()})
    return [f"class/{name}" for name in submissions]


@pytest.mark.slow
def test_plain_packaging_costs_no_mark(grade, results):
    grade(*write_folders(PLAIN))
    assert column(results("out"), "points") == {name: it[1] for name, it in PLAIN.items()}


@pytest.mark.parametrize("submissions", [UNCLEAR, pytest.param(DOUBTFUL, marks=pytest.mark.slow)])
def test_other_packaging_is_not_graded_and_has_its_cause(grade, results, submissions):
    grade(*write_folders(submissions), status=3)
    rows = results("out")
    for name, (_, cause) in submissions.items():
        assert rows[name]["status"] == "not graded" and cause in rows[name]["note"], rows[name]


@pytest.mark.slow
def test_a_whole_program_is_built_from_the_sources_that_belong_to_it(warpglass, results):
    shutil.copytree(RELEASED, "hw")
    solution = Path("hw/solution.cu").read_text()
    kernel, main = solution.split("int main")
    submissions = {
        "includes": ({"main.cu": '#include "kernel.cu"\nint main' + main, "kernel.cu": kernel}, ""),
        "others": ({"mean.cu": solution, "old/mean.cu": kernel, "try.cu": "int main() {}"}, ""),
    }
    warpglass("grade", "hw/mean.assignment", *write_folders(submissions), "-o", "out")
    assert column(results("out"), "points") == {"includes": "3.5", "others": "3.5"}


def test_submissions_go_by_the_part_of_their_paths_that_differs(grade, results):
    paths = ["in/ann/hw1/hw1.cu", "in/bob/hw1/hw1.cu", "in/cy/final/mine.cu", "in/di.cu"]
    paths += ["in/Grades.csv/hw1/hw1.cu", "in/di.pdf"]
    grade(*write(dict.fromkeys(paths, "")), status=3)
    assert list(results("out")) == ["ann", "bob", "cy", "di", "Grades.csv (in)"]

    # Nothing replaces a row unless it is from the same place. Our own folder is no submission.
    late = write({"late/ed/hw1/hw1.cu": "", "late/di.cu": "", "mail/fay/hw1.cu": ""})
    grade(*late, paths[0], "out", status=3)
    assert list(results("out"))[5:] == ["ed", "di (late)", "mail-fay"]


def test_a_table_that_is_not_ours_is_never_replaced(grade, warpglass):
    write({"out/grades.csv": "name,mark\nann,7\n", "ann.cu": ""})
    assert "would be lost" in grade("ann.cu", status=2)
    assert table("grades.csv") == [["name", "mark"], ["ann", "7"]]

    Path("out/grades.csv").unlink()
    grade("ann.cu", status=3)
    scored = json.loads(Path("out/results.json").read_text())
    assert scored["extra_data"]["status"] == "not graded" and "is empty" in scored["output"]
    assert "score" not in scored
    assert "another assignment" in warpglass("grade", "map", "ann.cu", "-o", "out", status=2)

    edited = Path("out/grades.csv").read_text().replace(",,3,not graded", ",2,3,graded")
    write({"out/grades.csv": edited})
    assert "would be lost" in grade("ann.cu", status=2)
    assert Path("out/grades.csv").read_text() == edited


def test_late_work_is_added_to_a_folder_of_grades_in_format_1(warpglass, results):
    shutil.copytree(RELEASED, "hw")
    shutil.copytree(RELEASED.parent / "grades", "out")
    before = results("out")
    warpglass("grade", "hw/mean.assignment", *write({"zoe.cu": ""}), "-o", "out", status=3)
    after = results("out")
    assert list(after) == [*before, "zoe"] and before["off"]["failures"]
    for name, row in before.items():
        assert {it: after[name][it] for it in row} == row


@pytest.mark.slow
def test_an_author_is_told_of_a_case_that_the_starter_passes(warpglass):
    text = (CLASS / "hw1.assignment").read_text() + "\n"
    text = text.replace("float out[rows][cols]", "float out[rows][cols]\nstarter: start.cu")
    starter = RIGHT.replace("3 *", "(rows == 5 ? 3 : 2) *").replace("SOLUTION", "")
    write({"hw.assignment": text, "solution.cu": RIGHT, "start.cu": starter})
    said = warpglass("grade", "hw.assignment", "solution.cu")
    assert said.count("the starter passes it") == 1 and "hw.assignment:10:" in said
