"""One target's inputs. The run's own are named by their digest; any other file is the user's."""

import random
import re
import shutil
import threading
from pathlib import Path

from fuzz.runner.folder import Folder, digest
from fuzz.runner.processes import Processes
from fuzz.runner.targets import Target

FEWEST_SEEDS = 8
GROWTH_BEFORE_MINIMISING = 1.25


class Corpus:
    def __init__(self, folder: Folder, target: Target) -> None:
        self.target = target
        self._folder = folder
        self._path = folder.corpus / target.name
        self._path.mkdir(exist_ok=True)
        self._minimised_size = folder.state / f"{target.name}.minimised"
        self._minimising = threading.Lock()
        # They stay in the corpus, for when the fault is gone, but no job of this run loads them.
        self._failing: set[str] = set()
        self._most_seeds: int | None = None

    def files(self) -> list[Path]:
        return [file for file in self._path.iterdir() if not file.is_dir()]

    def users_files(self) -> list[Path]:
        return [file for file in self.files() if not self._is_own(file)]

    def add(self, data: bytes) -> None:
        path = self._path / (digest(data) + self.target.suffix)
        if not path.exists():
            self._folder.write(path, data, durable=False)

    def adopt(self, written: Path) -> None:
        """Takes what a fuzzer wrote, but for a file that it was killed in the middle of."""
        for file in written.glob("*"):
            if digest(data := file.read_bytes()) == file.name:
                self.add(data)

    def lend(self, seeds: Path) -> bool:
        """Fills a new folder with links for one job. True if they are to the whole corpus."""
        files = [file for file in self._sound_files()
                 if self._is_own(file) or file.stat().st_size <= self.target.longest_input]
        chosen = random.sample(files, min(len(files), self._most_seeds or len(files)))
        self._link(chosen, seeds)
        return len(chosen) == len(files)

    def note_failure(self, data: bytes, *, soon: bool) -> None:
        """A fault that most inputs meet would have every job do nothing but load. They get fewer."""
        self._failing.add(digest(data))
        if soon:
            self._most_seeds = max(FEWEST_SEEDS, (self._most_seeds or len(self.files())) // 2)
        else:
            self.note_success()

    def note_success(self) -> None:
        self._most_seeds = None

    def minimise_if_grown(self, processes: Processes, limits: list[str]) -> None:
        """Deletes the inputs that reach nothing that smaller ones do not."""
        if not self._minimising.acquire(blocking=False):
            return
        try:
            before = int(self._minimised_size.read_text()) if self._minimised_size.exists() else 0
            if len(self.files()) > before * GROWTH_BEFORE_MINIMISING:
                self._minimise(processes, limits)
        finally:
            self._minimising.release()

    def _minimise(self, processes: Processes, limits: list[str]) -> None:
        work = self._folder.new_scratch()
        files = self._sound_files()
        self._link(files, work / "all")
        (work / "kept").mkdir()
        status = processes.run([self._folder.program(self.target.program, work), *limits, "-merge=1",
                                "-merge_control_file=control", "kept", "all"], work, work / "log")
        needed = {file.name for file in (work / "kept").iterdir()}
        if status == 0 and needed:
            needed |= {failed.name.rpartition("-")[2] for failed in work.glob("*-*")}
            for file in files:
                if self._is_own(file) and file.stem not in needed:
                    file.unlink(missing_ok=True)
            self._folder.write(self._minimised_size, str(len(self.files())).encode())
        shutil.rmtree(work)

    def _is_own(self, file: Path) -> bool:
        return re.fullmatch("[0-9a-f]{40}" + re.escape(self.target.suffix), file.name) is not None

    def _sound_files(self) -> list[Path]:
        return [file for file in self.files()
                if (file.stem if self._is_own(file) else digest(file.read_bytes())) not in self._failing]

    @staticmethod
    def _link(files: list[Path], folder: Path) -> None:
        folder.mkdir()
        for number, file in enumerate(files):
            (folder / str(number)).symlink_to(file)
