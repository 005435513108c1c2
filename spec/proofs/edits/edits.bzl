"""Runs the barrier theorems on a copy of a shipped header in which one passage is replaced."""

load("@rules_cc//cc:defs.bzl", "cc_binary")

# A passage that is not there exactly once leaves the copy unchanged, which fails the test. Failing
# the build instead would hide the counterexample from someone who has just broken that passage.
_REPLACE = """
text=$(<"$1")
if [[ $text == *"$3"* && $text != *"$3"*"$3"* ]]; then
  printf '%s\\n' "${text%%"$3"*}$4${text#*"$3"}" >"$2"
else
  cp "$1" "$2"
fi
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
    context = cc_common.create_compilation_context(headers = depset([copy]), quote_includes = depset([folder]))
    return [DefaultInfo(files = depset([copy])), CcInfo(compilation_context = context)]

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
      breaks: The theorem that must fail with a counterexample. Without one, all
        must still pass.
      header: The shipped header.
    """
    _edited_header(name = name + "_header", header = header, old = old, new = new)
    colours = header == "//spec:colours.h"
    theorems = ["//spec/proofs:colour_theorems"] if colours else ["//spec/proofs:barrier_theorems", "//spec/proofs/machine"]
    cc_binary(
        name = name + "_theorems",
        srcs = ["//spec/proofs:relocation.cc" if colours else "//spec/proofs/machine:program.cc"],
        copts = ["-O0", "-Wno-unused"],
        deps = [name + "_header", "//spec"] + theorems,
    )
    inputs = [header, name + "_header", name + "_theorems"]
    native.sh_test(
        name = name,
        size = "medium",
        srcs = ["check_edit.sh"],
        args = ["$(rootpath %s)" % label for label in inputs] + ([breaks] if breaks else []),
        data = inputs,
    )
