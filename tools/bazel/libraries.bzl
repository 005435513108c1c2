"""Libraries whose headers are included as "tenure/PACKAGE/FILE.h"."""

load("@rules_cc//cc:defs.bzl", "cc_library")

def tenure_library(name, **kwargs):
    """A library that ships to embedders."""
    cc_library(name = name, include_prefix = "tenure/" + native.package_name(), **kwargs)

def fast_library(name, layers = [], deps = [], **kwargs):
    """A library of fast/ in its two builds: NAME (production) and NAME_checked.

    The builds are in different inline namespaces, so one program can link both.

    Args:
      name: The production target.
      layers: The fast_library targets below this one, each as //PACKAGE:NAME.
      deps: Other dependencies.
      **kwargs: Passed to both libraries.
    """
    tenure_library(name = name, deps = deps + layers, **kwargs)
    tenure_library(
        name = name + "_checked",
        defines = ["TENURE_CHECKED"],
        deps = deps + [layer + "_checked" for layer in layers],
        **kwargs
    )

def fast_layer(name, srcs = [], **kwargs):
    """One layer of fast/, which a fast_unit compiles.

    NAME_files compiles each source alone, seeing only the layers below. It is there for clang-tidy.

    Args:
      name: The target that other layers depend on.
      srcs: The layer's sources.
      **kwargs: Passed to the library.
    """
    tenure_library(name = name, textual_hdrs = srcs, **kwargs)
    if srcs:
        cc_library(name = name + "_files", srcs = srcs, tags = ["manual"], deps = [name])

def _one_unit_impl(ctx):
    files = ctx.attr.layer[CcInfo].compilation_context.headers.to_list()
    unit = ctx.actions.declare_file(ctx.label.name + ".cc")

    # Includes start at this repository's root, which is not the workspace's when it is a dependency.
    paths = [f.path.removeprefix(ctx.label.workspace_root + "/") for f in files if f.extension == "cc"]
    ctx.actions.write(unit, "".join(['#include "%s"\n' % path for path in paths]))
    return [DefaultInfo(files = depset([unit]))]

_one_unit = rule(_one_unit_impl, attrs = {"layer": attr.label(providers = [CcInfo])})

def fast_unit(name, layer, **kwargs):
    """A fast_library of a layer and all those below it, compiled as one translation unit.

    That inlines across layers, and takes a fifth of the time in each build and under each sanitizer.

    Args:
      name: The production target.
      layer: The top fast_layer.
      **kwargs: Passed to both libraries.
    """
    _one_unit(name = name + "_unit", layer = layer)
    fast_library(name = name, srcs = [name + "_unit"], layers = ["//fast/sync:sync"], deps = [layer], **kwargs)
