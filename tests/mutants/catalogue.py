"""Reads the catalogue of mutants and the table of bug kinds."""

import tomllib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

FOLDER = Path("tests/mutants")
MUTABLE = ("spec", "fast")

# The new contents of each changed file, by its path in the checkout. None deletes it.
Edit = dict[str, bytes | None]
Row = TypeVar("Row")


class BadInput(Exception):
    """Nothing can be said about the checkers until this is put right."""


@dataclass(frozen=True)
class Mutant:
    name: str
    mistake: str
    file: str
    search: str
    replace: str
    collector: str = "g1"  # The one that is checked.
    kind: int | None = None
    racy: bool = False
    harmless: bool = False

    def edit(self, checkout: Path) -> Edit:
        require_mutable(self.name, self.file)
        text = read_text(checkout / self.file)
        if (count := text.count(self.search)) != 1:
            raise BadInput(f"{self.name}: its search text occurs {count} times in {self.file}, not once")
        if self.search == self.replace:
            raise BadInput(f"{self.name}: it changes nothing")
        return {self.file: text.replace(self.search, self.replace).encode()}


@dataclass(frozen=True)
class Kind:
    number: int
    mistake: str
    impossible: str = ""  # Why this design has no place for it.


def require_mutable(name: str, file: str) -> None:
    parts = PurePosixPath(file).parts
    if len(parts) < 2 or parts[0] not in MUTABLE or ".." in parts:
        raise BadInput(f"{name}: it changes {file}, which is outside spec/ and fast/")


def read_text(file: Path) -> str:
    """With plain line ends and no byte order mark."""
    try:
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadInput(f"cannot read {file}: {error.strerror}") from error
    except UnicodeError as error:
        raise BadInput(f"{file} is not UTF-8 text") from error


def read_rows(file: Path, table: str, row: type[Row]) -> list[Row]:
    try:
        fields: list[dict[str, Any]] = tomllib.loads(read_text(file))[table]
        return [row(**each) for each in fields]
    except KeyError as error:
        raise BadInput(f"{file} has no [[{table}]]") from error
    except (tomllib.TOMLDecodeError, TypeError) as error:
        raise BadInput(f"{file}: {error}") from error


def read_mutants(checkout: Path) -> dict[str, Mutant]:
    mutants: dict[str, Mutant] = {}
    for file in sorted((checkout / FOLDER / "catalogue").glob("*.toml")):
        for mutant in read_rows(file, "mutant", Mutant):
            if mutants.setdefault(mutant.name, mutant) is not mutant:
                raise BadInput(f"{file}: there is already a mutant named {mutant.name}")
    return mutants


def read_kinds(checkout: Path) -> list[Kind]:
    return read_rows(checkout / FOLDER / "kinds.toml", "kind", Kind)
