"""Starts the fuzzers so that none outlives the run, however the run ends."""

import os
import signal
import subprocess
import threading
from pathlib import Path
from typing import IO


class Stopped(Exception):
    """The run is over, and what a child was doing counts for nothing."""


class Processes:
    """Every child, and every child of theirs, is in one process group.

    Its leader waits on a pipe from this process, and kills the group when the pipe closes. The
    system closes it even after `kill -9`. The leader also holds the folder's lock until then.
    """

    def __init__(self, lock: IO[str]) -> None:
        self._leader = subprocess.Popen(
            ["/bin/sh", "-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"],
            stdin=subprocess.PIPE, pass_fds=[lock.fileno()], process_group=0)
        self._starting = threading.Lock()
        self._stopped = False

    def run(self, command: list[str], folder: Path, log: Path, *, asan: str = "", output: Path | None = None,
            seconds: float | None = None) -> int | None:
        """Gives its exit status, or None if it was killed for taking more than `seconds`."""
        env = dict(os.environ, ASAN_OPTIONS=f"{os.environ.get('ASAN_OPTIONS', '')}:{asan}",
                   UBSAN_OPTIONS=f"print_stacktrace=1:{os.environ.get('UBSAN_OPTIONS', '')}")
        env.pop("BUILD_WORKING_DIRECTORY", None)
        with self._starting, log.open("wb") as errors, open(output or os.devnull, "wb") as out:
            if self._stopped:
                raise Stopped
            child = subprocess.Popen(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=out,
                                     stderr=errors, process_group=self._leader.pid)
        status: int | None = None
        try:
            status = child.wait(seconds)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
        if self._stopped:
            raise Stopped
        return status

    def stop(self) -> None:
        with self._starting:
            if not self._stopped:
                self._stopped = True
                os.killpg(self._leader.pid, signal.SIGKILL)
                self._leader.communicate()
