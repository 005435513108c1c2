#!/bin/bash
# Right collectors pass, wrong ones are caught, and what is no plug-in is refused.
set -euo pipefail
# shellcheck source=tests/plugins/expect.sh
source tests/plugins/expect.sh
here=$root/tests/plugins

for library in "$root"/{examples/plugin/libgenerational,props/adapters/libboehm}.so "$here"/libtenure_{narrow,tagged,z,checked}.so; do
  expect 0 PASSED check --plugin="$library" --seed=1 --cases=200
  expect 0 PASSED stress --plugin="$library" --seed=1 --time=1s
  expect 0 held replay --plugin="$library" "$root"/tests/scenarios/{bulk-copy-into-old,hide-behind-scanned-root}.gc
done
expect 0 'held' replay --plugin="$here/libtenure_narrow.so" "$here"/references/*.gc
expect 0 'held' replay --collector=ref "$here"/references/*.gc

caught 'is lost|should give' --plugin="$here/libno_barrier.so"
expect 1 FAILED stress --plugin="$here/libno_barrier.so" --seed=1
caught 'garbage is not collected' --plugin="$here/libnever_collects.so"
expect 1 'garbage is not collected' stress --plugin="$here/libnever_collects.so"

repeatable='-XX:+UseFakeClock -XX:-UseBackgroundThreads -XX:ParallelGCThreads=1'
while read -r fault pattern; do
  caught "$pattern" --plugin="$here/libtenure_narrow.so" \
    --plugin-options="fault=$fault $repeatable -XX:G1HeapRegionSize=4k -XX:MaxTenuringThreshold=0"
done <<'FAULTS'
crashes Crash.*signal 6
refuses Honest refusal
no-pre-barrier Safety|Crash
hash-is-address the hash of
pins-move moved while it was pinned
clears-at-once cleared while its referent was strongly reachable
weak-is-soft not cleared by a full collection
phantom-is-weak cleared while a finalizer could still reach
weak-outlasts-finalizers not cleared before the finalizer
never-finalizes no finalizer is due|not cleared
finalizes-at-once became due while it was strongly reachable
FAULTS
while read -r fault pattern; do
  expect 1 "$pattern" stress --plugin="$here/libtenure_narrow.so" --plugin-options="fault=$fault" --seed=1 --threads=1
done <<'FAULTS'
clears-at-once strongly reachable leaf was cleared
loses-values no longer gives the leaf
finalizes-at-once became due while it was in the table
hash-is-address the hash of
referent-is-no-root FAILED
forgets-high-roots FAILED
FAULTS
printf 'new a refs=2\ngc young\n' >probe.gc
expect 1 'signal 6.*while the oracle was reading' replay probe.gc --plugin="$here/libtenure_narrow.so" \
  --plugin-options=fault=load-crashes
printf 'new a refs=2\nnew junk\nstore a.1 a\n' >hang.gc
expect 1 'has 2 operations.*deadlock' replay --shrink hang.gc --plugin="$here/libtenure_narrow.so" \
  --plugin-options=fault=hangs
printf 'new key\nnew value\nephemeron e key value\ndrop value\n' >value.gc
expect 1 'reachable as e.value, which is null' replay value.gc --plugin="$here/libtenure_narrow.so" \
  --plugin-options=fault=loses-values
expect 1 'the free list has a loop' check --plugin="$here/libtenure_narrow.so" --plugin-options=fault=corrupt

printf 'new a\ndetach\n' >detach.gc
expect 0 'skipped.*more than one mutator' replay detach.gc --plugin="$here/libtenure_narrow.so"

echo text >text.so
echo 'new a' >a.gc
for command in check stress 'replay a.gc'; do
  read -ra words <<<"$command"
  expect 2 'missing.so does not exist' "${words[@]}" --plugin=missing.so
  expect 2 'text.so cannot be loaded' "${words[@]}" --plugin=text.so
  expect 2 'does not export tenure_plugin_declaration' "${words[@]}" --plugin="$here/libno_declaration.so"
  expect 2 'is for version 2 of the interface, and this program has version 1' "${words[@]}" --plugin="$here/libnewer.so"
  expect 2 'leaves out .collect.' "${words[@]}" --plugin="$here/libincomplete.so"
  expect 2 "unknown flag '-Xnope'" "${words[@]}" --plugin="$here/libtenure_narrow.so" --plugin-options=-Xnope
  expect 2 'excludes' "${words[@]}" --plugin=text.so --collector=z
done
expect 2 'has no .attach.' stress --plugin="$here/libno_barrier.so" --threads=2
expect 2 'excludes' check --plugin="$here/libno_barrier.so" --threads=free
