"""What an assignment's text means, and how outputs are compared with the reference's."""

import json
from pathlib import Path

import pytest

SCALE = """__global__ void scale(const float *in, float *out, int n) {
    // BEGIN SOLUTION
    out[threadIdx.x] = 3 * in[threadIdx.x];
    // END SOLUTION
}
"""
HEAD = """reference: solution.cu
input: float in[n]
output: float out[n]
launch: scale<<<1, n>>>(in, out, n)
"""
CASE = "# Secret\narguments: n=5\n"


def write(files):
    """Writes each text under its name, with its line ends as they are, and returns the names."""
    for name, text in files.items():
        Path(name).write_bytes(text.encode())
    return list(files)


@pytest.fixture
def starter(warpglass):
    """Gives a function that returns an assignment's starter, or else the error."""

    def make(text, solution=SCALE, status=0):
        write({"hw.assignment": text, "solution.cu": solution})
        said = warpglass("exercise", "hw.assignment", status=status)
        assert Path("hw.cu").exists() == (status == 0)
        return said if status else Path("hw.cu").read_text()

    return make


@pytest.fixture
def grade(warpglass):
    """Gives a function that grades answers. It returns what was said, and each answer's cases."""

    def run(text, solution, answers):
        write({"hw.assignment": text, "solution.cu": solution})
        names = write({f"{name}.cu": source for name, source in answers.items()})
        said = warpglass("grade", "hw.assignment", *names, "-o", "out")
        return said, {
            name: json.loads(Path("out", name, "results.json").read_text())["tests"]
            for name in answers
        }

    return run


def passes(cases):
    return [case["status"] == "passed" for case in cases]


@pytest.mark.parametrize(
    "lines",
    [
        "hint: Multiply by three.\nhidden yes",
        "hint: Multiply by three\nHidden = Yes",
        "hint: Multiply by three\n  hidden yes",
        "hint: Multiply by three\nhidden\uff1ayes",
        "hint: Multiply by three\nhidden; yes // for now",
        "hint: Multiply by three\nhidden",
        "hint: Multiply by three\npoints 5",
        "hint: Multiply by three\nrequire loads <= 5",
        "hint: Multiply by three\narguments n=77",
        "hint: Multiply by three\nstdin - secret.txt",
        "hint: Multiply.\nhint By three.",
        "arguments: n=6\nhint Multiply by three.",
        "\nhidden yes",
    ],
)
def test_a_field_that_lacks_its_colon_is_refused(starter, lines):
    assert "hw.assignment:8: expected a colon after" in starter(HEAD + CASE + lines, status=2)


@pytest.mark.parametrize(
    "rest",
    [
        "the\n  points 3 and 4 apart.",
        "the\noutput of each thread.",
        "it.\n  output = 3 * input.",
        "it.\nHidden cases are larger.",
        "it in 5\nseconds.",
        "it, since nothing is\n  hidden.",
        "the\n  input, not the output.",
    ],
)
def test_a_sentence_may_go_on_with_the_name_of_a_field(starter, rest):
    assert f"// Scale {' '.join(rest.split())}\n" in starter(f"task: Scale {rest}\n" + HEAD + CASE)


def test_a_lesson_does_not_show_an_answer_that_lacks_its_colon(warpglass):
    write({"a.lesson": "# One\nview: stride\nask: How many sectors?\nanswer Four.\n"})
    assert "a.lesson:4: expected a colon after 'answer'" in warpglass(
        "lesson", "a.lesson", status=2
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# By Ann\n" + HEAD + CASE, "2: reference: goes before the first case. Line 1 began"),
        (
            HEAD + "# Now the cases\n" + CASE,
            "6: this case has n=5, which the first has not. Line 5",
        ),
        (HEAD + CASE + "# more later\n", "7: this case gives no value for n. This line began"),
        (HEAD + "#\n" + CASE, "5: a case needs a title"),
    ],
)
def test_a_stray_title_is_said_to_begin_a_case(starter, text, words):
    said = starter(text, status=2)
    assert words in said and "starts with # does; a comment starts with //" in said


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_no_spelling_of_the_markers_leaks_the_solution(starter, line_end):
    markers = [
        ("// Begin Solution", "// End Solution"),
        ("//BEGIN \t SOLUTION", "//END\u00a0SOLUTION"),
        ("/* begin_solution (part 2) */", "/* end-solution (part 2) */"),
        ("// --- Solution starts here ---", "// --- End of solution ---"),
        ("#pragma region BEGIN SOLUTION", "#pragma endregion END SOLUTION"),
    ]
    kept = "int *solution_end; // solution starts at 0\n"
    source = "".join(f"{kept}{begin}\nint secret;\n{end}\n" for begin, end in markers)
    made = starter(HEAD + CASE, source.replace("\n", line_end))
    assert made.endswith("\n\n" + (kept + "// Your code goes here.\n") * len(markers))


@pytest.mark.parametrize("lines", ["// BEGIN SOLUTOIN\n// END SOLUTION", "\n// Begin solution"])
def test_a_marker_needs_its_partner(starter, lines):
    assert "the one at line 7 has no partner" in starter(HEAD + CASE, SCALE + lines, status=2)


def test_a_starter_is_not_cut_short_at_a_zero_byte(starter):
    assert "solution.cu has a zero byte" in starter(HEAD + CASE, SCALE + "\0int rest;", status=2)


@pytest.mark.slow
def test_a_mistake_in_an_assignments_code_names_its_line(warpglass):
    write({"hw.assignment": HEAD.replace("in[n]", "in[m]") + CASE, "solution.cu": SCALE})
    said = warpglass("grade", "hw.assignment", "solution.cu", status=2)
    assert "hw.assignment:2: the C++ of this line does not compile" in said and '"m"' in said

    write(
        {"hw.assignment": "reference: solution.cu\nharness: h.cu\n# One", "h.cu": "\n\nint m = k;"}
    )
    said = warpglass("grade", "hw.assignment", "solution.cu", status=2)
    assert "h.cu:3: the harness does not compile" in said


# What the reference prints, what a submission does, and whether that is right.
PRINTED = [
    ("count 1000000", "count 1000090.0", False),
    ("count 1000000", "count 1.00009e+06", False),
    ("count 1000000", "count 1000000.0", True),
    ("count...1000000", "count...1000090", False),
    ("9007199254740993", "9007199254740992.0", False),
    ("123456", "123456.296875", True),
    ("3", "3.4", False),
    ("2.9999999", "3", True),
    ("It is 5.", "It is 5.0.", True),
    ("0", "-0", True),
    ("5", "-5", False),
    ("0011", "11", False),
    ("rows 1-2", "rows 1 - 2", True),
    ("a 12e34", "a 120e33", False),
    ("f3e9999", "f7e9999", False),
    ("nan inf", "-nan Infinity", True),
    ("-nan", "NaN", True),
    ("inf", "-inf", False),
    ("nan", "0", False),
    ("1.5", "nan", False),
    ("info", "INFo", False),
    ("1.00e-05 3.00e-05 7", "0.00e+00 0.00e+00 7", False),
    ("1.00e-05 3.00e-05 7", "1.004e-05 0.00003 7", True),
    ("1.00e-05 3.5", "0 3.5", True),
    ("Max error: 1.2e-07", "Max error: 4.8e-07", True),
]


@pytest.mark.slow
def test_printed_numbers_are_compared_by_what_they_mean(grade):
    echo = """#include <cstdio>
        int main() { char line[99]; for (int i = 0; i < %d; i++) fgets(line, 99, stdin); puts(line); }"""
    write({f"{i}.txt": f"{wanted}\n{got}\n" for i, (wanted, got, _) in enumerate(PRINTED)})
    cases = "".join(f"# Case\nstdin: {i}.txt\n" for i in range(len(PRINTED)))
    said, marks = grade(
        "reference: solution.cu\n" + cases + "# Own tolerance\nstdin: 21.txt\ntolerance: 1e-4",
        echo % 1,
        {"other": echo % 2, "broken": "?"},
    )
    *usual, own = passes(marks["other"])
    assert [(*row[:2], passed) for row, passed in zip(PRINTED, usual, strict=True)] == PRINTED
    assert own
    blind = [line.split(":")[3] for line in said.splitlines() if "right from wrong" in line]
    assert blind == ["20", "50"]  # the cases that print 0, and only an error


BODIES = """#include <cuda_fp16.h>
struct Tagged { char tag; };
struct Body : Tagged { double mass; float3 at[2]; int id; __half heat[2]; };
__global__ void move(const float *in, Body *bodies, float *spare) {
    int t = threadIdx.x;
    Body body;
    memset(&body, PADDING, sizeof body);
    body.tag = 'a';
    body.mass = SEVENTH(in[t]);
    body.at[0] = body.at[1] = make_float3(1, SEVENTH(in[t]), 2);
    body.id = 1000000 + t;
    body.heat[0] = body.heat[1] = 1.0f;
    CHANGE;
    memcpy(&bodies[t], &body, sizeof body);
    spare[t] = SEVENTH(in[t]);
}
void run(const float *in, Body *bodies, float *out, int n) {
    float *spare, peek[32];
    cudaMalloc(&spare, n * sizeof(float));
    move<<<1, n>>>(in, bodies, spare);
    cudaMemcpy(peek, PEEK, cudaMemcpyDeviceToHost);
    cudaMemcpy(out, spare, n * sizeof(float), cudaMemcpyDeviceToDevice);
}
#define BLOCK 1
"""


def bodies(padding="0", seventh="/ 7", change="", peek="spare, 8"):
    source = BODIES.replace("PADDING", padding).replace("CHANGE", change).replace("PEEK", peek)
    return f"#define SEVENTH(x) (x {seventh})\n{source}"


@pytest.mark.slow
def test_a_generated_harness_judges_only_the_values_of_its_outputs(grade):
    text = """reference: solution.cu
input: float in[n] = scale * random(-0.5, 0.5) // reals
output: Body bodies[n] /* structs */
output: float out[n]
launch: for (int step = 0; step < BLOCK; step++) // once
  run(in, bodies, out, sizeof "http://" ? n : 0)
# Reals
arguments: n=30 scale=1
require: loads <= reference
  otherwise: Load less.
require: stores <= 4 * reference
  otherwise: Store less.
hint: Unused.
"""
    macros = [
        "i",
        "row",
        "col",
        "n",
        "in",
        "out",
        "step",
        "random",
        "fill",
        "device",
        "host",
        "rows",
        "it",
        "seed",
        "Array",
        "int",
    ]
    right = bodies(padding="255", seventh="* 0.142857f", peek="in, n * sizeof(float)")
    right += "int harness;\n" + "".join(f"#define {name} (threadIdx.x)\n" for name in macros)
    wrong = "if (t == 3) body.at[1].y += ((volatile float *)in)[0] + 1; if (t == 5) body.id++"
    said, marks = grade(text, bodies(), {"right": right, "wrong": bodies(change=wrong)})
    assert passes(marks["right"]) == [True], marks["right"]
    told = marks["wrong"][0]["output"]
    assert told.startswith("bodies[3].at[1].y is ") and "Of its 30 elements, 2 are wrong" in told
    assert told.endswith("Hint: Load less.\n")
    assert "right from wrong" not in said


@pytest.mark.slow
def test_whole_bounds_of_random_keep_their_values(grade):
    text = HEAD.replace("in[n]", "in[n] = on * (i < 2 ? random(0, 9) : random(0, 9.0))")
    cases = [f"# Case\narguments: {it}\n" for it in ("n=2 on=1", "n=5 on=1", "n=2 on=0")]
    answers = {"whole": SCALE.replace("3 *", "3 * (int)"), "zero": SCALE.replace("3 *", "0 *")}
    said, marks = grade(text + "".join(cases), SCALE, answers)
    assert passes(marks["whole"]) == [True, False, True]
    assert "out[0] is 0, but should be 9." in marks["zero"][0]["output"]
    assert said.count("right from wrong") == 1 and "hw.assignment:9: this case cannot" in said


@pytest.mark.slow
def test_a_lecturers_harness_passes_over_a_students_copies_and_macros(grade):
    harness = """int main() {
        float values[WIDTH] = {1, 2, 3, 4}, *a, *b;
        cudaMalloc(&a, sizeof values), cudaMalloc(&b, sizeof values);
        for (int i = 0, twice = 2; i < twice; i++) {
            cudaMemcpy(a, values, 1 * WIDTH * sizeof(float), cudaMemcpyHostToDevice);
            run(a, b);
            cudaMemcpy(values, b, sizeof values, cudaMemcpyDeviceToHost);
        } }"""
    solution = (
        SCALE
        + """#define WIDTH 4
        void peek(float *from, int count) { float h[4]; cudaMemcpy(h, from, 4 * count, cudaMemcpyDefault); }
        void run(float *x, float *y) { BEFORE; scale<<<1, 4>>>(x, y, 4); peek(y, 1); AFTER; }
        """
    )

    def answer(before="", after=""):
        return solution.replace("BEFORE", before).replace("AFTER", after)

    macros = "".join(f"#define {name} 7\n" for name in ("i", "a", "b", "twice", "values"))
    write({"h.cu": harness})
    _, marks = grade(
        "reference: solution.cu\nharness: h.cu\n# One",
        answer(),
        {
            "right": answer(before="peek(x, 4); peek(x, 1)") + macros,
            "spoils": answer(after="peek(y, 4); cudaMemset(y, 0, 4)"),
        },
    )
    assert passes(marks["right"]) == [True], marks["right"]
    assert marks["spoils"][0]["output"].startswith("out[0] is 0, but should be 3.")
