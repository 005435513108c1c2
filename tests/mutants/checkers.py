"""The checkers that a mutant meets, from the cheapest to the dearest."""

import json
import re
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tests.mutants.catalogue import BadInput
from tests.mutants.scratch import COLLECTOR_UNITS, Program

UNOPTIMISED = (f"--per_file_copt={COLLECTOR_UNITS}@-O0",)
QUICK = Program("//tests/mutants:tenure_checked", UNOPTIMISED)
CHECKED = Program("//tests/mutants:tenure_checked")
OPTIMISED = Program("//tools/cli:tenure")
ASAN = Program("//tests/mutants:tenure_asan", UNOPTIMISED)
TSAN = Program("//tests/mutants:tenure_tsan", UNOPTIMISED)

# What the theorems print when Z3 has shown one false. They fail otherwise when it gives up.
REFUTATION = re.compile(r"Counterexample:|No short execution goes wrong|^\s*Actual: false \(false for", re.MULTILINE)


@dataclass(frozen=True)
class Settings:
    seed: int
    jobs: int | None
    out: Path  # For the failures.
    collector: str = "g1"


@dataclass(frozen=True)
class Catch:
    what: str
    report: str
    # Arguments with which the unedited program must succeed, or the edit is not to blame.
    control: tuple[str, ...]
    operations: int | None = None  # In the shrunk file.


@dataclass(frozen=True)
class Trial:
    seconds: float  # Until the catch, if there is one.
    catch: Catch | None = None


@dataclass(frozen=True)
class Step:
    program: Program
    run: Callable[[Path, Settings], Trial]
    only_if_changed: str = ""  # A folder.


def execute(program: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([program, *arguments], capture_output=True, text=True, errors="replace")


def check(cases: int, flags: tuple[str, ...], seed_offset: int, tenure: Path, settings: Settings) -> Trial:
    jobs = [f"--jobs={settings.jobs}"] if settings.jobs else []
    done = execute(tenure, "check", "--json", f"--cases={cases}", f"--seed={settings.seed + seed_offset}",
                   f"--collector={settings.collector}", f"--out={settings.out}", *jobs, *flags)
    if done.returncode not in (0, 1) or not done.stdout:
        raise BadInput(f"tenure check gave no verdict:\n{done.stderr.strip()}")
    summary = json.loads(done.stdout)
    if not (failure := summary["failure"]):
        return Trial(summary["seconds"])
    if failure["failed_runs"] == 0 and failure["threads"] != "free":
        return Trial(summary["seconds"])  # Something else may have killed the worker.
    replays = "" if failure["failed_runs"] == failure["runs"] else f", {failure['failed_runs']} of {failure['runs']}"
    what = f"{failure['property']}, {failure['build']}, {failure['threads']}{replays}"
    control = ("replay", f"--collector={settings.collector}", f"--build={failure['build']}",
               f"--slots={failure['slots']}", failure["file"])
    report = f"{failure['file']}: {failure['message']}"
    return Trial(summary["seconds"], Catch(what, report, control, failure["operations"]))


def stress(seconds: int, tenure: Path, settings: Settings) -> Trial:
    arguments = ("stress", f"--collector={settings.collector}", f"--time={seconds}s", f"--seed={settings.seed}")
    start = time.monotonic()
    done = execute(tenure, *arguments)
    caught = done.returncode == 1 and "no collection ran" not in done.stdout
    return Trial(time.monotonic() - start, Catch("stress", done.stdout, arguments) if caught else None)


def prove(theorems: Path, _: Settings) -> Trial:
    start = time.monotonic()
    done = execute(theorems, "--gtest_fail_fast")
    failed = re.search(r"^\[  FAILED  \] ([\w./]+)", done.stdout, re.MULTILINE)
    if not failed or not REFUTATION.search(done.stdout):
        return Trial(time.monotonic() - start)
    return Trial(time.monotonic() - start, Catch(failed[1], done.stdout, (f"--gtest_filter={failed[1]}",)))


def checking(program: Program, cases: int, *flags: str, seed_offset: int = 0) -> Step:
    return Step(program, partial(check, cases, flags, seed_offset))


# Budgets are in cases where they can be, so that a busy machine gives the same score.
CHECKERS = {
    "quick": [checking(QUICK, 3_000)],
    "check": [checking(OPTIMISED, 50_000, seed_offset=1)],
    "proofs": [Step(Program(f"//spec/proofs:{name}"), prove, only_if_changed="spec/")
               for name in ("barriers_test", "colours_test", "arithmetic_test")],
    "stress": [Step(OPTIMISED, partial(stress, 5))],
    # The scheduler orders every access, which would hide races from TSan.
    "tsan": [Step(TSAN, partial(stress, 10)), checking(TSAN, 300, "--threads=free", seed_offset=2)],
    "asan": [checking(ASAN, 1_000, seed_offset=3), Step(ASAN, partial(stress, 5))],
    "stepped": [checking(OPTIMISED, 30_000, "--threads=stepped")],
    "scheduled": [checking(CHECKED, 10_000, "--threads=scheduled")],
}
# The other two are parts of `check`.
LADDER = ["quick", "check", "proofs", "stress", "tsan", "asan"]
