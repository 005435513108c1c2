"""Libraries installed from the system's packages."""

load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")

def _system_lib_impl(ctx):
    linkopts = list(ctx.attr.linkopts)
    if not ctx.path("/usr/include/" + ctx.attr.header).exists:
        fail("<%s> not found: apt-get install %s" % (ctx.attr.header, ctx.attr.apt))
    if ctx.attr.pkg_config:
        r = ctx.execute(["pkg-config", "--libs"] + ctx.attr.pkg_config)
        if r.return_code:
            fail("pkg-config: %s: apt-get install %s" % (r.stderr, ctx.attr.apt))
        linkopts += [w for w in r.stdout.strip().split(" ") if w]
    ctx.file("BUILD.bazel", 'cc_library(name = "%s", linkopts = %r, visibility = ["//visibility:public"])' % (ctx.name, linkopts))

_system_lib = repository_rule(_system_lib_impl, configure = True, attrs = {
    "apt": attr.string(),
    "header": attr.string(),
    "linkopts": attr.string_list(),
    "pkg_config": attr.string_list(),
})

# buildifier: disable=unnamed-macro
def system_deps():
    """Declares each library, unless the caller already has."""
    maybe(_system_lib, "absl", apt = "libabsl-dev", header = "absl/status/statusor.h", pkg_config = ["absl_statusor", "absl_str_format", "absl_flat_hash_map", "absl_flat_hash_set", "absl_strings", "absl_symbolize", "absl_time"])
    maybe(_system_lib, "rapidcheck", apt = "librapidcheck-dev", header = "rapidcheck.h", linkopts = ["-lrapidcheck"])
    maybe(_system_lib, "z3", apt = "libz3-dev", header = "z3++.h", pkg_config = ["z3"])
    maybe(_system_lib, "benchmark", apt = "libbenchmark-dev", header = "benchmark/benchmark.h", pkg_config = ["benchmark"])
    maybe(_system_lib, "boehm", apt = "libgc-dev", header = "gc/gc.h", pkg_config = ["bdw-gc"])
    maybe(_system_lib, "gtest", apt = "libgtest-dev libgmock-dev", header = "gmock/gmock.h", pkg_config = ["gmock_main"])
    maybe(_system_lib, "cli11", apt = "libcli11-dev", header = "CLI/CLI.hpp")
    maybe(_system_lib, "json", apt = "nlohmann-json3-dev", header = "nlohmann/json.hpp")
