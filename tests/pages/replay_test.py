#!/usr/bin/env python3
"""The page of `tenure replay --html`, as a user meets it."""

import subprocess
import unittest
from pathlib import Path

from tests.pages.browser import PageTest

HIDING = """options -Xmx256k -XX:G1HeapRegionSize=16k
new holder refs=2
new hidden refs=1
new leaf bytes=64
new large bytes=20k
store hidden.0 leaf
store holder.0 hidden
weak watcher hidden
drop hidden leaf
gc full
new young
store holder.1 young
mark started
load hidden holder.0
store holder.0 null
mark idle
"""


class ReplayTest(PageTest):
    def replay(self, text: str, *flags: str, status: int = 0, name: str = "case.gc",
               program: str = "tools/cli/tenure", dark: bool = False) -> None:
        (self.folder / name).write_text(text)
        page = self.folder / "replay.html"
        done = subprocess.run([Path(program).absolute(), "replay", f"--html={page}", *flags, name], cwd=self.folder,
                              stdout=subprocess.DEVNULL)
        self.assertEqual(done.returncode, status)
        self.browser.open(page, dark=dark)

    def count(self, selector: str) -> int:
        return len(self.browser.texts(selector))

    def go_to(self, line: int) -> None:
        self.browser.click(f".line:nth-child({line - 1 + (line > 9)})")

    def test_regions_cards_and_colours(self) -> None:
        self.replay(HIDING, dark=True)
        self.assertIn("Held on g1", self.browser.texts("#outcome")[0])
        self.assertEqual([self.count(".region.eden"), self.count(".object")], [1, 1])
        self.go_to(12)
        self.assertIn("store holder.1 young", self.browser.texts("#step")[0])
        self.assertEqual([self.count(f".region.{kind}") for kind in ("eden", "old", "humongous")], [1, 1, 2])
        self.assertEqual([self.count(".cards .dirty"), self.count(".edge.changed")], [1, 1])
        self.go_to(14)
        self.assertEqual([self.count(f".object.{mark}") for mark in ("white", "grey")], [2, 4])
        self.browser.press("ArrowRight")
        self.assertEqual([self.count(f".object.{mark}") for mark in ("white", "grey")], [1, 5])
        self.assertEqual(self.count(".edge.removed"), 1)

    def test_the_lost_object(self) -> None:
        self.replay(HIDING, "--no-verify", program="tests/pages/tenure_without_pre_barrier", status=1)
        self.assertIn("Safety at line 16", self.browser.texts("#failure")[0])
        self.assertIn("Pause Remark", self.browser.texts("#step")[0])
        self.assertEqual(self.browser.evaluate("document.querySelector('.object.gone text').textContent"), "line 3")
        self.browser.click("#change")
        self.assertIn("line 15, store holder.0 null", self.browser.texts("#step")[0])
        self.assertEqual([self.count(".object.lost.white"), self.count(".edge.removed")], [1, 1])

    def test_a_plugin_that_crashes(self) -> None:
        plugin = Path("tests/plugins/libtenure_narrow.so").absolute()
        self.replay(HIDING, f"--plugin={plugin}", "--plugin-options=fault=crashes", status=1)
        self.assertIn("Crash at line 12", self.browser.texts("#failure")[0])
        self.assertEqual(self.count(".object"), 6)

    def test_a_long_run_under_a_hostile_name(self) -> None:
        name = "<img id=injected src=x onerror=injected=1>{{data}}.gc"
        self.replay("new list\nrepeat 50000\nnew node refs=1\nstore node.0 list\nset list node\nend\n", name=name)
        self.assertIn(name, self.browser.texts("#title")[0])
        self.assertIn("Only the last steps", self.browser.texts("#outcome")[0])
        self.browser.press("End")
        self.assertEqual(self.browser.texts("#left-out"), ["49921 more are not drawn"])


if __name__ == "__main__":
    unittest.main()
