#!/usr/bin/env python3
"""The page of `tenure report`, as a user meets it."""

import subprocess
import unittest
from pathlib import Path

from tests.pages.browser import HOSTILE, PageTest

LOGS = Path("tests/report/logs")


class ReportTest(PageTest):
    def report(self, *logs: Path, width: int = 1400, dark: bool = False) -> Path:
        page = self.folder / "report.html"
        subprocess.run(["tools/cli/tenure", "report", "-o", page, *logs], check=True, stdout=subprocess.DEVNULL)
        self.browser.open(page, width, dark)
        return page

    def write(self, text: str, name: str = "gc.log") -> Path:
        (self.folder / name).write_text(text, errors="surrogateescape")
        return self.folder / name

    def selected(self) -> str:
        return self.browser.texts(".selection")[0]

    def picture(self) -> str:
        return str(self.browser.evaluate("document.querySelector('canvas').toDataURL()"))

    def test_side_by_side(self) -> None:
        self.report(LOGS / "tenure_g1.log", LOGS / "jdk_g1.log", self.write("hello\n"))
        self.assertEqual([Path(label).name for label in self.browser.texts("h2")], ["tenure_g1.log", "jdk_g1.log"])
        self.assertEqual(self.browser.evaluate("new Set([...runs.children].map(e => e.offsetTop)).size"), 1)
        self.assertIn("gc.log holds no collections", self.browser.texts("#notes")[0])
        for words in ["Phase", "Eden", "CPU", "worker"]:
            self.assertIn(words, self.browser.texts(".selection")[1])

    def test_every_collector_in_the_dark(self) -> None:
        logs = sorted(LOGS.glob("*.log"))
        self.report(*logs, dark=True)
        self.assertEqual(len(self.browser.texts(".selection h3")), len(logs))
        self.assertEqual(self.browser.evaluate("getComputedStyle(document.body).backgroundColor"), "rgb(17, 20, 26)")

    def test_mouse_and_keys(self) -> None:
        self.report(self.write(
            "[0.000s][gc] Using G1\n"
            "[1.000s][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 20M->5M(64M) 300.000ms\n"
            "[5.000s][gc] GC(1) Pause Young (Mixed) (G1 Evacuation Pause) (Evacuation Failure: Allocation) "
            "60M->55M(64M) 250.000ms\n"
            "[5.000s][gc,cpu] GC(1) User=0.02s Sys=0.00s Real=0.25s\n"
            "[10.000s][gc] GC(2) Pause Full (System.gc()) 58M->9M(64M) 100.000ms\n"))
        self.assertIn("GC(0) Young", self.selected())
        self.browser.click("canvas", 0.515, 0.8)
        for words in ["GC(1) Mixed", "50.000 ms over the goal", "Evacuation failed", "only 20 ms of CPU", "55 MB"]:
            self.assertIn(words, self.selected())
        self.browser.press("ArrowRight")
        self.assertIn("The program asked for it", self.selected())

        whole = self.picture()
        self.browser.drag("canvas", 0.4, 0.6)
        self.assertNotEqual(self.picture(), whole)
        self.browser.press("Escape")
        self.assertEqual(self.picture(), whole)
        self.browser.click("#logarithmic")
        self.assertNotEqual(self.picture(), whole)
        self.browser.click(".tables button")
        self.assertIn("GC(0) Young", self.selected())

    def test_hostile_text_stays_text(self) -> None:
        name = "<img id=injected src=x>&amp;{{data}}\udcff.log"
        self.report(self.write(f"[1s][gc,phases] GC(0) {HOSTILE} 1.0ms\n"
                               f"[1s][gc] GC(0) Pause Full ({HOSTILE}) 9M->1M(16M) 2.0ms\n", name))
        self.assertEqual(self.browser.texts(".selection h3"), [f"GC(0) Full ({HOSTILE}), 2.000 ms"])
        self.assertIn(HOSTILE, self.browser.texts(".selection td"))
        for shown in [self.browser.evaluate("document.title"), self.browser.texts("h2")[0]]:
            self.assertIn(name.replace("\udcff", "\ufffd"), shown)

    def test_sparse_logs_on_a_narrow_screen(self) -> None:
        self.report(self.write("GC(0) Pause Young (Allocation Failure) 9M->1M(16M) 2.0ms\n"
                               "GC(1) Pause Young (Allocation Failure) 9M->2M(16M) 0.0ms\n", "untimed.log"),
                    self.write("[2s] GC(0) Garbage Collection (Allocation Rate) 8M(50%)->2M(12%)\n", "z.log"),
                    width=400)
        self.assertIn("has no times", self.browser.texts(".run")[0])
        self.assertIn("-Xlog:gc*", self.browser.texts(".run")[1])
        self.assertEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 400)

    def test_a_million_pauses(self) -> None:
        page = self.report(self.write("".join(
            f"[{1 + i / 10:.3f}s][gc] GC({i}) Pause Young (Normal) (G1 Evacuation Pause) "
            f"{300 + i // 5000}M->{20 + i // 5000}M(512M) {87.654 if i == 654_321 else 1 + i * 7919 % 9001 / 1000}ms\n"
            for i in range(1_000_000))))
        self.assertLess(page.stat().st_size, 4 << 20)
        self.assertIn("Of 1000000 pauses", self.browser.texts(".note")[-1])
        self.assertIn("GC(654321) Young (G1 Evacuation Pause), 87.654 ms", self.selected())


if __name__ == "__main__":
    unittest.main()
