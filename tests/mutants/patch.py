"""Turns a unified diff into an edit."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.mutants.catalogue import MUTABLE, BadInput, Edit, read_text, require_mutable
from tests.mutants.scratch import read_sources


def read_patch(file: Path, checkout: Path) -> Edit:
    text = read_text(file)
    # `git diff` puts a folder before each path, and `diff -u` does not.
    strip = 0 if any(f"\n+++ {folder}/" in text for folder in MUTABLE) else 1
    with tempfile.TemporaryDirectory() as folder:
        def git_apply(*flags: str) -> str:
            done = subprocess.run(
                ["git", "apply", f"-p{strip}", "--whitespace=nowarn", *flags],
                input=text.rstrip("\n") + "\n", cwd=folder, capture_output=True, encoding="utf-8",
                env=os.environ | {"GIT_DIR": os.devnull})
            if done.returncode != 0:
                raise BadInput(f"{file} does not apply:\n{done.stderr.strip()}")
            return done.stdout

        for line in git_apply("--numstat", "-z").split("\0")[:-1]:
            require_mutable(str(file), line.split("\t", 2)[2])
        for part in MUTABLE:
            shutil.copytree(checkout / part, Path(folder, part))
        before = read_sources(Path(folder))
        git_apply()
        after = read_sources(Path(folder))
    edit = {path: after.get(path) for path in before | after if before.get(path) != after.get(path)}
    if not edit:
        raise BadInput(f"{file} changes nothing")
    return edit
