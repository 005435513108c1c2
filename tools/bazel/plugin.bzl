"""Plug-ins for `tenure check --plugin`."""

load("@rules_cc//cc:defs.bzl", "cc_binary")

def tenure_plugin(name, deps = [], **kwargs):
    """Builds libNAME.so."""
    cc_binary(name = name, linkshared = True, deps = deps + [Label("//props/plugin:interface")], **kwargs)
