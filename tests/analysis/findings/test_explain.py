"""What `explain` names is held against what really changes an output.

Run with `probe`, inputs.cu changes each input of each kernel in turn, and prints the outputs that
change with it. A *cell* here is a buffer's name and an index.
"""

import json
import random
from collections import defaultdict
from pathlib import Path

import pytest

PATTERNS = Path(__file__).resolve().parents[2] / "programs" / "patterns"
INPUTS = PATTERNS / "inputs.cu"


@pytest.fixture(scope="module")
def explain(warpglass):
    """Gives a function that runs `explain`, and returns its JSON."""

    def run(*words):
        result = warpglass("explain", *words, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return run


@pytest.fixture(scope="module")
def changes(warpglass):
    """For each kernel, the pairs of an input and an output that changes with it."""
    pairs = defaultdict(set)
    for line in warpglass("run", INPUTS, "--device", "sim", "--", "probe").stdout.splitlines():
        kernel, buffer, index, output = line.split()
        pairs[kernel].add(((buffer, int(index)), int(output)))
    assert len(pairs) == 11
    return pairs


def cells(listed):
    return {(it["buffer"], it["index"]) for it in listed}


@pytest.mark.slow
def test_an_output_changes_only_with_the_inputs_named(explain, changes):
    chooser = random.Random(14)
    for number, (kernel, pairs) in enumerate(changes.items(), 1):
        for output in chooser.sample(sorted({it for _, it in pairs}), 8):
            answer = explain(INPUTS, "--launch", number, "--element", f"out[{output}]")
            changing = {cell for cell, it in pairs if it == output}
            named = cells(answer["inputs"]) - {("out", output)}
            if kernel.startswith("sum_") or kernel == "product":
                assert (named, answer["chosen_by"]) == (changing, []), (kernel, output)
            if kernel == "chosen":
                named |= cells(answer["chosen_by"])
            assert changing <= named, (kernel, output)


@pytest.mark.slow
def test_an_input_feeds_the_outputs_that_change_with_it(explain, changes):
    chooser = random.Random(15)
    for kernel, pairs in changes.items():
        for buffer, index in chooser.sample(sorted({it for it, _ in pairs}), 3):
            answer = explain(INPUTS, "--launch", kernel, "--element", f"{buffer}[{index}]")
            changing = {("out", it) for cell, it in pairs if cell == (buffer, index)}
            assert answer["writer"] is None
            assert changing <= cells(answer["feeds"] + answer["chooses"]), (kernel, buffer, index)
            if kernel.startswith("sum_"):
                assert cells(answer["feeds"]) == changing, (kernel, buffer, index)


@pytest.mark.parametrize(
    "kernel", ["naive", "tiled", "registers", "vectorized", "pipelined", "async", "tensor", "mma"]
)
def test_a_product_has_its_row_and_column(explain, kernel):
    chooser = random.Random(kernel)
    row, col = chooser.randrange(37), chooser.randrange(29)
    answer = explain(
        "matmul", "--kernel", kernel, "--size", "37x45x29", "--element", f"C[{row}][{col}]"
    )
    values = {(it["buffer"], it["index"]): it["value"] for it in answer["inputs"]}
    terms = [(("A", row * 45 + k), ("B", k * 29 + col)) for k in range(45)]
    assert set(values) == {cell for term in terms for cell in term}
    assert answer["value"] == sum(values[a] * values[b] for a, b in terms)
    assert (answer["format"], answer["buffer"], answer["index"]) == (1, "C", row * 29 + col)


def test_a_long_launch_is_explained_from_one_block(explain):
    answer = explain("matmul", "--size", "2048", "--element", "C[2047][1000]")
    assert len(answer["inputs"]) == 4096
    assert (answer["writer"]["block"], answer["writer"]["thread"]) == ([62, 127, 0], [8, 15, 0])


def test_a_later_launch_of_a_scene_is_explained_too(explain):
    answer = explain("reduce", "--element", "result")
    assert answer["value"] == 3
    assert cells(answer["inputs"]) == {("where", 0)}
    assert cells(answer["chosen_by"]) >= {("least", 0), ("least", 1)}


@pytest.mark.parametrize(
    ("element", "words"),
    [
        ("C[80][0]", "the array is C[80][128]"),
        ("C[1][2][3]", "the array is C[80][128]"),
        ("D[0]", "it has A, B, C, as and bs"),
        ("as[16][0]", "the array is as[16][16]"),
        ("C[-1]", "expected an array and its indices"),
        ("C[99999999999999999999]", "there is no"),
    ],
)
def test_a_cell_that_is_not_there_is_refused(warpglass, element, words):
    result = warpglass("explain", "matmul", "--element", element)
    assert (result.returncode, result.stdout) == (2, "")
    assert words in result.stderr
