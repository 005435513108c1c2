"""Fuzzes the collector and the parsers on every core, and leaves each finding as a shrunk file."""

import argparse
import math
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent import futures
from datetime import timedelta
from functools import partial
from pathlib import Path

from fuzz.runner.campaign import Campaign
from fuzz.runner.findings import Findings
from fuzz.runner.folder import Folder, Refusal
from fuzz.runner.processes import Processes
from fuzz.runner.targets import BY_NAME, TARGETS
from fuzz.runner.triage import MEMORY_LIMIT_MB, Triage

# //fuzz, in the runfiles.
PACKAGE = Path(__file__).absolute().parent.parent
UNITS = {"h": 3600, "m": 60, "s": 1}
MOST_JOBS = 1024


def duration(text: str) -> float:
    part = r"(\d{1,9}(?:\.\d+)?)([hms])"
    seconds = sum(float(number) * UNITS[unit] for number, unit in re.findall(part, text))
    if not re.fullmatch(f"(?:{part})+", text) or not 1 <= seconds <= 1000 * UNITS["h"]:
        raise argparse.ArgumentTypeError(f"'{text}' is not a time from 1s to 1000h, such as 30s, 10m or 1h30m")
    return seconds


def job_count(text: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", text) or not 1 <= int(text) <= MOST_JOBS:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 1 to {MOST_JOBS}")
    return int(text)


def target_names(text: str) -> list[str]:
    for name in text.split(","):
        if name not in BY_NAME:
            raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(BY_NAME)}")
    return text.split(",")


def users_path(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("a path is needed")
    # The shell leaves the tilde in --dir=~/fuzz, and `bazel run` starts this elsewhere than the user is.
    return Path(os.environ.get("BUILD_WORKING_DIRECTORY", "."), os.path.expanduser(text)).resolve()


def parse_arguments() -> argparse.Namespace:
    state = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state")
    parser = argparse.ArgumentParser(
        prog="overnight", description=__doc__, allow_abbrev=False,
        epilog="Run it again to resume. Exit status: 0 if clean, 1 if there are findings, 2 for bad input.")
    parser.add_argument("--time", type=duration, default="8h", help="how long to fuzz (default: %(default)s)")
    parser.add_argument("--dir", type=users_path,
                        help=f"where the corpus and the findings are kept (default: {state / 'tenure/fuzz'})")
    parser.add_argument("--jobs", type=job_count, metavar="N", help="fuzzers at once (default: one for each CPU)")
    parser.add_argument("--targets", type=target_names, metavar="LIST",
                        help=f"what to fuzz (default: {','.join(BY_NAME)})")
    parser.add_argument("--plugin", type=users_path, metavar="LIB",
                        help="fuzz another collector, in a folder of its own beside the default one")
    parser.add_argument("--plugin-options", metavar="TEXT", help="in place of the plug-in's first option set")
    parser.add_argument("--input-timeout", type=duration, default="20s", metavar="TIME",
                        help="when one input is suspected of hanging (default: %(default)s)")
    # For the tests: a folder of other builds of the fuzzers.
    parser.add_argument("--programs", type=Path, default=PACKAGE, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    collector_targets = [target.name for target in TARGETS if target.program == "oracle"]
    if arguments.plugin and not set(arguments.targets or []) <= set(collector_targets):
        parser.error(f"with --plugin, the targets are {', '.join(collector_targets)}")
    if arguments.plugin_options is not None and not arguments.plugin:
        parser.error("--plugin-options needs --plugin")
    arguments.targets = arguments.targets or (collector_targets if arguments.plugin else list(BY_NAME))
    own = f"-{arguments.plugin.stem}" if arguments.plugin else ""
    arguments.dir = arguments.dir or users_path(str(state / f"tenure/fuzz{own}"))
    return arguments


def plugin_flags(arguments: argparse.Namespace) -> list[str]:
    given = {"--plugin": arguments.plugin, "--plugin-options": arguments.plugin_options}
    return [f"{flag}={value}" for flag, value in given.items() if value is not None]


class Console:
    """Messages, and a line of progress: in place on a terminal, and otherwise ever more seldom."""

    def __init__(self) -> None:
        self._clear = "\r\x1b[K" if sys.stderr.isatty() else ""
        self._next_line = 10.0

    def say(self, text: str) -> None:
        print(self._clear, end="", file=sys.stderr, flush=True)
        print(text + "\n", end="", flush=True)

    def progress(self, elapsed: float, line: Callable[[], str]) -> None:
        if self._clear:
            print(self._clear + line(), end="", file=sys.stderr, flush=True)
        elif elapsed >= self._next_line:
            self._next_line = elapsed + min(elapsed, 600)
            self.say(line())


def clock(seconds: float) -> str:
    return str(timedelta(seconds=int(seconds)))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class Run:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._seconds: float = arguments.time
        self._jobs: int = arguments.jobs or int(subprocess.check_output([PACKAGE / "count_cpus"]))
        self._targets = [target for target in TARGETS if target.name in arguments.targets]
        self._console = Console()
        self._interrupted = False
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            # One that is ignored, as under nohup, stays so.
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, lambda *_: setattr(self, "_interrupted", True))

        self._folder = Folder(arguments.dir)
        for program in {target.program for target in TARGETS}:
            self._folder.install(arguments.programs / program)
        self._processes = Processes(self._folder.lock)
        timeout = f"-timeout={math.ceil(arguments.input_timeout)}"
        self._plugin_flags = plugin_flags(arguments)
        limits = [timeout, f"-rss_limit_mb={MEMORY_LIMIT_MB}", *self._plugin_flags]
        workspace = os.environ.get("BUILD_WORKSPACE_DIRECTORY", ".")
        self._triage = Triage(self._folder, self._processes, limits)
        self._findings = Findings(self._folder, self._triage, f"{workspace}/bazelw", timeout, self._plugin_flags)
        self._campaign = Campaign(self._folder, self._processes, self._findings, limits, self._targets,
                                  self._console.say)

    def go(self) -> int:
        self._console.say(f"Fuzzing for {clock(self._seconds)} with {plural(self._jobs, 'job')}, "
                          f"in {self._folder.root}")
        if self._plugin_flags:
            self._triage.require_start(self._targets[0])
        self._campaign.recover()
        for target in self._targets:
            for seed in (PACKAGE / "corpus" / target.name).iterdir():
                self._campaign.corpora[target.name].add(seed.read_bytes())
        with futures.ThreadPoolExecutor(self._jobs) as pool:
            try:
                self._recheck(pool)
                self._try_users_files(pool)
                self._fuzz(pool)
            finally:
                self._processes.stop()
        runs = self._campaign.runs()
        self._campaign.recover()
        self._folder.clear_scratch()

        self._console.say("Interrupted. The same command resumes.\n" if self._interrupted else "")
        self._console.say(f"{'target':<10}{'inputs run':>14}{'corpus':>10}")
        for target in self._targets:
            size = len(self._campaign.corpora[target.name].files())
            self._console.say(f"{target.name:<10}{runs[target.name]:>14,}{size:>10,}")
        names = self._findings.names()
        if not (names or runs.total() or self._interrupted):
            raise Refusal("no input was run, so nothing was checked")
        self._console.say(f"\n{plural(len(names), 'finding')}:" if names else "\nNo findings.")
        for name in names:
            self._console.say("\n" + self._findings.summary(name).rstrip())
        return 1 if names else 0

    def _recheck(self, pool: futures.Executor) -> None:
        before = self._findings.names()
        if not before:
            return
        self._console.say(f"Checking {plural(len(before), 'earlier finding')} again.")
        self._await([pool.submit(self._findings.recheck, record) for record in self._findings.records()], lambda: None)
        for name in sorted(set(before) - set(self._findings.names())):
            if (self._folder.fixed / f"{name}.txt").exists():
                self._console.say(f"{name} no longer fails, and is now in {self._folder.fixed}")

    def _try_users_files(self, pool: futures.Executor) -> None:
        self._await([pool.submit(self._campaign.try_users_file, self._triage, target, file)
                     for target in self._targets for file in self._campaign.corpora[target.name].users_files()],
                    lambda: None)

    def _fuzz(self, pool: futures.Executor) -> None:
        if self._interrupted:
            return
        start = time.monotonic()

        def line() -> str:
            elapsed = time.monotonic() - start
            when = f"{clock(elapsed)} of {clock(self._seconds)}" if elapsed < self._seconds else "Finishing"
            return (f"{when}: {plural(self._campaign.runs().total(), 'input')} run, "
                    f"{plural(len(self._findings.names()), 'finding')}")

        work = partial(self._campaign.work, self._seconds, start + self._seconds)
        self._await([pool.submit(work) for _ in range(self._jobs)],
                    lambda: self._console.progress(time.monotonic() - start, line))

    def _await(self, tasks: list[futures.Future[None]], tick: Callable[[], None]) -> None:
        while not self._interrupted:
            done, running = futures.wait(tasks, timeout=1, return_when=futures.FIRST_EXCEPTION)
            for task in done:
                task.result()
            if not running:
                return
            tick()


def main() -> int:
    arguments = parse_arguments()
    try:
        return Run(arguments).go()
    except (Refusal, OSError) as error:
        print(f"overnight: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
