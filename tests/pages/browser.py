"""Drives headless Chromium over its DevTools pipe, which needs no port and no package."""

import base64
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--hide-scrollbars", "--remote-debugging-pipe"]

# Sets window.injected, or adds an element with that id, wherever it is taken for markup.
HOSTILE = "</script><script>injected=1</script><img id=injected src=x onerror=injected=1><!--"


class Browser:
    """One tab. `problems` gathers script errors, console messages, and requests for anything but the page."""

    def __init__(self, profile: str) -> None:
        program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
        if not program:
            raise RuntimeError("install Chromium, or name it with --test_env=CHROMIUM=PATH")
        # Chromium does not start as root with its sandbox.
        flags = [*FLAGS, f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        # It reads descriptor 3 and writes 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", program, *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        env={**os.environ, "HOME": profile})
        self.problems: list[str] = []
        self.unread = b""
        self.calls = 0
        self.url = ""
        self.loaded = False
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ["Page", "Runtime", "Log", "Network"]:
            self.call(f"{domain}.enable")

    def close(self) -> None:
        self.session = {}
        self.send("Browser.close")
        self.process.communicate()

    def send(self, method: str, **params: Any) -> None:
        assert self.process.stdin
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.unread:
            block = os.read(self.process.stdout.fileno(), 1 << 20)
            if not block:
                raise RuntimeError("Chromium has ended")
            self.unread += block
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        event = message.get("method")
        self.loaded |= event == "Page.loadEventFired"
        if event in ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"] or (
                event == "Network.requestWillBeSent" and message["params"]["request"]["url"] != self.url):
            self.problems.append(text.decode())
        return message

    def call(self, method: str, **params: Any) -> Any:
        self.send(method, **params)
        while (message := self.receive()).get("id") != self.calls:
            pass
        if "error" in message or "exceptionDetails" in message["result"]:
            raise RuntimeError(f"{method}: {message}")
        return message["result"]

    def open(self, page: Path, width: int = 1400, dark: bool = False) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=1000, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": "dark" if dark else "light"}])
        self.url, self.loaded = page.resolve().as_uri(), False
        self.call("Page.navigate", url=self.url)
        while not self.loaded:
            self.receive()

    def evaluate(self, expression: str) -> Any:
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        return list(self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.innerText)"))

    def drag(self, selector: str, start: float, end: float, down: float = 0.5) -> None:
        """Positions are shares of the element's width and height."""
        box = self.evaluate(f"""{{
            const node = document.querySelector({json.dumps(selector)});
            node.scrollIntoViewIfNeeded();
            node.getBoundingClientRect().toJSON();
        }}""")
        for kind, across in [("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)]:
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1,
                      x=box["x"] + across * box["width"], y=box["y"] + down * box["height"])

    def click(self, selector: str, across: float = 0.5, down: float = 0.5) -> None:
        self.drag(selector, across, across, down)

    def press(self, key: str) -> None:
        for kind in ["keyDown", "keyUp"]:
            self.call("Input.dispatchKeyEvent", type=kind, key=key)

    def screenshot(self) -> bytes:
        whole = {**self.call("Page.getLayoutMetrics")["cssContentSize"], "scale": 1}
        return base64.b64decode(self.call("Page.captureScreenshot", captureBeyondViewport=True, clip=whole)["data"])


class PageTest(unittest.TestCase):
    """Each test ends with a screenshot, and fails if the browser saw a problem or HOSTILE took effect."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        self.browser = Browser(str(self.folder / "profile"))
        self.addCleanup(self.browser.close)

    def tearDown(self) -> None:
        if outputs := os.environ.get("TEST_UNDECLARED_OUTPUTS_DIR"):
            Path(outputs, self.id().split(".test_")[-1] + ".png").write_bytes(self.browser.screenshot())
        self.assertEqual(self.browser.evaluate("typeof injected"), "undefined")
        self.assertEqual(self.browser.problems, [])
