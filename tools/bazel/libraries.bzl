"""Libraries whose headers are included as "tenure/PACKAGE/FILE.h"."""

load("@rules_cc//cc:defs.bzl", "cc_library")

def tenure_library(name, **kwargs):
    """A library that ships to embedders."""
    cc_library(name = name, include_prefix = "tenure/" + native.package_name(), **kwargs)

def fast_library(name, layers = [], deps = [], **kwargs):
    """One layer of fast/ in its two builds: NAME (production) and NAME_checked.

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
