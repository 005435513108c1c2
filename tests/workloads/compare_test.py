#!/usr/bin/env python3
"""bench/compare.py: on the real programs, and on stand-ins whose figures are known."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

REAL = ["--tenure", "bench/workloads", "--boehm", "bench/boehm/workloads"]
ALL = "trees cache window splay graph large server weak compiler join snapshots".split()


def compare(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["bench/compare.py", "--markdown", *arguments], capture_output=True, text=True)


def rows(result: subprocess.CompletedProcess[str]) -> dict[tuple[str, str], dict[str, str]]:
    titles, _, *lines = ([cell.strip() for cell in line.split("|")[1:-1]] for line in result.stdout.splitlines())
    return {(cells[0], cells[1]): dict(zip(titles, cells, strict=True)) for cells in lines}


def report(time: float, checksum: str = "1") -> str:
    """A shell command that prints a report."""
    times = dict.fromkeys(["wall_ms", "cpu_ms", "pause_total_ms", "stall_10th_ms", "stall_max_ms"], time)
    pauses = {"full_collections": 0, "pauses": 3, "pauses_within_goal": 2, "pause_p99_ms": 12}
    return f"echo '{json.dumps({'checksum': checksum} | times | pauses)}'"


class CompareTest(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" with spaces")))

    def program(self, name: str, script: str) -> str:
        path = self.directory / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return str(path)

    def stand_ins(self, tenure: str, boehm: str) -> list[str]:
        return ["--peers=boehm", "--tenure", self.program("tenure", tenure), "--boehm", self.program("boehm", boehm)]

    def test_boehm_collects_and_agrees_on_every_workload(self) -> None:
        for scale, heap_mb, workloads in [("0.01", "800", [name for name in ALL if name not in ("large", "graph")]),
                                          ("0.02", "300", ["graph"]), ("0.01", "3200", ["large"])]:
            result = compare(*REAL, "--peers=boehm", "--runs=1", "--scale", scale, "--heap-mb", heap_mb, *workloads)
            self.assertEqual(result.returncode, 0, result.stderr)
            for workload in workloads:
                self.assertIn((workload, "boehm/tenure"), rows(result))
                self.assertGreater(int(rows(result)[workload, "boehm"]["full GCs"]), 0, workload)

    def test_the_heap_limit_binds_both(self) -> None:
        result = compare(*REAL, "--peers=boehm", "--scale=0.05", "--heap-mb=80", "cache")
        self.assertEqual(result.returncode, 1)
        self.assertEqual([row["wall ms"] for row in rows(result).values()], ["out of memory"] * 2)

    def test_hears_tenures_pauses(self) -> None:
        result = compare(*REAL, "--peers=none", "--scale=0.01", "--runs=1", "--pause-ms=100000", "cache")
        self.assertEqual(rows(result)["cache", "tenure"]["% within goal"], "100")

    def test_ratios_leave_out_what_a_peer_failed(self) -> None:
        boehm = f"case $* in *trees*) {report(20)};; *cache*) {report(80)};; *) echo broken; exit 3;; esac"
        result = compare(*self.stand_ins(report(10), boehm), "--pause-ms=10", "trees", "splay", "cache")
        self.assertEqual(result.returncode, 0)
        self.assertIn("broken", result.stderr)
        self.assertEqual({key: row["wall ms"] for key, row in rows(result).items() if key[1] != "tenure"}, {
            ("trees", "boehm"): "20.00", ("trees", "boehm/tenure"): "2.00",
            ("splay", "boehm"): "failed",
            ("cache", "boehm"): "80.00", ("cache", "boehm/tenure"): "8.00",
            ("worst (2 of 3)", "boehm/tenure"): "2.00", ("geomean (2 of 3)", "boehm/tenure"): "4.00",
        })
        tenure = rows(result)["splay", "tenure"]
        self.assertEqual((tenure["% within goal"], tenure["p99 pause ms"]), ("66.66", "12.00"))

    def test_each_peer_gets_its_collector_and_tenure_runs_once(self) -> None:
        self.program("bin/javac", "")
        self.program("bin/java", f"case $* in *G1GC*Phases*) {report(20)};; *ParallelGC*Phases*) {report(30)};; esac")
        tenure = self.program("tenure", f'echo "$1" >>"$0.runs"; {report(10)}')
        result = compare("--jdk", str(self.directory), "--tenure", tenure, "--peers=g1,parallel", "--runs=1", "join")
        self.assertEqual([rows(result)["join", f"{peer}/tenure"]["CPU ms"] for peer in ("g1", "parallel")],
                         ["2.00", "3.00"])
        self.assertEqual(Path(tenure + ".runs").read_text(), "-XX:+UseG1GC\n")

    def test_stops_when_checksums_differ(self) -> None:
        result = compare(*self.stand_ins(report(1), report(1, checksum="2")))
        self.assertEqual(result.returncode, 1)
        self.assertIn("checksums differ on trees", result.stderr)

    def test_bad_input(self) -> None:
        for argument, message in [("tree", "unknown workload 'tree'"), ("--peers=g2", "unknown peer 'g2'"),
                                  ("--runs=0", "not above 0"), ("--scale=nan", "at most 100"),
                                  ("--jdk=nowhere", "cannot run nowhere/bin/javac"),
                                  ("--tenure=nothing", "cannot run nothing")]:
            result = compare(*REAL, argument)
            self.assertEqual(result.returncode, 2, argument)
            self.assertIn(message, result.stderr)


if __name__ == "__main__":
    unittest.main()
