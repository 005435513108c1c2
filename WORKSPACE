workspace(name = "tenure")

load("//tools/bazel:jdk.bzl", "jdk")
load("//tools/bazel:shims.bzl", "offline_shims")
load("//tools/bazel:system_deps.bzl", "system_deps")

offline_shims()

system_deps()

jdk(name = "jdk")
