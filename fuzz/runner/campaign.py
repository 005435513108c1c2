"""Keeps each core busy with one fuzzer after another, and gathers what they leave."""

import shutil
import signal
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from fuzz.runner.corpus import Corpus
from fuzz.runner.findings import Findings, Record
from fuzz.runner.folder import Folder, Refusal, digest
from fuzz.runner.processes import Processes
from fuzz.runner.reports import report_in, runs_in, signature_of
from fuzz.runner.targets import BY_NAME, TARGETS, Target
from fuzz.runner.triage import Triage

# All the targets have had their share once in this time. Jobs learn from each other only between
# rounds, and each begins by loading its corpus.
LONGEST_ROUND_SECONDS = 1200
# A job that fails within this has spent its time on starting.
SOON_SECONDS = 20
# For a fuzzer that is still loading when the time is up.
GRACE_SECONDS = 30
FAILURES = ("crash", "leak", "timeout", "oom")


class Campaign:
    def __init__(self, folder: Folder, processes: Processes, findings: Findings, limits: list[str],
                 targets: list[Target], say: Callable[[str], None]) -> None:
        self._folder = folder
        self._processes = processes
        self._findings = findings
        self._limits = limits
        self._targets = targets
        self._say = say
        self.corpora = {target.name: Corpus(folder, target) for target in TARGETS}
        self._lock = threading.Lock()
        self._spent = {target.name: 0.0 for target in targets}  # With what running jobs were given.
        self._runs: Counter[str] = Counter()  # Of the jobs that have ended.
        self._running: dict[Path, Target] = {}

    def recover(self) -> None:
        """Gathers what the jobs of a run that was cut short had written."""
        for job in list(self._folder.jobs.iterdir()):
            self._harvest(job, BY_NAME[job.name.partition("-")[0]])

    def try_users_file(self, triage: Triage, target: Target, file: Path) -> None:
        """Runs it whole, which a job may not, and says if it is not run at all."""
        data = file.read_bytes()
        replay = triage.replay(target, data)
        if replay.declined:
            self._say(f"{file} is not run: {replay.declined}")
        if replay.report:
            self.corpora[target.name].note_failure(data, soon=False)
            if record := self._findings.note(target, data, replay.report):
                self._settle(record)

    def runs(self) -> Counter[str]:
        with self._lock:
            runs = self._runs.copy()
            for job, target in self._running.items():
                runs[target.name] += runs_in(_log_of(job))
        return runs

    def work(self, seconds: float, deadline: float) -> None:
        """For each thread."""
        while (left := deadline - time.monotonic()) >= 0.5:
            with self._lock:
                target = min(self._targets, key=lambda target: self._spent[target.name] / target.share)
                share = target.share / sum(other.share for other in self._targets)
                given = max(1, round(min(left, share * min(seconds, LONGEST_ROUND_SECONDS))))
                self._spent[target.name] += given
            start = time.monotonic()
            self._run_job(target, given, left + GRACE_SECONDS)
            with self._lock:
                self._spent[target.name] += time.monotonic() - start - given

    def _run_job(self, target: Target, seconds: int, most_seconds: float) -> None:
        corpus = self.corpora[target.name]
        job = Path(tempfile.mkdtemp(prefix=f"{target.name}-", dir=self._folder.jobs))
        whole = corpus.lend(job / "seeds")
        # What is new beside a part of the corpus is mostly not new.
        output = "new" if whole else "unwanted"
        (job / output).mkdir()
        with self._lock:
            self._running[job] = target
        start = time.monotonic()
        status = self._processes.run(
            [self._folder.program(target.program, job), *target.flags, *self._limits, f"-max_total_time={seconds}",
             f"-max_len={target.longest_input}", "-reload=0", "-print_funcs=0", "-print_final_stats=1",
             output, "seeds"],
            job, job / "log", seconds=most_seconds)
        log = _log_of(job)
        with self._lock:
            self._runs[self._running.pop(job).name] += runs_in(log)

        failed = _failed_input(job)
        record = self._harvest(job, target)
        if failed is not None:
            corpus.note_failure(failed, soon="INITED" not in log or time.monotonic() - start < SOON_SECONDS)
            if record:
                self._settle(record)
        elif status == 0:
            corpus.note_success()
            if whole:
                corpus.minimise_if_grown(self._processes, self._limits)
        elif status is not None and (status == -signal.SIGKILL or "libFuzzer: run interrupted" in log):
            self._say(f"Something else killed a fuzzer of {target.name}. Going on.")
        elif status is not None:
            raise Refusal(f"the {target.name} fuzzer ended with status {status}, and blamed no input:\n"
                          + report_in(log))

    def _harvest(self, job: Path, target: Target) -> Record | None:
        failed = _failed_input(job)
        record = None if failed is None else self._findings.note(target, failed, report_in(_log_of(job)))
        self.corpora[target.name].adopt(job / "new")
        shutil.rmtree(job)
        return record

    def _settle(self, record: Record) -> None:
        self._say(f"Found by {record.target}: {record.first_signature}. Shrinking it.")
        settled = self._findings.settle(record)
        if settled is None:
            self._say("That input was only slow, and is no finding.")
        else:
            self._say(f"Shrunk to {len(settled.text.splitlines())} lines: {signature_of(settled.report)}.")


def _log_of(job: Path) -> str:
    log = job / "log"
    return log.read_text(errors="replace") if log.exists() else ""


def _failed_input(job: Path) -> bytes | None:
    for kind in FAILURES:
        for file in job.glob(f"{kind}-*"):
            if file.name.endswith(digest(data := file.read_bytes())):
                return data
    return None
