#!/bin/bash
# plugin_test.sh FUZZER PLUGIN...: the fuzzer writes lines that the generators never give a plug-in,
# and a right collector holds under those too.
set -euo pipefail
for plugin in "${@:2}"; do
  "$1" --plugin="$plugin" -seed=1 -runs=2000 -artifact_prefix="$TEST_TMPDIR/" \
    "$(mktemp -dp "$TEST_TMPDIR")" fuzz/corpus/{oracle,deep} 2>&1 | tee "$TEST_TMPDIR/log"
  grep -qE '^[0-9]+ inputs: [0-9]{4,} ran' "$TEST_TMPDIR/log"
done
