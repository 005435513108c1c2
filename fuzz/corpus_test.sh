#!/bin/bash
# corpus_test.sh FUZZER FILE...: every stored input is still run, and holds.
set -euo pipefail
log=$TEST_TMPDIR/log
"$@" 2>&1 | tee "$log"
if grep -q 'An input was not run' "$log"; then exit 1; fi
(($# > 1 && $(grep -c '^Executed ' "$log") == $# - 1))
