"""The folder that a run keeps its work in. Whatever matters gets there by a rename."""

import fcntl
import hashlib
import os
import shutil
import tempfile
import time
from pathlib import Path


class Refusal(Exception):
    """The run cannot be done, for a reason that the user can put right."""


def digest(data: bytes) -> str:
    """As libFuzzer names its files."""
    return hashlib.sha1(data).hexdigest()


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.corpus = root / "corpus"
        self.findings = root / "findings"
        self.fixed = root / "fixed"
        self.state = root / ".overnight"
        self.records = self.state / "records"
        self.jobs = self.state / "jobs"  # Harvested by the next run, if not by this one.
        self._scratch = self.state / "scratch"  # Emptied by each run.
        self.state.mkdir(parents=True, exist_ok=True)
        self.lock = (self.state / "lock").open("a+")
        self._take_lock()
        self.clear_scratch()
        for folder in (self.corpus, self.findings, self.records, self.jobs, self._scratch / "bin"):
            folder.mkdir(parents=True, exist_ok=True)

    def _take_lock(self) -> None:
        # The children of a run that has just been killed take a moment to go.
        for _ in range(20):
            try:
                fcntl.flock(self.lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self.lock.truncate(0)
                print(os.getpid(), file=self.lock, flush=True)
                return
            except BlockingIOError:
                time.sleep(0.05)
        self.lock.seek(0)
        raise Refusal(f"another run (process {self.lock.read().strip()}) is using {self.root}; "
                      "stop it, or choose another --dir")

    def clear_scratch(self) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)

    def new_scratch(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def install(self, program: Path) -> None:
        """Takes a copy, so that a build in the checkout does not change a run half way."""
        shutil.copy(program, self._scratch / "bin" / program.name)

    def program(self, name: str, start: Path) -> str:
        """Relative, since libFuzzer starts itself again through a shell, without quoting."""
        return os.path.relpath(self._scratch / "bin" / name, start)

    def write(self, path: Path, data: bytes, *, durable: bool = True) -> None:
        """All or nothing. Unless `durable`, a loss of power may leave less."""
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = self._scratch / f"draft-{os.urandom(8).hex()}"
        with draft.open("wb") as stream:
            stream.write(data)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        draft.replace(path)
