"""BUILD names the build folder, and BROWSERS the browsers to test in."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from driver import Browser

ROOT = Path(__file__).parents[3]
PROGRAMS = {"chromium": ["chromedriver"], "firefox": ["firefox-esr", "firefox"]}


class Warpglass:
    """Runs the built program in a scratch folder."""

    def __init__(self, folder):
        self.folder = folder
        self.program = Path(os.environ.get("BUILD", ROOT / "build")).resolve() / "warpglass"
        self.environment = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache")}
        self.environment["CUDA_VISIBLE_DEVICES"] = ""

    def __call__(self, *words, status=0):
        done = subprocess.run(
            [self.program, *words],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
            encoding="utf-8",
            errors="replace",
        )
        assert status is None or done.returncode == status, done.stderr
        return done

    def page(self, *words, status=0):
        """Runs a command that writes a page, and returns its path."""
        path = self.folder / f"{len(list(self.folder.glob('*.html')))}.html"
        option = "--html" if words[0] == "check" else "-o"
        self(words[0], option, path, *words[1:], status=status)
        return path

    def save(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return name


@pytest.fixture(scope="session")
def warpglass(tmp_path_factory):
    return Warpglass(tmp_path_factory.mktemp("work"))


@pytest.fixture(scope="session")
def scenes(warpglass):
    return warpglass.page("render")


@pytest.fixture(scope="session", params=os.environ.get("BROWSERS", "chromium").split())
def started_browser(request, tmp_path_factory):
    if not any(map(shutil.which, PROGRAMS[request.param])):
        pytest.skip(f"{PROGRAMS[request.param][0]} is not installed")
    started = Browser(request.param, tmp_path_factory.mktemp(request.param))
    yield started
    started.close()


@pytest.fixture
def browser(started_browser):
    """After each test, the page must not have asked for anything or thrown an error."""
    started_browser.resize(1280, 800)
    yield started_browser
    assert started_browser.requests_from_page() == []
    assert started_browser.errors() == []
