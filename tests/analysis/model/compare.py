"""Holds the model against what Nsight Compute measured.

The measurements of PROGRAM.cu are in PROGRAM.tsv, which scripts/record-times writes.
"""

import argparse
import csv
import itertools
import json
import math
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

# Two launches that do one job must be modelled in the right order if their times differ this much.
CLEAR_DIFFERENCE = 1.5

# The plot has logarithmic axes. These are in its own units, with y going down.
PLOT_LEFT, PLOT_BOTTOM, DECADE = 80, 500, 120
DECADE_LABELS = ["1 µs", "10 µs", "100 µs", "1 ms", "10 ms"]


class Figure(NamedTuple):
    modelled: float
    measured: float


# Each figure has the columns of Nsight Compute's that add up to it, and a way to get it from a model.
FIGURES = {
    "time": (["gpu__time_duration.sum"], lambda model: 1000 * model["time_us"]),
    "DRAM bytes": (
        ["dram__bytes_read.sum", "dram__bytes_write.sum"],
        lambda model: model["dram_read_bytes"] + model["dram_write_bytes"],
    ),
    "L2 read sectors": (
        ["lts__t_sectors_srcunit_tex_op_read.sum"],
        lambda model: model["l2_read_sectors"],
    ),
    "shared load wavefronts": (
        ["l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum"],
        lambda model: model["shared_load_wavefronts"],
    ),
}


def modelled_launches(warpglass, program):
    """Returns the launches in the report of `check --model`."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        options = ["-O3", "--model", "--sample", "1", "--report", report]
        subprocess.run([warpglass, "check", program, *options], capture_output=True, check=False)
        return json.loads(report.read_text(encoding="utf-8"))["launches"]


def measured_launches(program):
    with Path(program).with_suffix(".tsv").open(encoding="utf-8") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def launches_of(warpglass, program):
    """Returns each launch's name, program and limit, and a Figure under each name in FIGURES."""
    launches = []
    pairs = zip(modelled_launches(warpglass, program), measured_launches(program), strict=True)
    for reported, row in pairs:
        model = reported["model"]
        launch = {"name": reported["kernel"], "program": program, "limit": model["limit"]}
        for name, (columns, from_model) in FIGURES.items():
            measured = sum(float(row[column]) for column in columns)
            launch[name] = Figure(modelled=from_model(model), measured=measured)
        launches.append(launch)
    return launches


def ratio_of(figure):
    return figure.modelled / figure.measured


def errors_of(launches, name):
    """Returns the relative errors in one figure, leaving out launches in which it measured 0."""
    return [abs(ratio_of(launch[name]) - 1) for launch in launches if launch[name].measured]


def within_a_factor_of_2(launches):
    return [launch for launch in launches if 0.5 <= ratio_of(launch["time"]) <= 2]


def do_one_job(first, second):
    """Says whether two launches are of one program, and named like norm_leader and norm_atomic."""
    job, underscore, _ = first["name"].partition("_")
    is_same_job = bool(underscore) and job == second["name"].partition("_")[0]
    return is_same_job and first["program"] == second["program"]


def ordered_pairs(launches):
    """Returns the pairs that do one job and were measured to differ clearly, the faster first."""
    return [
        (fast, slow)
        for fast, slow in itertools.permutations(launches, 2)
        if do_one_job(fast, slow)
        and CLEAR_DIFFERENCE * fast["time"].measured < slow["time"].measured
    ]


def wrong_orders(launches):
    """Returns the names of those pairs that the model has the wrong way round."""
    return [
        (fast["name"], slow["name"])
        for fast, slow in ordered_pairs(launches)
        if fast["time"].modelled >= slow["time"].modelled
    ]


def plot_axes():
    """Yields the plot's background: the band of a factor of 2, the grid, and the diagonal."""
    yield '<rect width="580" height="570" fill="white"/>'
    yield '<path d="M80 500v-36L524 20h36v36L116 500z" fill="#e8eef4"/>'
    for power, label in enumerate(DECADE_LABELS):
        x, y = PLOT_LEFT + DECADE * power, PLOT_BOTTOM - DECADE * power
        anchor = "end" if label == DECADE_LABELS[-1] else "middle"
        yield f'<path d="M{x} 20V500M80 {y}H560" stroke="#ccc"/>'
        yield f'<text x="{x}" y="524" text-anchor="{anchor}">{label}</text>'
        yield f'<text x="74" y="{y + 5}" text-anchor="end">{label}</text>'
    yield '<path d="M80 500L560 20" stroke="#555"/>'


def along_axis(nanoseconds):
    """Returns how far a time is from the origin, which is at 1 µs."""
    return DECADE * (math.log10(nanoseconds) - 3)


def plot_point(launch):
    x = PLOT_LEFT + along_axis(launch["time"].measured)
    y = PLOT_BOTTOM - along_axis(launch["time"].modelled)
    title = f"<title>{escape(launch['name'])}</title>"
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="5" fill="#0072b2" opacity=".75">{title}</circle>'


def plot(launches):
    """Returns an SVG picture of the modelled times against the measured ones."""
    head = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 580 570" width="580"'
    lines = [
        head + ' font-family="sans-serif" font-size="17">',
        *plot_axes(),
        *map(plot_point, launches),
        '<text x="320" y="556" text-anchor="middle">measured on an H100</text>',
        '<text x="92" y="44">modelled; the band is a factor of 2</text>',
        "</svg>\n",
    ]
    return "\n".join(lines)


def print_table(launches):
    print(f"{'':26} {'measured':>11}  modelled over measured: {', '.join(FIGURES)}")
    for launch in launches:
        figures = [launch[name] for name in FIGURES]
        ratios = [f"{ratio_of(figure):6.2f}" if figure.measured else "     -" for figure in figures]
        microseconds = launch["time"].measured / 1000
        print(f"{launch['name']:26} {microseconds:8.1f} µs", *ratios, "", launch["limit"])


def print_summary(launches):
    for name in FIGURES:
        print(f"median error in {name}: {statistics.median(errors_of(launches, name)):.1%}")
    print(f"within a factor of 2: {len(within_a_factor_of_2(launches))} of {len(launches)}")
    print(f"in the wrong order, of {len(ordered_pairs(launches))} pairs: {wrong_orders(launches)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpglass")
    parser.add_argument("programs", nargs="+")
    parser.add_argument("--plot", help="an SVG file to write")
    options = parser.parse_args()

    launches = []
    for program in options.programs:
        launches += launches_of(options.warpglass, program)
    print_table(launches)
    print_summary(launches)
    if options.plot:
        Path(options.plot).write_text(plot(launches), encoding="utf-8")


if __name__ == "__main__":
    main()
