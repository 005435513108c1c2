"""The JDK for the HotSpot plug-in: the one in TENURE_JDK, or else the one installed with Bazel."""

_BUILD = """
package(default_visibility = ["//visibility:public"])

exports_files(["javac"])

cc_library(
    name = "jni",
    hdrs = glob(["include/**/*.h"]),
    defines = [%r],
    includes = ["include", "include/linux"],
)
"""

def _jdk_impl(ctx):
    cache = ctx.getenv("XDG_CACHE_HOME") or ctx.getenv("HOME", "") + "/.cache"
    version = ctx.read(Label("//:.bazelversion")).strip()
    home = ctx.getenv("TENURE_JDK") or "%s/tenure/bazel-%s/lib/jvm" % (cache, version)
    if not ctx.path(home + "/include/jni.h").exists:
        fail("there is no JDK in %s: set TENURE_JDK to the folder of one" % home)
    ctx.symlink(home + "/include", "include")
    ctx.symlink(home + "/bin/javac", "javac")
    ctx.file("BUILD.bazel", _BUILD % ("TENURE_JDK='\"%s\"'" % home))

jdk = repository_rule(_jdk_impl, configure = True)
