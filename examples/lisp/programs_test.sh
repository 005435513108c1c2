#!/bin/bash
# programs_test.sh LISP CHECKED_LISP PROGRAM...
set -euo pipefail

lisp=$1 checked=$2
shift 2

# expect OUTPUT COMMAND...
expect() {
  diff <(echo "$1") <("${@:2}" || [[ $? == 1 ]] || echo crashed) || { echo "from: ${*:2}" && exit 1; }
}

for collector in --ref -XX:+UseG1GC -XX:+UseParallelGC -XX:+UseSerialGC -XX:+UseZGC; do
  for program; do
    shown=$(sed -n 's/^;= //p' "$program")
    expect "$shown" "$lisp" "$collector" <"$program"
    for build in "$lisp" "$checked"; do
      expect "$shown" "$build" "$collector" -Xmx1m -XX:G1HeapRegionSize=16k -XX:+StressSafepoints <"$program"
    done
  done
  # Tail calls allocate far more than the heap holds, and a list that is kept fills it.
  loop='(define loop (lambda (n list) (if (eq? n 0) n (loop (- n 1) KEEP)))) (print (loop 200000 ()))'
  expect 0 "$lisp" "$collector" -Xmx1m <<<"${loop/KEEP/(cons n ())}"
  expect 'error: out of memory' "$lisp" "$collector" -Xmx1m <<<"${loop/KEEP/(cons n list)}"
done
