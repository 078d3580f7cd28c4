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
from xml.sax.saxutils import escape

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


def launches_of(warpglass, program):
    """Each launch has its name, its limit, and a pair of modelled and measured for each figure."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        command = [
            warpglass,
            "check",
            program,
            "-O3",
            "--model",
            "--sample",
            "1",
            "--report",
            report,
        ]
        subprocess.run(command, capture_output=True, check=False)
        modelled = json.loads(report.read_text(encoding="utf-8"))["launches"]
    with Path(program).with_suffix(".tsv").open(encoding="utf-8") as table:
        measured = list(csv.DictReader(table, delimiter="\t"))
    return [
        {"name": launch["kernel"], "program": program, "limit": launch["model"]["limit"]}
        | {
            figure: (model(launch["model"]), sum(float(row[column]) for column in columns))
            for figure, (columns, model) in FIGURES.items()
        }
        for launch, row in zip(modelled, measured, strict=True)
    ]


def errors_of(launches, figure):
    pairs = [launch[figure] for launch in launches if launch[figure][1]]
    return [abs(modelled / measured - 1) for modelled, measured in pairs]


def within_a_factor_of_2(launches):
    return [it for it in launches if 0.5 <= it["time"][0] / it["time"][1] <= 2]


def ordered_pairs(launches):
    """The pairs that do one job and differ by over 1.5 times, the faster first."""
    return [
        (fast, slow)
        for fast, slow in itertools.permutations(launches, 2)
        if "_" in fast["name"]
        and fast["program"] == slow["program"]
        and fast["name"].split("_")[0] == slow["name"].split("_")[0]
        and 1.5 * fast["time"][1] < slow["time"][1]
    ]


def wrong_orders(launches):
    pairs = ordered_pairs(launches)
    return [(a["name"], b["name"]) for a, b in pairs if a["time"][0] >= b["time"][0]]


def plot(launches):
    def place(nanoseconds):
        return 120 * (math.log10(nanoseconds) - 3)

    parts = ['<rect width="580" height="570" fill="white"/>']
    parts.append('<path d="M80 500v-36L524 20h36v36L116 500z" fill="#e8eef4"/>')
    for power, label in enumerate(["1 µs", "10 µs", "100 µs", "1 ms", "10 ms"]):
        x, y = 80 + 120 * power, 500 - 120 * power
        parts.append(f'<path d="M{x} 20V500M80 {y}H560" stroke="#ccc"/>')
        parts.append(
            f'<text x="{x}" y="524" text-anchor="{"end" if power == 4 else "middle"}">{label}</text>'
        )
        parts.append(f'<text x="74" y="{y + 5}" text-anchor="end">{label}</text>')
    parts.append('<path d="M80 500L560 20" stroke="#555"/>')
    for launch in launches:
        x, y = 80 + place(launch["time"][1]), 500 - place(launch["time"][0])
        title = f"<title>{escape(launch['name'])}</title>"
        parts.append(
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="5" fill="#0072b2" opacity=".75">{title}</circle>'
        )
    parts.append('<text x="320" y="556" text-anchor="middle">measured on an H100</text>')
    parts.append('<text x="92" y="44">modelled; the band is a factor of 2</text>')
    head = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 580 570" width="580"'
    return "\n".join([head + ' font-family="sans-serif" font-size="17">', *parts, "</svg>\n"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpglass")
    parser.add_argument("programs", nargs="+")
    parser.add_argument("--plot", help="an SVG file to write")
    options = parser.parse_args()
    launches = [it for name in options.programs for it in launches_of(options.warpglass, name)]
    print(f"{'':26} {'measured':>11}  modelled over measured: {', '.join(FIGURES)}")
    for it in launches:
        ratios = (
            f"{it[name][0] / it[name][1]:6.2f}" if it[name][1] else "     -" for name in FIGURES
        )
        print(f"{it['name']:26} {it['time'][1] / 1000:8.1f} µs", *ratios, "", it["limit"])
    for figure in FIGURES:
        print(f"median error in {figure}: {statistics.median(errors_of(launches, figure)):.1%}")
    print(f"within a factor of 2: {len(within_a_factor_of_2(launches))} of {len(launches)}")
    print(f"in the wrong order, of {len(ordered_pairs(launches))} pairs: {wrong_orders(launches)}")
    if options.plot:
        Path(options.plot).write_text(plot(launches), encoding="utf-8")


if __name__ == "__main__":
    main()
