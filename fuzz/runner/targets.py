"""What the overnight run fuzzes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    name: str  # Of its corpus.
    program: str  # In //fuzz.
    share: float  # Of the time.
    suffix: str
    flags: tuple[str, ...]


# On the same footing, the first of these starts first.
TARGETS = (
    Target("flags", "flags", 0.03, ".flags", ("-max_len=512",)),
    Target("scenario", "scenario", 0.05, ".gc", ("-max_len=1024",)),
    Target("oracle", "oracle", 0.55, ".gc", ("-max_len=4096", "-entropic_scale_per_exec_time=1")),
    Target("deep", "oracle", 0.37, ".gc", ("--deep", "-max_len=32768")),
)
BY_NAME = {target.name: target for target in TARGETS}
