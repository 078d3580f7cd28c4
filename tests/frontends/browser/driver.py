"""Drives headless Chromium or Firefox over WebDriver BiDi, which both of them speak."""

import base64
import io
import json
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack

from PIL import Image
from websockets.sync.client import connect

KEYS = {
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Control": "\ue009",
    "Esc": "\ue00c",
    "Space": " ",
    "PageUp": "\ue00e",
    "PageDown": "\ue00f",
    "End": "\ue010",
    "Home": "\ue011",
    "Left": "\ue012",
    "Up": "\ue013",
    "Right": "\ue014",
    "Down": "\ue015",
}

# Whether the page has drawn all that it is going to, or has given up.
SETTLED = "document.getElementById('picture')?.getAttribute('aria-busy') === 'false'"


def eventually(test, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := test()):
        assert time.monotonic() < deadline, f"never happened: {what}"
        time.sleep(0.01)
    return result


class Browser:
    """One browser with one tab. Its profile and downloads are in `folder`."""

    def __init__(self, name, folder):
        self.name = name
        self.downloads = folder / "downloads"
        self.downloads.mkdir()
        self.events = []
        self.serial = 0
        self.children = []
        self.folder = folder
        self.viewport = (1280, 800, 1)
        address, wanted = self.start_firefox() if name == "firefox" else self.start_chromium()
        self.resources = ExitStack()
        self.socket = self.resources.enter_context(
            connect(f"{address}/session", max_size=None, proxy=None, ping_interval=None)
        )
        self.call("session.new", capabilities={"alwaysMatch": wanted})
        self.tab = self.call("browsingContext.create", type="tab")["context"]
        self.context = self.tab
        self.call("session.subscribe", events=["network.beforeRequestSent", "log.entryAdded"])
        behavior = {"type": "allowed", "destinationFolder": str(self.downloads)}
        self.call("browser.setDownloadBehavior", downloadBehavior=behavior)

    def start(self, words, pattern, **variables):
        log = self.folder / f"{len(self.children)}.log"
        environment = {**os.environ, "HOME": str(self.folder), **variables}
        with log.open("w") as stream:
            self.children.append(
                subprocess.Popen(
                    words, stdout=stream, stderr=stream, env=environment, start_new_session=True
                )
            )
        return eventually(lambda: re.search(pattern, log.read_text(), re.MULTILINE), words[0])[1]

    def start_chromium(self):
        port = self.start(["chromedriver", "--port=0"], r"successfully on port (\d+)")
        flags = ["--headless", "--no-sandbox", "--enable-unsafe-swiftshader"]
        flags += ["--disable-dev-shm-usage", f"--user-data-dir={self.folder}/profile"]
        options = {"binary": shutil.which("chromium"), "args": flags}
        return f"ws://127.0.0.1:{port}", {"goog:chromeOptions": options, "webSocketUrl": True}

    # Even when it is headless, Firefox gets its OpenGL from an X server.
    def start_firefox(self):
        display = self.start(
            ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp"], r"^(\d+)$"
        )
        profile = self.folder / "profile"
        profile.mkdir()
        (profile / "user.js").write_text('user_pref("webgl.force-enabled", true);\n')
        words = [shutil.which("firefox-esr") or "firefox", "--headless", "--profile", str(profile)]
        words += ["--remote-debugging-port", "0"]
        return self.start(words, r"listening on (ws://\S+)", DISPLAY=f":{display}"), {}

    def close(self):
        self.resources.close()
        for child in reversed(self.children):
            os.killpg(child.pid, signal.SIGTERM)
            child.wait()

    def call(self, method, /, **params):
        self.serial += 1
        self.socket.send(json.dumps({"id": self.serial, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(240))).get("id") != self.serial:
            self.events.append(message)
        assert message["type"] == "success", message
        return message["result"]

    def run(self, expression):
        """The value of an expression or a promise, as far as JSON can hold it."""
        result = self.call(
            "script.evaluate",
            expression=f"(async () => JSON.stringify(await ({expression}) ?? null))()",
            target={"context": self.context},
            awaitPromise=True,
        )
        assert result["type"] == "success", result["exceptionDetails"]["text"]
        return json.loads(result["result"]["value"])

    def resize(self, width, height, density=1):
        self.viewport = (width, height, density)
        size = {"width": width, "height": height}
        self.call(
            "browsingContext.setViewport", context=self.tab, viewport=size, devicePixelRatio=density
        )

    def go(self, address, before=None):
        """Loads a page afresh. `before` is a script that runs ahead of the page's own."""
        # Firefox sometimes drops the second of two navigations in a row, so this takes a new tab.
        old = self.tab
        self.context = self.tab = self.call("browsingContext.create", type="tab")["context"]
        self.call("browsingContext.close", context=old)
        self.resize(*self.viewport)
        if before:
            added = self.call(
                "script.addPreloadScript", functionDeclaration=f"() => {{ {before} }}"
            )
        self.call("browsingContext.navigate", context=self.tab, url=address, wait="complete")
        if before:
            self.call("script.removePreloadScript", script=added["script"])

    def open(self, path, fragment="", before=None):
        self.go(path.as_uri() + fragment, before)
        self.settle()

    def follow(self, command):
        """Changes the address's fragment, as a link within the page would."""
        self.run(
            f"""new Promise((resolve) => {{
                addEventListener("hashchange", resolve, {{once: true}});
                location.hash = encodeURIComponent({json.dumps(command)}); }})"""
        )
        self.settle()

    def enter_frame(self, index=0):
        tree = self.call("browsingContext.getTree", root=self.tab)["contexts"][0]
        self.context = tree["children"][index]["context"]

    def settle(self):
        eventually(lambda: self.run(SETTLED), "the page settling")

    def act(self, *sources):
        self.call("input.performActions", context=self.context, actions=list(sources))

    def press(self, *keys, settles=True):
        for key in keys:
            held = [KEYS.get(name, name) for name in (key if isinstance(key, tuple) else [key])]
            actions = [{"type": "keyDown", "value": value} for value in held]
            actions += [{"type": "keyUp", "value": value} for value in reversed(held)]
            self.act({"type": "key", "id": "keys", "actions": actions})
            if settles:
                self.settle()

    def stroke(self, *paths, kind="mouse"):
        """Presses at the first point of each path, moves through the rest, and lets go."""
        sources = []
        for number, path in enumerate(paths):
            moves = [{"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in path]
            down, up = ({"type": action, "button": 0} for action in ("pointerDown", "pointerUp"))
            sources.append(
                {
                    "type": "pointer",
                    "id": f"{kind}{number}",
                    "parameters": {"pointerType": kind},
                    "actions": [moves[0], down, *moves[1:], up],
                }
            )
        self.act(*sources)
        self.settle()

    def click(self, selector, kind="mouse"):
        middle = self.run(
            f"""(() => {{ const it = document.querySelector({json.dumps(selector)});
                it.scrollIntoView({{block: "nearest"}});
                const box = it.getBoundingClientRect();
                return [box.x + box.width / 2, box.y + box.height / 2]; }})()"""
        )
        self.stroke([middle], kind=kind)

    def wheel(self, x, y, pixels):
        scroll = {"type": "scroll", "x": x, "y": y, "deltaX": 0, "deltaY": pixels}
        self.act({"type": "wheel", "id": "wheel", "actions": [scroll]})

    def text(self, selector):
        return self.run(f"document.querySelector({json.dumps(selector)}).textContent")

    @property
    def title(self):
        return self.run("document.title")

    def screenshot(self):
        data = self.call("browsingContext.captureScreenshot", context=self.tab)["data"]
        return Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB")

    def picture(self):
        """The canvas's part of a screenshot."""
        box, density = self.run("[picture.getBoundingClientRect(), devicePixelRatio]")
        edges = [round(box[edge] * density) for edge in ("left", "top", "right", "bottom")]
        return self.screenshot().crop(edges)

    def logged(self, method):
        self.run("0")  # which collects the events so far
        return [event["params"] for event in self.events if event["method"] == method]

    def requests_from_page(self):
        """The addresses asked for, apart from pages that were opened and data within them."""
        sent = self.logged("network.beforeRequestSent")
        addresses = [each["request"]["url"] for each in sent if not each["navigation"]]
        return [each for each in addresses if not each.startswith(("data:", "blob:"))]

    def errors(self):
        return [each["text"] for each in self.logged("log.entryAdded") if each["level"] == "error"]
