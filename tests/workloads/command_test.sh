#!/bin/bash
# What compare.py needs of the workloads binary, and what it says to bad input.
set -u
workloads=$1
failures=0

# expect STATUS PATTERN ARGUMENT...: the last line of standard output, or else the first of
# standard error, matches.
expect() {
  local status=$1 pattern=$2 line
  shift 2
  "$workloads" "$@" >"$TEST_TMPDIR/out" 2>"$TEST_TMPDIR/err"
  local actual=$?
  line=$(tail -n 1 "$TEST_TMPDIR/out")$(head -n 1 "$TEST_TMPDIR/err")
  if [[ $actual != "$status" || ! $line =~ $pattern ]]; then
    echo "workloads $*: status $actual, '$line'"
    failures=$((failures + 1))
  fi
}

report='^\{"checksum":"186753e5850be543"'
for field in wall_ms cpu_ms pause_total_ms stall_10th_ms stall_max_ms full_collections \
  pauses pauses_within_goal pause_p99_ms pause_max_ms; do
  report+=",\"$field\":[0-9.]+"
done
expect 0 "$report\}\$" -XX:+UseG1GC -Xms8m -Xmx8m -XX:+AlwaysPreTouch '-Xlog:gc*' cache -7 0.01
expect 1 'out of memory' -Xmx1m cache 1 0.01
expect 2 'a workload, a seed and a scale' cache 1
expect 2 "unknown workload 'tree'" tree 1 1
expect 2 "bad seed 'x'" cache x 1
expect 2 "bad scale 'nan'" cache 1 nan
expect 2 'Xmx' -Xmx1 cache 1 1
exit "$failures"
