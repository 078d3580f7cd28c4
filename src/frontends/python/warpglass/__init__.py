"""warpglass in a notebook: `%load_ext warpglass` adds `%%warpglass` and `%warpglass`."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell


def load_ipython_extension(shell: InteractiveShell) -> None:
    # This import needs IPython, which the command does without.
    from warpglass.magics import WarpglassMagics

    shell.register_magics(WarpglassMagics)
