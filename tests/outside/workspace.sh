#!/bin/bash
# Builds the examples in a new Bazel workspace that depends on this checkout's last commit by git.
# The workspace is the one in docs/installing.md. Arguments are passed to `bazel build`.
set -euo pipefail
cd "$(dirname "$0")/../.."
checkout=$PWD
# shellcheck source=tools/bazel/install.sh
source tools/bazel/install.sh
bazel=$(find_bazel)

folder=$(mktemp -d)
trap 'cd "$folder" && "$bazel" clean --expunge; rm -rf "$folder"' EXIT
cp examples/first.{c,cc} .bazelversion "$folder"
commit=$(git rev-parse HEAD)
for file in WORKSPACE BUILD .bazelrc; do
  sed -n "/^# $file\$/,/^\`\`\`\$/{/^\`\`\`/!p}" docs/installing.md |
    sed "s|\"URL\"|\"file://$checkout\"|; s|\"COMMIT\"|\"$commit\"|" >"$folder/$file"
done
cd "$folder"
"$bazel" build "$@" //...
for program in first first_in_c; do [[ $("bazel-bin/$program") == '1000 nodes are left' ]]; done
echo 'Both programs ran.'
