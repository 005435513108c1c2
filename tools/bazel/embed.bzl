"""Files that are compiled into a program."""

load("@rules_cc//cc:defs.bzl", "cc_library")

def embedded_file(name, src, constant, **kwargs):
    """A library whose header, NAME.h, has the bytes of a file as tenure::embedded::CONSTANT.

    Args:
      name: The library.
      src: The file.
      constant: The name of the std::string_view.
      **kwargs: Passed to both rules.
    """
    native.genrule(
        name = name + "_header",
        srcs = [src],
        outs = [name + ".h"],
        cmd = r"""{
          echo '#pragma once'
          echo '#include <string_view>'
          echo 'namespace tenure::embedded {'
          echo 'inline constexpr std::string_view %s = {""'
          od -An -v -to1 -w64 $< | sed 's/ /\\/g; s/.*/"&"/'
          echo ", $$(wc -c <$<)};"
          echo '}  // namespace tenure::embedded'
        } >$@""" % constant,
        **kwargs
    )
    cc_library(name = name, hdrs = [name + ".h"], **kwargs)
