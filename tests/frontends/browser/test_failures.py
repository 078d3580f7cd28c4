"""Bad links, and browsers that lack something."""

import random

import pytest
from conftest import ROOT
from driver import eventually

NO_WEBGL = "HTMLCanvasElement.prototype.getContext = () => null;"
NO_GROWTH = "WebAssembly.Memory.prototype.grow = () => { throw new RangeError('no memory'); };"


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (f"lesson {ROOT}/assets/lessons/tiling.lesson", "tiling.lesson"),
        (f"{ROOT}/assets/examples/hello.cu", "holds no such program"),
        (f"matmul --view ladder --speeds {ROOT}/docs/h100.json", "h100.json"),
        ("matmul -o x.png", "--output does not apply"),
        ("matmul --block 4096", "limit 1,024"),
        ("matmul index", "expected a scene"),
    ],
)
def test_a_link_can_name_no_file_and_is_checked(browser, scenes, command, reason):
    browser.open(scenes, "#vector")
    browser.follow(command)
    assert browser.title.startswith("warpglass vector")
    assert "That cannot be opened" in browser.text("#caption")
    assert reason in browser.text("#caption")


def test_nonsense_in_a_link_leaves_the_page_working(browser, scenes):
    pieces = ["%", "%ff", "%00", "'", "-", "--", "--keys", "--step", "--size", "lesson", "+", "&"]
    pieces += ["matmul", "a.cu", "--launch", "-1", "9" * 30, "é" * 400, "--shape", "=", "q", "S"]
    chance = random.Random(1)
    browser.open(scenes)
    for _ in range(40):
        link = "+".join(chance.choices(pieces, k=chance.randint(1, 4)))
        browser.run(f"new Promise((done) => {{ location.hash = {link!r}; setTimeout(done, 10); }})")
    browser.follow("reduce")
    assert browser.title.startswith("warpglass reduce")
    assert browser.run("message.hidden")


def test_no_webgl(browser, scenes):
    browser.open(scenes, before=NO_WEBGL)
    assert "needs WebGL 2" in browser.text("#message")


def test_a_lost_context(browser, scenes):
    browser.open(scenes, "#vector")
    browser.run("picture.getContext('webgl2').getExtension('WEBGL_lose_context').loseContext()")
    eventually(lambda: not browser.run("message.hidden"), "the message")
    assert "Reload" in browser.text("#message")


def test_too_little_memory(browser, scenes):
    browser.open(scenes, "#matmul --size 4096", before=NO_GROWTH)
    assert "memory" in browser.text("#caption" if browser.run("message.hidden") else "#message")


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["render", "-o", "x.html", "--resolution", "800x600"], "fits its browser"),
        (["render", "-o", "nowhere/x.html"], "nowhere"),
        (["render", "-o", "x.html", "--watch"], "no source to watch"),
        (["matmul", "--watch"], "--watch"),
    ],
)
def test_bad_commands(warpglass, words, reason):
    assert reason in warpglass(*words, status=2).stderr
