"""Takes the README's picture of a page: scripts/pictures runs this."""

import sys
import tempfile
from pathlib import Path

from driver import Browser

with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
    browser = Browser("chromium", Path(folder))
    try:
        browser.resize(1600, 900)
        browser.open(Path(sys.argv[1]).resolve())
        browser.screenshot().save(sys.argv[2], optimize=True)
    finally:
        browser.close()
