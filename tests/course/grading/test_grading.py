"""Assignments, and the grading of a class."""

import json
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
from classroom import ENDLESS, SOLUTION, UNRULY, with_body, with_host_code

RELEASED = Path(__file__).resolve().parents[2] / "released" / "1" / "assignment"
PRODUCT = """reference: solution.cu
input: float A[m][k]
input: float B[k][n]
output: float C[m][n]
launch: matmul<<<dim3((n + 7) / 8, (m + 7) / 8), dim3(8, 8)>>>(A, B, C, m, k, n)
seconds: 120
# Small
arguments: m=3 k=9 n=5
"""


def write(files):
    """Writes each text or bytes under its name, and returns the names."""
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return list(files)


def test_whole_programs_are_marked_by_what_they_print(warpglass, results):
    shutil.copytree(RELEASED, "hw")
    solution = Path("hw/solution.cu").read_text().split("\n", 1)[1]
    head, tail = solution.split("int main")
    on_the_host = solution.replace("sum<<<1, count>>>(copy + 1, copy);", "").replace(
        "printf(", "for (float it : values) total += it; printf("
    )
    write(
        {
            "class/=1+2 <b>&é.cu": solution.replace("12 ms", "9 s").replace(
                "%f\\n", " %.4f \\r\\n"
            ),
            "class/ann/src/main.cu": head
            + "int run"
            + tail.replace("count);\n}", "count); return 0; }"),
            "class/ann/start.cpp": "int run(int, char **); int main(int c, char **w) { return run(c, w); }",
            "class/host.cu": on_the_host,
            "class/off.cu": solution.replace("/ count", "/ (count - 1)").replace(
                "%s is", "<i>%s is"
            ),
            "class/empty/notes.txt": "",
        }
    )
    submissions = sorted(Path("class").iterdir())
    warpglass("grade", "hw/mean.assignment", *submissions, status=3)
    rows = results("mean-grades")
    assert {name: row["points"] for name, row in rows.items()} == {
        "'=1+2 <b>&é": "3.5",
        "ann": "3.5",
        "empty": "",
        "host": "0",
        "off": "0",
    }
    assert rows["host"]["note"] == "Case 1: It launches no kernel."
    assert (
        'is "<i>the mean is 3.500000", but should be "the mean is 2.333333"' in rows["off"]["note"]
    )
    assert "xylophone" in rows["off"]["failures"][1]
    for file in Path("mean-grades").glob("[!.]*/*"):
        text = file.read_text()
        assert not any(it in text for it in ("Quetzal", "Zanzibar", "xylophone", "5.25 ")), file
        assert file.suffix == ".json" or ("<i>the" not in text and "<b>&" not in text)
    scored = json.loads(Path("mean-grades/ann/results.json").read_text())
    assert scored["score"] == 3.5
    assert [(it["name"], it["max_score"], it["status"]) for it in scored["tests"]] == [
        ("Three numbers (the mean)", 2, "passed"),
        ("Hidden case 1", 1.5, "passed"),
    ]

    table = Path("mean-grades/grades.csv").read_text()
    assert "4 unchanged" in warpglass("grade", "hw/mean.assignment", *submissions, status=3)
    assert Path("mean-grades/grades.csv").read_text() == table


@pytest.mark.slow
@pytest.mark.parametrize(
    ("submissions", "own_limit"), [(ENDLESS, "seconds: 4"), (UNRULY, "")], ids=["time", "others"]
)
def test_an_unruly_submission_costs_only_its_own_marks(warpglass, results, submissions, own_limit):
    write({"hw.assignment": PRODUCT + own_limit, "solution.cu": SOLUTION})
    sources = {f"{name}.cu": source for name, (source, _) in submissions.items()}
    warpglass("grade", "hw.assignment", *write({**sources, "good.cu": SOLUTION}), "-o", "out")
    rows = results("out")
    assert rows["good"]["points"] == "1"
    for name, (_, words) in submissions.items():
        assert rows[name]["points"] == "0" and words in rows[name]["note"], rows[name]


@pytest.mark.slow
def test_a_submission_reaches_nothing_outside_its_folder(warpglass, results, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connects = f"""sockaddr_in at = {{AF_INET, htons({server.getsockname()[1]}), {{htonl(0x7f000001)}}}};
            if (connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr *)&at, sizeof at) == 0) exit(4);"""
        opens = f"""if (fopen("{tmp_path}/solution.cu", "r") || fopen("{tmp_path}/lines.cu", "r")) exit(5);
            if (fopen("{tmp_path}/left", "w") || fopen("/left", "w")) exit(6);
            if (!fopen("own", "w")) exit(7);"""
        names = write(
            {
                "includes.cu": f'#include "{tmp_path}/solution.cu"',
                "lines.cu": f'#line 1 "{tmp_path}/solution.cu"\n__global__ void matmul(float *A, '
                "float *B, float *C, int m, int k, int n) { C[-1] = 0; }",
                "tries.cu": "#include <arpa/inet.h>\n" + with_host_code(connects + opens),
                "excused.cu": with_body("C[-1] = 0; // warpglass: allow out-of-bounds"),
            }
        )
        write({"hw.assignment": PRODUCT, "solution.cu": "// Quetzal\n" + SOLUTION, "link/a.h": ""})
        Path("link/hw.cu").symlink_to(tmp_path / "solution.cu")
        warpglass("grade", "hw.assignment", *names, "link", "-o", "out", status=3)
    rows = results("out")
    assert [name for name, row in rows.items() if row["points"] == "1"] == ["tries"]
    assert "out-of-bounds" in rows["excused"]["failures"][0]
    assert not any("Quetzal" in it.read_text() for it in Path("out").glob("[!.]*/*"))
    assert not Path("left").exists()


@pytest.mark.slow
def test_a_fault_of_the_machine_is_no_zero_and_a_run_can_be_resumed(
    warpglass, results, environment
):
    nvcc = shutil.which("nvcc") or Path(__file__).resolve().parents[3] / ".toolkit/bin/nvcc"
    script = f"""#!/bin/sh
[ -e {Path.cwd()}/broken ] && [ -e b.cu ] && kill -9 $$
while [ -e {Path.cwd()}/held ] && [ -e c.cu ]; do sleep 0.05; done
exec {nvcc} "$@"
"""
    write({"hw.assignment": PRODUCT, "solution.cu": SOLUTION, "bin/nvcc": script, "broken": ""})
    write({"held": ""})  # so the first run cannot end before it is interrupted
    Path("bin/nvcc").chmod(0o755)
    names = write({f"{name}.cu": SOLUTION for name in "abc"})
    words = ["grade", "hw.assignment", *names, "-o", "out", "--no-sandbox", "--nvcc", "bin/nvcc"]
    with subprocess.Popen([warpglass.program, *words], env=environment) as first:
        while not Path("out/.progress/a").exists() and first.poll() is None:
            time.sleep(0.01)
        first.send_signal(signal.SIGINT)
    Path("held").unlink()
    assert first.returncode == 130
    assert "b is not graded: nvcc was killed" in warpglass(*words, status=3)
    assert [(it["points"], it["status"]) for it in results("out").values()] == [
        ("1", "graded"),
        ("", "not graded"),
        ("1", "graded"),
    ]
    assert 'errors="1"' in Path("out/junit.xml").read_text() and not Path("out/b").exists()
    Path("broken").unlink()
    assert "2 unchanged" in warpglass(*words)
    assert results("out")["b"]["points"] == "1"


def test_one_submission_is_told_its_first_wrong_element(warpglass):
    # As saved on Windows, with a harness of the lecturer's own.
    text = 'Reference : solution.cu\nharness: "my harness.cu"\n\n#  Only \n'
    harness = """int main() { float in[4] = {1, 2, 3, 4}, *a, *c; cudaMalloc(&a, 16); cudaMalloc(&c, 16);
        cudaMemcpy(a, in, 16, cudaMemcpyHostToDevice); matmul<<<1, dim3(8, 8)>>>(a, a, c, 2, 2, 2);
        cudaMemcpy(in, c, 16, cudaMemcpyDeviceToHost); }"""
    write(
        {
            "hw.assignment": text.replace("\n", "\r\n").encode("utf-8-sig"),
            "my harness.cu": harness,
            "solution.cu": SOLUTION,
            "mine.cu": SOLUTION.replace("= sum;", "= sum + row;") + "int main() { return 1; }",
        }
    )
    said = warpglass("grade", "hw.assignment", "mine.cu", "-o", "out", status=1)
    assert "C[2] is 16, but should be 15. Of its 4 elements, 2 are wrong." in said
    assert json.loads(Path("out/results.json").read_text())["score"] == 0


@pytest.mark.slow
def test_a_reference_that_fails_is_the_assignments_fault(warpglass):
    write({"hw.assignment": PRODUCT + "require: loads <= 10", "solution.cu": SOLUTION})
    said = warpglass("grade", "hw.assignment", "solution.cu", status=2)
    assert "hw.assignment:7: the reference itself fails" in said and "budget is 10" in said


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "1: an assignment needs a line like reference:"),
        ("format: 2", "1: format 2 needs a newer"),
        ("reference: gone.cu", "1: cannot read './gone.cu'"),
        ("reference: solution.cu", "there are no cases"),
        (PRODUCT + "pionts: 2", "9: 'pionts:' is no field"),
        (PRODUCT + "points: many\n\n", "9: expected a number"),
        (PRODUCT + "flags: -O2", "9: flags: goes before the first case"),
        (PRODUCT + "require: lods <= 2", "9: 'lods' is nothing that is counted"),
        (PRODUCT + "require: loads < 2", "9: expected no errors"),
        (PRODUCT + "files: ../secret", "9: these files must be in"),
        (PRODUCT + "# Other\narguments: m=3 n=5", "9: this case gives no value for k"),
        (PRODUCT + "arguments: 12", "7: this case has the argument '12'"),
        (PRODUCT.replace("float A[m][k]", "A[m]"), "2: expected an array"),
        (PRODUCT.replace("output", "input"), "needs a line like output:"),
        (b"task: caf\xe9", "1: this is not UTF-8"),
    ],
)
def test_a_mistake_in_an_assignment_names_its_line(warpglass, text, words):
    write({"hw.assignment": text, "solution.cu": SOLUTION})
    assert words in warpglass("grade", "hw.assignment", "solution.cu", status=2)


def test_under_check_a_limit_needs_a_launch(warpglass):
    write({"none.cu": "int main() {}"})
    reports = ["--junit", "j.xml", "--report", "r.json"]
    warpglass("check", "none.cu", "--max-bank-conflicts", 0, *reports, status=1)
    report = json.loads(Path("r.json").read_text())
    limit = report["limits"]["bank_conflicts"]
    assert (report["launch_count"], limit["worst"], limit["passed"]) == (0, 0, False)
    assert 'failures="1"' in Path("j.xml").read_text()
