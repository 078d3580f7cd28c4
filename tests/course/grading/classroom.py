"""A class's submissions to one assignment, with every kind of trouble among them.

Run on its own, it grades a class of that many twice, and prints the times:

    python3 tests/course/grading/classroom.py build/warpglass 100
"""

import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from answers import ANSWERS

SOLUTION = (Path(__file__).resolve().parents[3] / "assets/exercises/tiled-matmul.cu").read_text()
HEADERS = "".join(
    f"#include <{it}.h>\n" for it in ("stdio", "stdlib", "string", "signal", "unistd")
)


def with_host_code(code):
    """A right kernel, and host code that runs before main."""
    return f"{HEADERS}{SOLUTION}\nstatic int mischief = [] {{ {code}; return 0; }}();\n"


def with_body(body):
    """The solution's kernel, with another body."""
    return SOLUTION.split("// BEGIN SOLUTION")[0] + body + "\n}\n"


# Each has the words that its first failure must have. These are stopped by the case's `seconds:`.
ENDLESS = {
    "spins": (with_host_code("for (volatile int i = 1; i;);"), "took over"),
    "sleeps": (with_host_code("sleep(1000)"), "took over"),
    "loops": (with_body("for (volatile int i = 0; i >= 0; i = (i + 1) % 99);"), "never to end"),
}
# These fail for another reason, if they have the time: touching 2 GiB can take a virtual machine 10 s.
UNRULY = {
    "crashes": (with_host_code("raise(SIGSEGV)"), "crashed"),
    "forks": (with_host_code("for (int i = 0; i < 8; i++) fork(); pause()"), "too many processes"),
    "floods": (with_host_code('for (;;) puts("all work and no play")'), "printed over 16 MiB"),
    "eats": (
        with_host_code(
            "for (int i = 0; i < 40; i++) { char *volatile p = (char *)malloc(1 << 26);"
            "memset(p, 1, 1 << 26); } pause()"
        ),
        "2 GiB of memory",
    ),
    "broken": (with_body("C[0] = nothing;"), "does not compile"),
}

ORDINARY = [
    SOLUTION,
    with_body(ANSWERS["tiled-matmul"]["other"]),
    with_body(ANSWERS["tiled-matmul"]["wasteful"]),
    SOLUTION.replace(*ANSWERS["tiled-matmul"]["race"]),
    SOLUTION.replace("row < m && at + tx < k", "true"),
    SOLUTION.replace("bs[i][tx]", "bs[tx][i]"),
    SOLUTION.replace("#define TILE 8", "#define TILE 16"),
    with_body(""),
]


def read_rows(folder):
    with Path(folder, "grades.csv").open(newline="", encoding="utf-8") as table:
        return list(csv.DictReader(table))


def main(program, count):
    with tempfile.TemporaryDirectory() as folder:
        sources = [source for source, _ in (ENDLESS | UNRULY).values()]
        sources += [ORDINARY[i % len(ORDINARY)] for i in range(count - len(sources))]
        paths = [Path(folder, f"student{i}.cu") for i in range(count)]
        for path, source in zip(paths, sources):
            path.write_text(f"// {path.stem}\n{source}")
        for name in ("first", "second"):
            start = time.monotonic()
            command = [program, "grade", "tiled-matmul", *paths, "-o", Path(folder, name)]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            print(f"The {name} run graded {count} submissions in {time.monotonic() - start:.0f} s.")
        first, second = (read_rows(Path(folder, it)) for it in ("first", "second"))
        changed = [(a, b) for a, b in zip(first, second) if a != b]
        for pair in changed:
            print(*pair, sep="\n")

        # A note may differ, since a program that breaks two limits may reach either one first.
        if any(a | {"note": ""} != b | {"note": ""} for a, b in changed):
            sys.exit("The marks differ.")
        print("The marks are the same.")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
