"""The failures that have been seen, and the files that show them.

There is one record for each signature that a fuzzer has stopped with, written before anything else
is done about it. Records whose shrunk inputs fail alike are one finding. The files in findings/ are
made from the records, so a run that was killed half way through them is put right by the next.
"""

import json
import re
import shlex
import textwrap
import threading
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from fuzz.runner.folder import Folder, Refusal, digest
from fuzz.runner.reports import signature_of
from fuzz.runner.targets import BY_NAME, Target
from fuzz.runner.triage import Triage

TIME_OUT = "time-out"
# Each byte is one character, so that any input fits in JSON.
BYTES = "latin-1"


@dataclass
class Record:
    target: str
    first_signature: str
    original: str
    report: str  # Of the shrunk input, once there is one.
    shrunk: str | None = None
    reproduced: bool = True
    times: int = 1
    build: str = ""  # Of the fuzzer, when it was settled.

    @property
    def key(self) -> str:
        return digest(f"{BY_NAME[self.target].program} {self.first_signature}".encode())

    @property
    def finding(self) -> str:
        signature = signature_of(self.report)
        words = "-".join(re.findall("[a-z0-9]+", signature.lower()))[:48].rstrip("-")
        return f"{BY_NAME[self.target].program}-{words}-{digest(signature.encode())[:6]}"

    @property
    def text(self) -> bytes:
        return (self.original if self.shrunk is None else self.shrunk).encode(BYTES)


class Findings:
    def __init__(self, folder: Folder, triage: Triage, bazelw: str, timeout_flag: str, plugin: list[str]) -> None:
        self._plugin_flags = plugin
        self._folder = folder
        self._triage = triage
        self._bazelw = bazelw
        self._timeout_flag = timeout_flag
        self._lock = threading.RLock()
        self._records = {record.key: record for record in map(self._load, sorted(folder.records.iterdir()))}

    def records(self) -> list[Record]:
        with self._lock:
            return list(self._records.values())

    def names(self) -> list[str]:
        return sorted({record.finding for record in self.records()})

    def note(self, target: Target, data: bytes, report: str) -> Record | None:
        """Gives a record if this is the first failure of its kind, and so is worth settling."""
        new = Record(target.name, signature_of(report), data.decode(BYTES), report)
        with self._lock:
            known = self._records.get(new.key)
            if known and known.reproduced:
                known.times += 1
                self._save(known)
                return None
            # One that could not be reproduced gives way, since this one may be.
            new.times += known.times if known else 0
            self._replace(known, new)
        return new

    def settle(self, record: Record) -> Record | None:
        """Shrinks it. Gives None for a time-out of an input that was only slow."""
        target = BY_NAME[record.target]
        original = record.original.encode(BYTES)
        shrunk = self._triage.shrink(target, original)
        if shrunk is None and record.first_signature == TIME_OUT:
            self._replace(record, None)
            return None
        shrunk = original if shrunk is None else shrunk
        report = self._triage.replay(target, shrunk).report
        if report is None and shrunk != original:
            shrunk, report = original, self._triage.replay(target, original).report
        with self._lock:
            settled = replace(record, report=report or record.report, shrunk=shrunk.decode(BYTES),
                              reproduced=report is not None, build=self._triage.build_of(target))
            self._replace(record, settled)
        return settled

    def recheck(self, record: Record) -> None:
        """For a record of an earlier run. Its files go to fixed/ if there is reason to think the fault gone."""
        target = BY_NAME[record.target]
        if record.shrunk is None:
            self.settle(record)
        elif (replay := self._triage.replay(target, record.text)).report:
            self._replace(record, replace(record, report=replay.report, reproduced=True))
        elif self._triage.replay(target, record.original.encode(BYTES)).report:
            # Shrinking may have led from one fault to another, and only that one been fixed.
            self.settle(record)
        elif not replay.declined and (record.reproduced or record.build != self._triage.build_of(target)):
            with self._lock:
                if self._group(record.finding) == [record]:
                    self._write(record.finding, self._folder.fixed)
                self._replace(record, None)

    def summary(self, name: str, folder: Path | None = None) -> str:
        group = self._group(name)
        best = group[0]
        target = BY_NAME[best.target]
        signature = signature_of(best.report)
        file = (folder or self._folder.findings) / (name + target.suffix)
        times = sum(record.times for record in group)
        notes = [f"Seen {'once' if times == 1 else f'{times} times'}."]
        if best.shrunk is None:
            notes.append("It is not shrunk yet: the next run will do that.")
        if not best.reproduced:
            notes.append("It did not fail again alone, so it may depend on the inputs before it.")
        flags = [self._timeout_flag] if signature == TIME_OUT else []
        command = shlex.join([self._bazelw, "run", f"//fuzz:{target.program}", "--", *self._plugin_flags, *flags,
                              str(file)])
        return f"{signature}\n{file}\n{' '.join(notes)} To replay it:\n    {command}\n"

    def _group(self, name: str) -> list[Record]:
        """The best example first."""
        return sorted((record for record in self.records() if record.finding == name),
                      key=lambda record: (record.shrunk is None, not record.reproduced, len(record.text)))

    def _replace(self, old: Record | None, new: Record | None) -> None:
        """The old files go first and the new come last, so that none is ever without its record."""
        with self._lock:
            if old:
                self._records.pop(old.key, None)
                self._publish(old.finding, BY_NAME[old.target])
            if new:
                self._records[new.key] = new
                self._save(new)
            elif old:
                (self._folder.records / old.key).unlink(missing_ok=True)

    def _save(self, record: Record) -> None:
        self._folder.write(self._folder.records / record.key, json.dumps(asdict(record)).encode())
        self._publish(record.finding, BY_NAME[record.target])

    def _publish(self, name: str, target: Target) -> None:
        if self._group(name):
            return self._write(name, self._folder.findings)
        for suffix in (".txt", target.suffix):
            (self._folder.findings / (name + suffix)).unlink(missing_ok=True)

    def _write(self, name: str, folder: Path) -> None:
        best = self._group(name)[0]
        self._folder.write(folder / (name + BY_NAME[best.target].suffix), best.text)
        text = f"{self.summary(name, folder)}\n{textwrap.indent(best.report, '    ')}\n"
        self._folder.write(folder / f"{name}.txt", text.encode(errors="surrogateescape"))

    @staticmethod
    def _load(file: Path) -> Record:
        try:
            return Record(**json.loads(file.read_bytes()))
        except (ValueError, TypeError) as error:
            raise Refusal(f"{file} is damaged ({error}); delete it to go on") from error
