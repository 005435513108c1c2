#!/bin/bash
# Gives compare.py the programs that Bazel has built, and the JDK that came with Bazel.
set -euo pipefail
workspace=${BUILD_WORKSPACE_DIRECTORY:?run this as ./bazelw run //bench:compare}
# shellcheck source=tools/bazel/install.sh
source "$workspace/tools/bazel/install.sh"

built=$PWD/bench
cd "$BUILD_WORKING_DIRECTORY"
exec "$workspace/bench/compare.py" --jdk "$bazel_prefix/lib/jvm" \
  --tenure "$built/workloads" --boehm "$built/boehm/workloads" "$@"
