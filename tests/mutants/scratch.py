"""A copy of the checkout in the user's cache, where edited sources are built.

It stays between runs, with its own Bazel server and outputs, so only what an edit touches is compiled.
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.mutants.catalogue import BadInput, Edit

SOURCES = (".bazelrc", ".bazelversion", "bazelw", "BUILD.bazel", "WORKSPACE",
           "fast", "props", "ref", "spec", "tests", "tools")
# The files that compile the collector: its one unit, and the adapters that inline its fast paths.
COLLECTOR_UNITS = "//fast/.*,//props/subject:fast.*,//props/stress:fast.*"
# What Bazel sets for the program that it runs, which would mislead the ones that this runs.
BAZEL_RUN_VARIABLES = ("BUILD_WORKING_DIRECTORY", "BUILD_WORKSPACE_DIRECTORY", "RUNFILES_DIR", "RUNFILES_MANIFEST_FILE")


@dataclass(frozen=True)
class Program:
    target: str  # //PACKAGE:NAME
    flags: tuple[str, ...] = ()


def take_bazel_run_folders() -> tuple[Path, Path]:
    """The checkout, and the folder in which the user typed the command."""
    if "BUILD_WORKSPACE_DIRECTORY" not in os.environ:
        raise BadInput("start this with ./bazelw run")
    folders = Path(os.environ["BUILD_WORKSPACE_DIRECTORY"]), Path(os.environ["BUILD_WORKING_DIRECTORY"])
    for name in BAZEL_RUN_VARIABLES:
        os.environ.pop(name, None)
    return folders


def read_sources(root: Path) -> dict[str, bytes]:
    files = (file for name in SOURCES for file in (root / name, *(root / name).rglob("*")))
    return {str(file.relative_to(root)): file.read_bytes() for file in files if file.is_file()}


def empty_folder(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


class Scratch:
    def __init__(self, checkout: Path) -> None:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tenure", "mutants")
        self.folder = cache / hashlib.sha256(bytes(checkout)).hexdigest()[:12]
        self.root = self.folder / "workspace"
        self.root.mkdir(parents=True, exist_ok=True)
        self._lock = (self.folder / "lock").open("w")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print("Waiting for another run in this checkout.", file=sys.stderr)
            fcntl.flock(self._lock, fcntl.LOCK_EX)
        # Read once, so that the user may go on editing.
        self._sources = read_sources(checkout)
        self._written = read_sources(self.root)
        self._write_bazelrc(checkout / "user.bazelrc", cache / "outputs")

    def _write_bazelrc(self, users: Path, disk_cache: Path) -> None:
        (self.root / "user.bazelrc").write_text(
            "startup --max_idle_secs=300\n"
            # An edit often leaves something unused.
            "build --copt=-w\n"
            "build --color=no --curses=no --noshow_progress --show_result=0\n"
            f'build "--disk_cache={disk_cache}"\n' + (users.read_text() if users.exists() else ""))

    def build(self, program: Program, edit: Edit) -> Path:
        """The program, built from the edited sources. It lasts until the next build."""
        self._write({path: data for path, data in (self._sources | edit).items() if data is not None})
        done = subprocess.run(["bash", "bazelw", "build", *program.flags, program.target],
                              cwd=self.root, capture_output=True, text=True, errors="replace")
        if done.returncode not in (0, 1):
            raise BadInput(f"Bazel ended with status {done.returncode}:\n{done.stderr.strip()}")
        if done.returncode != 0:
            what = "the edited sources do" if edit else "the checkout does"
            raise BadInput(f"{what} not build:\n{done.stderr.strip()}")
        return (self.root / "bazel-bin" / program.target.removeprefix("//").replace(":", "/")).resolve()

    def _write(self, wanted: dict[str, bytes]) -> None:
        for path in self._written.keys() - wanted.keys():
            (self.root / path).unlink()
        for path, data in wanted.items():
            if self._written.get(path) != data:
                (self.root / path).parent.mkdir(parents=True, exist_ok=True)
                (self.root / path).write_bytes(data)
        self._written = wanted
