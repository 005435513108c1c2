"""Runs the overnight run as a user would, on a G1 with a planted fault."""

import contextlib
import os
import shlex
import signal
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

from fuzz.runner.reports import signature_of

PACKAGE = Path(__file__).absolute().parent
FAILING = b"options -Xmx64k\nnew a refs=1 bytes=8\nnew b\nstore a.0 b\ngc young\nhash a\ngc full\nread a\n"


def wait_until(condition: Callable[[], object]) -> None:
    """The test's own time limit ends a wait that is in vain."""
    while not condition():
        time.sleep(0.02)


class OvernightTest(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Path(tempfile.mkdtemp(dir=os.environ["TEST_TMPDIR"])).resolve()
        self.folder = self.home / "a user's, folder"
        self.corpus = self.folder / "corpus/oracle"
        self.corpus.mkdir(parents=True)
        (self.corpus / "mine.gc").write_bytes(FAILING)
        (self.home / "programs").mkdir()
        for name, built in (("oracle", "planted"), ("scenario", "scenario"), ("flags", "flags")):
            (self.home / "programs" / name).symlink_to(PACKAGE / built)

    def start(self, *flags: str, fault: str = "none") -> "subprocess.Popen[str]":
        env = dict(os.environ, TENURE_PLANTED_FAULT=fault, BUILD_WORKING_DIRECTORY=str(self.home))
        run = subprocess.Popen(
            [PACKAGE / "overnight", f"--dir={self.folder.name}", f"--programs={self.home / 'programs'}", "--jobs=1",
             "--targets=oracle", *flags], env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.addCleanup(run.kill)
        return run

    def finish(self, run: "subprocess.Popen[str]", status: int) -> str:
        output = run.communicate()[0]
        self.assertEqual(run.returncode, status, output)
        return output

    def findings(self, pattern: str = "*.gc") -> list[Path]:
        return list((self.folder / "findings").glob(pattern))

    def summaries(self) -> str:
        try:
            return "".join(file.read_text() for file in self.findings("*.txt"))
        except FileNotFoundError:
            return ""

    def fuzzers(self) -> list[str]:
        found = []
        for pid in os.listdir("/proc"):
            with contextlib.suppress(OSError):
                if os.readlink(f"/proc/{pid}/cwd").startswith(str(self.folder)):
                    found.append(pid)
        return found

    def find(self, fault: str, signature: str, ready: str = "Seen") -> None:
        run = self.start("--time=1h", fault=fault)
        wait_until(lambda: ready in (text := self.summaries()) and "not shrunk" not in text or run.poll() is not None)
        run.send_signal(signal.SIGINT)
        output = self.finish(run, 1)
        self.assertIn(signature, output)
        [file] = self.findings()
        lines = [line for line in file.read_text().splitlines() if not line.startswith(("#", "options", "lenient"))]
        self.assertLessEqual(len(lines), 2, lines)

        command = shlex.split(output.splitlines()[-1])
        self.assertEqual(command[1:], ["run", "//fuzz:oracle", "--", str(file)])
        for planted, fails in ((fault, True), ("none", False)):
            replay = subprocess.run([PACKAGE / "planted", file], env={"TENURE_PLANTED_FAULT": planted},
                                    capture_output=True, check=False)
            self.assertEqual(replay.returncode != 0, fails, replay.stderr)

    def test_goes_on_past_a_violation_groups_it_and_files_it_once_fixed(self) -> None:
        self.find("damage", "Safety: an object is lost or damaged", ready=" times.")
        self.assertIn("Checking 1 earlier finding again", self.finish(self.start("--time=1s", fault="damage"), 1))
        self.assertIn("no longer fails", self.finish(self.start("--time=1s", "--targets=flags"), 0))
        self.assertEqual(self.findings("*"), [])
        self.assertEqual(len(list((self.folder / "fixed").glob("*.gc"))), 1)
        self.assertEqual((self.corpus / "mine.gc").read_bytes(), FAILING)

    def test_shrinks_what_only_asan_sees(self) -> None:
        self.find("overflow", "heap-buffer-overflow in Misbehave")

    def test_shrinks_a_leak(self) -> None:
        self.find("leak", "leak in Misbehave")

    def test_keeps_a_hang_though_killed_while_shrinking(self) -> None:
        run = self.start("--time=1h", "--input-timeout=1s", fault="hang")
        wait_until(lambda: "time-out" in self.summaries() and len(self.fuzzers()) > 1)
        run.kill()
        self.finish(run, -signal.SIGKILL)
        wait_until(lambda: not self.fuzzers())
        self.assertIn("gc full", self.findings()[0].read_text())

    def test_a_slow_input_is_no_finding(self) -> None:
        run = self.start("--time=1h", "--input-timeout=1s", fault="slow")
        assert run.stdout is not None
        said = (line for line in run.stdout if not line[0].isdigit() and not line.startswith("Fuzzing"))
        self.assertIn("time-out. Shrinking it", next(said))
        self.assertIn("only slow", next(said))

    def test_resumes_after_a_kill(self) -> None:
        run = self.start("--time=1h")
        wait_until(lambda: len(list(self.folder.glob(".overnight/jobs/*/new/*"))) > 10)
        self.assertIn(f"another run (process {run.pid})", self.finish(self.start(), 2))
        run.kill()
        self.finish(run, -signal.SIGKILL)
        wait_until(lambda: not self.fuzzers())
        [new] = self.folder.glob(".overnight/jobs/*/new")
        whole, cut, *_ = sorted(new.iterdir(), key=lambda file: file.stat().st_mtime_ns)
        cut.write_bytes(cut.read_bytes()[:-5])

        self.assertIn("No findings", self.finish(self.start("--time=1s", "--targets=flags"), 0))
        self.assertTrue((self.corpus / f"{whole.name}.gc").exists())
        self.assertFalse((self.corpus / f"{cut.name}.gc").exists())

    def test_minimises_its_own_inputs_only(self) -> None:
        corpus = self.folder / "corpus/flags"
        corpus.mkdir()
        for number in range(20):
            for name in (f"{number:040}.flags", f"mine-{number}"):
                (corpus / name).write_text("-Xmx64m")
        self.finish(self.start("--time=1s", "--targets=flags"), 0)
        self.assertEqual(len(list(corpus.glob("0000000000*"))), 0)
        self.assertEqual(len(list(corpus.glob("mine-*"))), 20)
        self.assertGreater(len(list(corpus.glob("*.flags"))), 5)

    def test_runs_a_long_file_whole_and_names_one_that_it_does_not_run(self) -> None:
        (self.corpus / "mine.gc").write_bytes(b"# A long comment.\n" * 1000 + FAILING)
        (self.corpus / "vast.gc").write_text("options -Xmx1g\nnew a\n")
        output = self.finish(self.start("--time=1s", fault="damage"), 1)
        self.assertIn("vast.gc is not run: ", output)
        self.assertIn("A long comment", "".join(file.read_text() for file in self.folder.glob(".overnight/records/*")))

    def test_refuses_bad_input(self) -> None:
        (self.home / "file").touch()
        for flag in ("--time=8", "--time=0s", "--jobs=0", "--targets=all", "--dir=file", "--dir=", "--tim=1s"):
            self.assertNotIn("Traceback", self.finish(self.start(flag), 2))


class SignatureTest(unittest.TestCase):
    def test_leaves_out_the_particulars(self) -> None:
        start = "tenure: input:9: Safety violated (g1, checked, wide) at `gc young`: "
        for report, signature in (
            (start + "after Pause Young (Normal), the weak reference made on line 4 is lost: it is reachable as a.0, "
             "which is null", "Safety: an object is lost"),
            (start + "with the world stopped, (pin a).0.referent holds 0x10; it should hold null",
             "Safety: a slot holds N"),
            (start + "after Pause Full, the object made on line 2, at (queue 1).3, moved while it was pinned",
             "Safety: an object moved while it was pinned"),
            ("tenure: input: Metadata violated (g1, checked, narrow): after Pause Remark, the collector's verifier "
             "says: BlockOffsets: a card is wrong (offset 0x200, region 1)", "Metadata: BlockOffsets"),
            ("./fast/mark/marker.cc:31:7: runtime error: shift exponent 70", "undefined behaviour at marker.cc:31"),
        ):
            self.assertEqual(signature_of(report), signature)


if __name__ == "__main__":
    unittest.main()
