"""The model against what Nsight Compute measured on an H100, and `check --model` as users run it."""

import json
import os
import statistics
import subprocess
from pathlib import Path

import pytest
from compare import errors_of, launches_of, ordered_pairs, within_a_factor_of_2, wrong_orders

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
WARPGLASS = Path(os.environ.get("BUILD", ROOT / "build")).resolve() / "warpglass"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def check(tmp_path, program, *options):
    """Runs `warpglass check`, and returns the finished process and its report."""
    command = [WARPGLASS, "check", program, "--report", tmp_path / "report.json", *options]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done, json.loads((tmp_path / "report.json").read_text(encoding="utf-8"))


def test_the_held_out_kernels_are_modelled_well():
    launches = launches_of(WARPGLASS, HERE / "held_out.cu")
    assert len(launches) >= 30 and len(ordered_pairs(launches)) >= 15
    assert statistics.median(errors_of(launches, "time")) <= 0.2
    assert len(within_a_factor_of_2(launches)) >= 0.9 * len(launches)
    assert wrong_orders(launches) == []
    for figure in ["DRAM bytes", "L2 read sectors", "shared load wavefronts"]:
        assert statistics.median(errors_of(launches, figure)) <= 0.15

    # These depend on what ptxas makes of a small loop, of a shared atomic on floats, and of a division.
    times = {launch["name"]: launch["time"] for launch in launches}
    for name in ["norm_leader", "norm_atomic", "tridiagonal"]:
        assert times[name].modelled == pytest.approx(times[name].measured, rel=0.25), name


# These update memory in place, print, allocate, or have blocks that wait for each other.
@pytest.mark.parametrize(
    "program",
    ["assets/examples/heat.cu", "assets/examples/hello.cu", "tests/programs/runtime/together.cu"],
)
def test_modelling_changes_nothing_else(tmp_path, program):
    plain, report = check(tmp_path, ROOT / program)
    modelled, with_model = check(tmp_path, ROOT / program, "--model")
    assert (modelled.returncode, modelled.stdout) == (plain.returncode, plain.stdout)
    assert "Modelled for H100 SXM" in modelled.stderr and "Modelled" not in plain.stderr
    for launch in with_model["launches"]:
        assert launch.pop("model")["time_us"] > 2
    assert with_model == report


def test_another_gpu_says_that_it_is_unchecked(tmp_path):
    program = ROOT / "assets/examples/matmul.cu"
    done, report = check(tmp_path, program, "--model", "--profile", "t4")
    assert "Modelled for T4, unchecked" in done.stderr
    model = report["launches"][0]["model"]
    assert (model["card"], model["card_checked"]) == ("t4", False)
    assert model["limit"] == max(model["limits_us"], key=model["limits_us"].get)
