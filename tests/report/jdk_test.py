#!/usr/bin/env python3
"""The report of a JDK's log against that JDK's GarbageCollectorMXBean counters."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def figure(name: str, report: str) -> float:
    return float(re.findall(rf"^{name} +([\d.]+)", report, re.MULTILINE)[0])


class JdkTest(unittest.TestCase):
    def test_pauses_equal_the_counters(self) -> None:
        self.assertIn("JAVA_HOME", list(os.environ), "name a JDK 25 with --test_env=JAVA_HOME=DIRECTORY")
        tools = Path(os.environ["JAVA_HOME"], "bin")
        folder = self.enterContext(tempfile.TemporaryDirectory())
        output_of(tools / "javac", "-d", folder, "tests/report/Churn.java")
        for collector in ["G1", "Parallel", "Serial", "Z", "Shenandoah"]:
            with self.subTest(collector):
                log = Path(folder, f"{collector}.log")
                counters = output_of(tools / "java", "-Xmx64m", f"-XX:+Use{collector}GC", "-Xlog:disable",
                                     f"-Xlog:gc*:file={log}", "-cp", folder, "Churn", "400000")
                count, millis = map(int, counters.split())
                report = output_of("tools/cli/tenure", "report", log)
                pauses, total = figure("Pauses", report), figure("Total pause", report)
                print(f"{collector}: counters {count} in {millis} ms, report {pauses:.0f} in {total} ms")
                self.assertGreater(count, 10)
                self.assertEqual(pauses, count)
                # Each of up to three beans drops its fraction of a millisecond, and the JDK times a pause for its
                # log and for its beans at slightly different points.
                self.assertAlmostEqual(total, millis, delta=3 + 0.1 * count)


if __name__ == "__main__":
    unittest.main()
