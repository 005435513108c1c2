"""Reads what a fuzzer printed."""

import re

MOST_LINES = 80
_START = re.compile(r"^(tenure: |ALARM: |=+\d+=+ ?ERROR: |\S+: runtime error: |terminate called)", re.M)
_END = re.compile(r"^(MS: \d|Shadow bytes around|artifact_prefix=|INFO: to ignore leaks|NOTE: libFuzzer has rudim)"
                  r"|^=+\d+=+ ?ERROR: libFuzzer: deadly signal", re.M)
# The first frame in this project's sources, which Bazel compiles under relative names.
_OWN_FRAME = re.compile(r"^ +#\d+ 0x\w+ in (.+) \S*?\b(?:fast|spec|props|ref|fuzz)/[\w/]+\.(?:cc|h):\d+", re.M)
_PATH = r"(?:\([^)]*\)|[^\s,.()]+)(?:\.(?:\([^)]*\)|\w+))*"


def report_in(log: str) -> str:
    """The part that says what went wrong."""
    start = _START.search(log)
    if not start:
        return "\n".join(log.splitlines()[-MOST_LINES:])
    text = log[start.start():]
    end = _END.search(text, 1)
    return "\n".join(text[:end.start() if end else None].strip().splitlines()[:MOST_LINES])


def runs_in(log: str) -> int:
    counts = re.findall(r"^(?:#|Done |stat::number_of_executed_units: )(\d+)\s", log, re.M)
    return int(counts[-1]) if counts else 0


def signature_of(report: str) -> str:
    """What is left of a report without its particulars, so that one fault has few signatures."""
    first = report.partition("\n")[0]
    if violation := re.match(r"tenure: input(?::\d+)?: (.+?) violated \(.*?\)(?: at `.*?`)?: (.*)", first):
        return f"{violation[1]}: {_complaint(violation[2])}"
    if first.startswith("tenure: "):
        # What follows the second colon is the input's own text.
        message = first.removeprefix("tenure: ")
        return message if message.startswith("assertion") else _without_numbers(message.partition(": ")[0])
    if first.startswith("ALARM: "):
        return "time-out"
    if undefined := re.match(r"\S*?([\w.]+:\d+):\d+: runtime error: ", first):
        return f"undefined behaviour at {undefined[1]}"
    kind = re.search(r"ERROR: \w+: (detected memory leaks|deadly signal|[\w-]+)", report)
    frame = _OWN_FRAME.search(report)
    where = f" in {_function_name(frame[1])}" if frame else ""
    return (kind[1].replace("detected memory leaks", "leak") if kind else "crash") + where


def _complaint(text: str) -> str:
    text = re.sub(r"^(after Pause [^,]*|with the world stopped), ", "", text)
    if invariant := re.match(r"the collector's verifier says: (\w+)", text):
        return invariant[1]
    text = re.sub(r"the (object|\w+ reference|ephemeron) made on line \d+", "an object", text)
    text = re.sub(rf", at {_PATH},?|`[^`]*`,? ?", "", text)
    text = re.sub(rf"^{_PATH} holds", "a slot holds", text)
    return _without_numbers(re.split(r"[:;]|\. ", text)[0])


def _without_numbers(text: str) -> str:
    return re.sub(r"\b(0x[0-9a-f]+|\d+)\b", "N", text)


def _function_name(declaration: str) -> str:
    name = declaration.replace("(anonymous namespace)::", "")
    while (shorter := re.sub(r"<[^<>]*>", "", name)) != name:
        name = shorter
    return "::".join(name.partition("(")[0].rpartition(" ")[2].split("::")[-2:])
