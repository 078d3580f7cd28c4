"""The notebook's magics. Each runs warpglass, and shows the page that it writes."""

from __future__ import annotations

import html
import itertools
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from IPython.core.error import UsageError
from IPython.core.magic import Magics, line_cell_magic, magics_class
from IPython.display import display

from warpglass.command import PROGRAM, environment

FRAME = (
    '<iframe title="warpglass" sandbox="allow-scripts allow-downloads" allow="fullscreen *" '
    'style="width: 100%; height: 720px; border: 1px solid #c5cad3" srcdoc="{}"></iframe>'
)


def run(words: list[str]) -> int:
    """Runs warpglass, prints its output as it comes, and returns its exit status."""
    with subprocess.Popen(
        [PROGRAM, *words],
        env=environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            for line in process.stdout or []:
                print(line, end="")
        except KeyboardInterrupt:
            process.terminate()
            raise
    return process.returncode


def show(page: Path) -> None:
    if page.exists():
        frame = FRAME.format(html.escape(page.read_text(encoding="utf-8")))
        hint = "warpglass's page. If it does not show, trust the notebook or run the cell."
        display({"text/html": frame, "text/plain": hint}, raw=True)


def run_and_show(command: list[str], options: list[str]) -> int:
    """`command` ends with the option that takes the page's name."""
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        status = run([*command, str(page), *options])
        show(page)
    return status


def grade_and_show(words: list[str], source: Path) -> int:
    """The cell is the user's own code, so it needs no bubblewrap."""
    with tempfile.TemporaryDirectory() as folder:
        status = run(["grade", *words, str(source), "-o", folder, "--no-sandbox"])
        show(Path(folder, source.stem, "feedback.html"))
    return status


def starter_cell(name: str) -> str | None:
    """The text of a cell that starts an exercise, or None if there is no such exercise."""
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [PROGRAM, "exercise", name], cwd=folder, capture_output=True, text=True, check=False
        )
        print(done.stderr, end="")
        for source in Path(folder).iterdir():
            text = re.sub(r"(?s)//\n// To grade it:.*?\n\n", "\n", source.read_text("utf-8"))
            return f"%%warpglass grade {name}\n{text}"
    return None


@contextmanager
def saved_cell(cell: str, number: int) -> Iterator[Path]:
    """The cell as a new file in the current folder, where its #include lines will look."""
    for source in (Path(f"cell-{n}.cu") for n in itertools.count(number)):
        with suppress(FileExistsError):
            source.touch(exist_ok=False)
            break
    try:
        # With this first line, the file's line numbers are the cell's.
        source.write_text("// %%warpglass\n" + cell, encoding="utf-8")
        yield source
    finally:
        source.unlink(missing_ok=True)


@magics_class
class WarpglassMagics(Magics):
    @line_cell_magic
    def warpglass(self, line: str, cell: str | None = None) -> None:
        """Shows a CUDA program, a scene or a lesson.

        %%warpglass [OPTIONS] [-- ARGUMENTS]    runs and checks the program in this cell
        %warpglass [SCENE|FILE.cu] [OPTIONS]    shows a scene or a saved program
        %warpglass lesson NAME|FILE [OPTIONS]   shows a lesson
        %warpglass exercise [NAME]              lists the exercises, or starts one in a new cell
        %%warpglass grade NAME|FILE             grades the answer in this cell

        The options are those of `warpglass check`, `render` and `lesson`.
        The exit status is left in `_exit_code`, as it is after a `!` command.
        """
        assert self.shell is not None
        try:
            words = shlex.split(line)
        except ValueError as error:
            raise UsageError(f"the options cannot be read: {error}") from None
        if cell is not None:
            with saved_cell(cell, self.shell.execution_count - 1) as source:
                if words[:1] == ["grade"]:
                    status = grade_and_show(words[1:], source)
                else:
                    status = run_and_show(["check", str(source), "--html"], words)
        elif words[:1] == ["exercise"] and len(words) == 2:
            starter = starter_cell(words[1])
            status = 2 if starter is None else 0
            if starter is not None:
                self.shell.set_next_input(starter)
                # Colab ignores that call.
                print(f"If no new cell has appeared, copy this into one:\n\n{starter}")
        elif words[:1] == ["exercise"]:
            status = run(words)
        elif words[:1] == ["lesson"]:
            status = run_and_show(["lesson", "-o"], words[1:])
        else:
            status = run_and_show(["render", "-o"], words)
        self.shell.user_ns["_exit_code"] = status
