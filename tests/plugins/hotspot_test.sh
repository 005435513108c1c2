#!/bin/bash
# Each of HotSpot's collectors passes, and differs from `ref` only as docs/plugins.md says.
set -euo pipefail
# shellcheck source=tests/plugins/expect.sh
source tests/plugins/expect.sh
plugin=--plugin=$root/props/adapters/libhotspot.so

for collector in G1 Parallel Serial Z Shenandoah; do
  options=--plugin-options=-XX:+Use${collector}GC
  expect 0 PASSED check "$plugin" "$options" --seed=1 --cases=20
  differs='weak-behind-finalizer-dies'
  [[ $collector != Shenandoah ]] || differs='soft-keeps-weak|weak-behind-finalizer'
  for file in "$root"/tests/plugins/references/*.gc; do
    if [[ $file =~ /($differs)\.gc$ ]]; then
      expect 1 'Expectation violated' replay "$plugin" "$options" "$file"
    else
      expect 0 held replay "$plugin" "$options" "$file"
    fi
  done
done
expect 0 PASSED stress "$plugin" --seed=1 --time=3s
expect 2 'the JVM did not start' check "$plugin" --plugin-options=-XX:+NoSuchFlag
expect 2 'libjvm.so' check "$plugin" --plugin-options=--jdk=nowhere
expect 1 'Honest refusal|OutOfMemoryError' stress "$plugin" --plugin-options=-XX:+UseEpsilonGC
