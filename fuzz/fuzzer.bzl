"""A libFuzzer target."""

load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//tools/bazel:sanitizers.bzl", "fuzz_binary")

_COLLECTOR = ["fast/"]

# The barriers are inline, and so are compiled into the adapter, once for each collector and slot
# format. Counters there would double the features and tell little that the states do not.
_ADAPTER = ["props/subject/fast_targets"]
_PARSERS = ["props/scenario/", "spec/"]

def fuzzer(name, parser = False, testonly = False, **kwargs):
    """NAME is the fuzzer, under ASan and UBSan.

    Args:
      name: The target to run.
      parser: Whether it is guided by the parsers' coverage, and not the collector's.
      testonly: As usual.
      **kwargs: Passed to the cc_binary.
    """
    cc_binary(
        name = name + "_fuzzer",
        linkopts = ["-fsanitize=fuzzer"],
        tags = ["manual"],
        testonly = testonly,
        **kwargs
    )
    fuzz_binary(
        name = name,
        binary = name + "_fuzzer",
        testonly = testonly,
        trace_comparisons = parser,
        uncounted = _ADAPTER,
        under_test = _PARSERS if parser else _COLLECTOR,
    )
