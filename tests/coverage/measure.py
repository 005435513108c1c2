"""Reports which lines of fast/ the generated cases of `tenure check` run, by llvm-cov."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

LEAST_PERCENT = 95
COLLECTORS = ("g1", "parallel", "serial", "z")
# Their lines report a broken heap or a misuse of the interface, which no generated case has.
CHECKERS = ("fast/verify/verifier.cc", "fast/heap/misuse.cc")

# Whether each line ran, by file and line number.
Lines = dict[str, dict[int, bool]]


def count_lines(tenure: Path, cases: int, seed: int, folder: Path) -> Lines:
    # %c keeps the counters in the file, since the workers end without running exit handlers.
    environment = os.environ | {"LLVM_PROFILE_FILE": str(folder / "counts%m%c.profraw")}
    failures = os.environ.get("BUILD_WORKING_DIRECTORY", ".")
    for collector in COLLECTORS:
        check = subprocess.run(
            [tenure, "check", f"--collector={collector}", f"--cases={cases}", f"--seed={seed}", f"--out={failures}"],
            env=environment, stdout=subprocess.PIPE, text=True, errors="replace")
        if check.returncode != 0:
            print(check.stdout)
            sys.exit(check.returncode)
    profile = folder / "counts.profdata"
    subprocess.run(["llvm-profdata-19", "merge", *folder.glob("*.profraw"), "-o", profile], check=True)
    lcov = subprocess.check_output(["llvm-cov-19", "export", "-format=lcov", "-skip-functions", "-skip-branches",
                                    f"-instr-profile={profile}", tenure], text=True)
    lines: Lines = defaultdict(dict)
    for record in lcov.split("end_of_record"):
        if file := re.search(r"^SF:.*\b(fast/\w+/\w+\.(?:h|cc))$", record, re.MULTILINE):
            for line, count in re.findall(r"^DA:(\d+),(\d+)", record, re.MULTILINE):
                lines[file[1]][int(line)] = lines[file[1]].get(int(line), False) or count != "0"
    return lines


def print_total(title: str, lines: Lines) -> float:
    ran = [each for file in lines.values() for each in file.values()]
    percent = 100 * sum(ran) / len(ran)
    print(f"{title}: {sum(ran)} of {len(ran)} lines ran, {percent:.1f}%.")
    return percent


def main() -> int:
    parser = argparse.ArgumentParser(prog="./bazelw run //tests/coverage --", description=__doc__,
                                     epilog=f"The exit status is 1 if under {LEAST_PERCENT}% of the collector ran.")
    parser.add_argument("tenure", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--cases", type=int, default=3000, help="for each collector (default: 3000)")
    parser.add_argument("--seed", type=int, default=1, help="(default: 1)")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        lines = count_lines(arguments.tenure, arguments.cases, arguments.seed, Path(folder))
    print("Lines that never ran:")
    for file, ran in sorted(lines.items()):
        if missed := [str(line) for line in sorted(ran) if not ran[line]]:
            print(f"  {file}: {' '.join(missed)}")
    print_total("All of fast/", lines)
    collector = {file: ran for file, ran in lines.items() if file not in CHECKERS}
    return int(print_total("Without the verifier and the guards against misuse", collector) < LEAST_PERCENT)


if __name__ == "__main__":
    sys.exit(main())
