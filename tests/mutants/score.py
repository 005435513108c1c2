"""Plants faults in a copy of the collector, and reports which checker catches each and how soon."""

import argparse
import shutil
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tests.mutants.catalogue import BadInput, Edit, Mutant, read_mutants
from tests.mutants.checkers import CHECKERS, LADDER, Catch, Settings, Trial, execute
from tests.mutants.patch import read_patch
from tests.mutants.scratch import Program, Scratch, empty_folder, take_bazel_run_folders

PROMPT_SECONDS = 60


@dataclass(frozen=True)
class Candidate:
    name: str
    edit: Edit
    collector: str
    racy: bool = False
    harmless: bool = False


@dataclass(frozen=True)
class Result:
    candidate: Candidate
    checker: str
    seconds: float
    catch: Catch | None

    def as_wanted(self) -> bool:
        return (self.catch is None) == self.candidate.harmless


class Scorer:
    def __init__(self, scratch: Scratch, settings: Settings) -> None:
        self._scratch = scratch
        self._settings = settings
        self._unedited: dict[Program, Path] = {}
        self._kept = empty_folder(scratch.folder / "unedited")

    def climb(self, candidate: Candidate, checkers: list[str]) -> Result:
        """Up to the first catch."""
        seconds = 0.0
        for checker in checkers:
            for trial in self._trials(candidate, checker):
                seconds += trial.seconds
                if trial.catch:
                    return Result(candidate, checker, seconds, trial.catch)
        return Result(candidate, ",".join(checkers) if len(checkers) == 1 else "all", seconds, None)

    def _trials(self, candidate: Candidate, checker: str) -> Iterator[Trial]:
        out = empty_folder(self._settings.out / candidate.name / checker)
        for step in CHECKERS[checker]:
            if not any(path.startswith(step.only_if_changed) for path in candidate.edit):
                continue
            settings = replace(self._settings, out=out, collector=candidate.collector)
            trial = step.run(self._scratch.build(step.program, candidate.edit), settings)
            if trial.catch:
                (out / "report.txt").write_text(trial.catch.report + "\n")
                self._require_control(step.program, trial.catch)
            yield trial

    def _require_control(self, program: Program, catch: Catch) -> None:
        if program not in self._unedited:
            copy = self._kept / str(len(self._unedited))
            self._unedited[program] = Path(shutil.copy(self._scratch.build(program, {}), copy))
        done = execute(self._unedited[program], *catch.control)
        if done.returncode != 0:
            raise BadInput(f"this fails without the edit too:\n{(done.stdout + done.stderr).strip()}")


def print_row(name: str, checker: str, seconds: str, operations: str, finding: str, width: int) -> None:
    print(f"{name:{width}}  {checker:9} {seconds:>7} {operations:>10}  {finding}", flush=True)


def print_result(result: Result, width: int) -> None:
    catch = result.catch
    if result.candidate.harmless:
        finding = f"CAUGHT, though harmless: {catch.what}" if catch else "survived, as it should"
    else:
        finding = catch.what if catch else "SURVIVED"
    operations = "" if not catch or catch.operations is None else str(catch.operations)
    print_row(result.candidate.name, result.checker, f"{result.seconds:.2f}", operations, finding, width)


def print_totals(results: list[Result]) -> None:
    faulty = [result for result in results if not result.candidate.harmless]
    times = [result.seconds for result in faulty if result.catch]
    sizes = [result.catch.operations for result in faulty
             if result.catch and result.catch.operations is not None and not result.candidate.racy]
    harmless = [result for result in results if result.candidate.harmless]
    if faulty:
        print(f"Caught {len(times)} of {len(faulty)}.")
    if times:
        print(f"{sum(seconds <= PROMPT_SECONDS for seconds in times)} within {PROMPT_SECONDS} s of being built; "
              f"the median is {statistics.median(times):.2f} s and the longest {max(times):.2f} s.")
    if sizes:
        print(f"The sequential ones shrank to a median of {statistics.median(sizes):g} operations, "
              f"and at most {max(sizes)}.")
    if harmless:
        print(f"{sum(result.as_wanted() for result in harmless)} of {len(harmless)} harmless edits survived.")


def whole_number(least: int, most: int, text: str) -> int:
    if not (text.isascii() and text.isdigit() and least <= int(text) <= most):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from {least} to {most}")
    return int(text)


def checker_names(text: str) -> list[str]:
    for name in text.split(","):
        if name not in CHECKERS:
            raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(CHECKERS)}")
    return text.split(",")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./bazelw run //tests/mutants:score --", description=__doc__,
        epilog="Exit status: 0 if every mutant was caught and every harmless edit survived, 1 if not, 2 for bad input.")
    parser.add_argument("names", nargs="*", metavar="NAME", help="mutants of the catalogue (default: all)")
    parser.add_argument("--patch", action="append", default=[], type=Path, metavar="FILE",
                        help="a mutant of your own, as a unified diff of spec/ or fast/; may be repeated")
    parser.add_argument("--collector", choices=("g1", "parallel", "serial", "z"), default="g1",
                        help="the one that a patch is checked on (default: g1)")
    parser.add_argument("--list", action="store_true", help="print the catalogue, and stop")
    parser.add_argument("--checkers", type=checker_names, default=LADDER, metavar="LIST",
                        help=f"in order, from {', '.join(CHECKERS)} (default: {','.join(LADDER)})")
    parser.add_argument("--each", action="store_true", help="try each checker, and not only up to the first catch")
    parser.add_argument("--seed", type=lambda text: whole_number(0, 2**63, text), default=1, metavar="N",
                        help="decides the generated inputs (default: 1)")
    parser.add_argument("--jobs", type=lambda text: whole_number(1, 256, text), metavar="N",
                        help="processes that check (default: one for each CPU)")
    return parser.parse_intermixed_args()


def choose(arguments: argparse.Namespace, catalogue: dict[str, Mutant], checkout: Path, here: Path) -> list[Candidate]:
    if unknown := [name for name in arguments.names if name not in catalogue]:
        raise BadInput(f"no mutant is named {', '.join(unknown)}; see --list, or give a file with --patch")
    mutants = [catalogue[name] for name in arguments.names or ([] if arguments.patch else catalogue)]
    return ([Candidate(m.name, m.edit(checkout), m.collector, m.racy, m.harmless) for m in mutants] +
            [Candidate(file.name, read_patch(here / file, checkout), arguments.collector) for file in arguments.patch])


def score(arguments: argparse.Namespace) -> int:
    checkout, here = take_bazel_run_folders()
    catalogue = read_mutants(checkout)
    if arguments.list:
        width = max(map(len, catalogue))
        for mutant in catalogue.values():
            print(f"{mutant.name:{width}}  {mutant.mistake}")
        return 0
    candidates = choose(arguments, catalogue, checkout, here)

    scratch = Scratch(checkout)
    settings = Settings(arguments.seed, arguments.jobs, scratch.folder / "failures")
    scorer = Scorer(scratch, settings)
    ladders = [[checker] for checker in arguments.checkers] if arguments.each else [arguments.checkers]
    width = max(len(name) for name in ("mutant", *(candidate.name for candidate in candidates)))
    print(f"Building in {scratch.root}. The first build takes some minutes.\n", file=sys.stderr)
    print_row("mutant", "checker", "seconds", "operations", "finding", width)
    best = []
    for candidate in candidates:
        results = []
        try:
            for ladder in ladders:
                results.append(scorer.climb(candidate, ladder))
                print_result(results[-1], width)
        except BadInput as error:
            print(f"score: {candidate.name}: {error}", file=sys.stderr)
            continue
        best.append(min(results, key=lambda result: (result.catch is None, result.seconds)))
    print()
    print_totals(best)
    if any(result.catch for result in best):
        print(f"The reports and shrunk files are in {settings.out}.")
    if len(best) < len(candidates):
        raise BadInput(f"{len(candidates) - len(best)} of {len(candidates)} could not be judged")
    return 0 if all(result.as_wanted() for result in best) else 1


def main() -> int:
    try:
        return score(parse_arguments())
    except BadInput as error:
        print(f"score: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
