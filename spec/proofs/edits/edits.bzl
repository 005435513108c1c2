"""Runs the barrier theorems on a copy of a shipped header in which one passage is replaced."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_test")

_REPLACE = """
text=$(<"$1")
if [[ $text != *"$3"* || $text == *"$3"*"$3"* ]]; then
  echo "$1 must hold this exactly once: $3" >&2
  exit 1
fi
printf '%s\\n' "${text%%"$3"*}$4${text#*"$3"}" >"$2"
"""

def _edited_header_impl(ctx):
    header = ctx.file.header
    copy = ctx.actions.declare_file("%s/tenure/%s" % (ctx.label.name, header.short_path))
    ctx.actions.run_shell(
        inputs = [header],
        outputs = [copy],
        arguments = [header.path, copy.path, ctx.attr.old, ctx.attr.new],
        command = _REPLACE,
        mnemonic = "EditHeader",
    )

    # Quoted includes look here before they look where the shipped headers are.
    folder = copy.path.removesuffix("/tenure/" + header.short_path)
    return [CcInfo(compilation_context = cc_common.create_compilation_context(
        headers = depset([copy]),
        quote_includes = depset([folder]),
    ))]

_edited_header = rule(_edited_header_impl, attrs = {
    "header": attr.label(allow_single_file = True),
    "new": attr.string(),
    "old": attr.string(),
})

def edit_test(name, old, new, breaks = None, header = "//spec:barriers.h"):
    """A test of what one edit does to the theorems.

    Args:
      name: The test.
      old: A passage that occurs once in the header.
      new: What takes its place.
      breaks: The test in barriers_test.cc that must fail with a counterexample. Without one, all
        must still pass.
      header: The shipped header.
    """
    _edited_header(name = name + "_header", header = header, old = old, new = new)
    build = dict(
        srcs = ["//spec/proofs/machine:program.cc"],
        copts = ["-O0", "-Wno-unused"],
        deps = [name + "_header", "//spec", "//spec/proofs:barrier_theorems", "//spec/proofs/machine"],
    )
    if not breaks:
        cc_test(name = name, size = "small", **build)
        return
    cc_binary(name = name + "_theorems", **build)
    native.sh_test(
        name = name,
        size = "small",
        srcs = ["expect_counterexample.sh"],
        args = ["$(rootpath %s_theorems)" % name, breaks],
        data = [name + "_theorems"],
    )
