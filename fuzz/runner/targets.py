"""What the overnight run fuzzes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    name: str  # Of its corpus.
    program: str  # In //fuzz.
    share: float  # Of the time.
    suffix: str
    longest_input: int  # In bytes. libFuzzer cuts a longer seed short.
    flags: tuple[str, ...] = ()


# On the same footing, the first of these starts first.
TARGETS = (
    Target("flags", "flags", 0.03, ".flags", 512),
    Target("scenario", "scenario", 0.05, ".gc", 2048),
    Target("oracle", "oracle", 0.55, ".gc", 4096, ("-entropic_scale_per_exec_time=1",)),
    Target("deep", "oracle", 0.37, ".gc", 32768, ("--deep",)),
)
BY_NAME = {target.name: target for target in TARGETS}
