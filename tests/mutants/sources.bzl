"""Gives a test the text of C++ libraries."""

_SourcesInfo = provider("The sources of a library and its deps.", fields = ["files"])

def _collect(_target, ctx):
    own = [file for kind in ["srcs", "hdrs", "textual_hdrs"] for file in getattr(ctx.rule.files, kind, [])]
    below = [dep[_SourcesInfo].files for dep in getattr(ctx.rule.attr, "deps", [])]
    return [_SourcesInfo(files = depset([file for file in own if file.is_source], transitive = below))]

_sources_aspect = aspect(_collect, attr_aspects = ["deps"])

def _impl(ctx):
    return [DefaultInfo(files = depset(transitive = [dep[_SourcesInfo].files for dep in ctx.attr.deps]))]

cc_sources = rule(_impl, attrs = {"deps": attr.label_list(aspects = [_sources_aspect])})
