"""Runs one failing input again, and shrinks it."""

import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fuzz.runner.folder import Folder, Refusal, digest
from fuzz.runner.processes import Processes
from fuzz.runner.reports import report_in
from fuzz.runner.targets import Target

SHRINKING_SECONDS = 60
MEMORY_LIMIT_MB = 2048
# The exit status of `oracle --shrink` for an input that does not fail.
HOLDS = 3
BAD_INPUT = 2


@dataclass(frozen=True)
class Replay:
    report: str | None  # If it failed.
    declined: str | None  # Why, if the fuzzer does not run such inputs.


class Triage:
    def __init__(self, folder: Folder, processes: Processes, limits: list[str]) -> None:
        self._folder = folder
        self._processes = processes
        self._limits = limits

    def build_of(self, target: Target) -> str:
        return digest(Path(self._folder.program(target.program, Path())).read_bytes())

    def require_start(self, target: Target) -> None:
        """Or a plug-in that cannot be used would seem to fail on every input."""
        with self._workplace(b"options -Xmx1m") as work:
            command = [self._folder.program(target.program, work), *self._limits, "input"]
            if self._processes.run(command, work, work / "log") == BAD_INPUT:
                raise Refusal((work / "log").read_text(errors="replace").rpartition("tenure: ")[2].strip())

    def replay(self, target: Target, data: bytes, *, stacks: bool = True) -> Replay:
        with self._workplace(data) as work:
            status = self._processes.run([self._folder.program(target.program, work), *self._limits, "input"], work,
                                         work / "log", asan="malloc_context_size=30" if stacks else "symbolize=0")
            log = (work / "log").read_text(errors="replace")
        declined = re.search("^An input was not run: (.*)", log, re.MULTILINE)
        return Replay(None if status == 0 else report_in(log), declined[1] if declined else None)

    def shrink(self, target: Target, data: bytes) -> bytes | None:
        """Gives None if it does not fail. The oracle's shrinker tells a hang from a slow run."""
        if target.program != "oracle":
            return self._shrink_text(target, data)
        with self._workplace(data) as work:
            command = [self._folder.program(target.program, work), *self._limits, "--shrink=input"]
            status = self._processes.run(command, work, work / "log",
                                         asan=f"symbolize=0:hard_rss_limit_mb={MEMORY_LIMIT_MB}",
                                         output=work / "shrunk")
            if status == HOLDS:
                return None
            return (work / "shrunk").read_bytes() if status == 0 else data

    def _shrink_text(self, target: Target, data: bytes) -> bytes | None:
        if self.replay(target, data, stacks=False).report is None:
            return None
        deadline = time.monotonic() + SHRINKING_SECONDS
        for separator in (b"\n", b" ", b""):
            pieces = data.split(separator) if separator else [bytes([byte]) for byte in data]
            run = len(pieces)
            while run := run // 2:
                for end in range(len(pieces), 0, -run):
                    rest = pieces[:max(end - run, 0)] + pieces[end:]
                    if time.monotonic() < deadline and self.replay(target, separator.join(rest), stacks=False).report:
                        pieces = rest
            data = separator.join(pieces)
        return data

    @contextmanager
    def _workplace(self, data: bytes) -> Iterator[Path]:
        work = self._folder.new_scratch()
        (work / "input").write_bytes(data)
        yield work
        shutil.rmtree(work)
