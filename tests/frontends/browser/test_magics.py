"""The notebook's magics, with the built program in place of the wheel's."""

import shutil
import subprocess
import sys

import pytest
from conftest import ROOT


@pytest.fixture
def ipython(warpglass, tmp_path):
    """Runs statements in `tmp_path`, in which `ip` is the shell, and returns what they print."""
    package = shutil.copytree(ROOT / "src/frontends/python/warpglass", tmp_path / "warpglass")
    (package / "bin").mkdir()
    (package / "bin/warpglass").symlink_to(warpglass.program)

    def run(statements):
        start = "ip = get_ipython(); ip.run_line_magic('load_ext', 'warpglass'); "
        return subprocess.check_output(
            [sys.executable, "-m", "IPython", "-c", start + statements],
            cwd=tmp_path,
            env={**warpglass.environment, "IPYTHONDIR": str(tmp_path / "profile")},
            encoding="utf-8",
        )

    return run


def test_a_cell_takes_options_and_overwrites_nothing(ipython, tmp_path):
    (tmp_path / "cell-1.cu").write_text("mine")
    (tmp_path / "word.h").write_text('#define WORD "é"', encoding="utf-8")
    program = '#include <cstdio>\n#include "word.h"\n'
    program += 'int main(int, char **v) { printf(WORD " %d %s", N, v[1]); return 5; }'
    cell = f"""ip.run_cell_magic('warpglass', '-DN=3 -- "a b"', {program!r}); """
    output = ipython(cell + "print('status', _exit_code)")
    assert "é 3 a b" in output and "status 1" in output
    assert (tmp_path / "cell-1.cu").read_text() == "mine"


def test_an_exercise_starts_in_a_new_cell(ipython):
    start = "ip.run_line_magic('warpglass', 'exercise map'); "
    printed, cell = ipython(start + "print('NEXT' + ip.rl_next_input, end='')").split("NEXT")
    assert cell.startswith("%%warpglass grade map\n// One thread") and "To grade" not in cell
    assert cell in printed
