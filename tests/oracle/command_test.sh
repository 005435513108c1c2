#!/bin/bash
# The tenure command as a user meets it: exit statuses, messages and files.
set -euo pipefail

tenure=$PWD/$1
cd "$TEST_TMPDIR"

# expect STATUS PHRASE ARGUMENT...
expect() {
  local wanted=$1 phrase=$2 status=0
  shift 2
  "$tenure" "$@" >output 2>&1 || status=$?
  if [[ $status != "$wanted" ]] || ! grep -qF -- "$phrase" output; then
    echo "tenure $*: wanted status $wanted and '$phrase'; got status $status and:"
    cat output
    exit 1
  fi
}

expect 0 "Exit status" --help
for subcommand in check replay stress; do
  expect 0 "--collector" $subcommand --help
done
expect 2 "a subcommand is needed"
expect 2 "frob" frob
expect 2 "--frob" check --frob
expect 2 "--collector" check --collector=boehm
expect 2 "not a time" check --time=30
expect 2 "not a whole number" check --cases=-1
expect 2 "not a whole number" check --jobs=0
expect 2 "no such build" check --collector=ref --build=production
touch file
expect 2 "cannot write to file/x" check --out=file/x
expect 2 "Nonsense" stress --flag=-XX:Nonsense=1

expect 0 "PASSED: 21 cases" check --cases=21 --jobs=2 --seed=1
expect 0 '"passed": true' check --cases=8 --seed=1 --json
expect 0 "skipped: the verifier is turned off" check --cases=8 --seed=1 --no-verify
expect 0 "PASSED" check --cases=8 --seed=1 --threads=scheduled,free
expect 2 "--threads" check --threads=8
expect 1 "no collection ran" check --time=1ns
expect 1 "no collection ran" stress --time=1ns

mkdir "my files"
printf 'new a refs=1\ngc full\n' >"my files/good.gc"
printf 'new a\nnew junk\ngc young\nexpect null a\n' >"my files/it's wrong.gc"
printf 'new a\n\nstore a.0 a\n' >range.gc
expect 0 "held (g1, production, wide): 2 operations" replay "my files/good.gc"
expect 0 "full collection" replay --events --in-process "my files/good.gc"
BUILD_WORKING_DIRECTORY="$PWD/my files" expect 0 "good.gc: held" replay good.gc
expect 1 "wrong.gc:4: Expectation violated" replay "my files/it's wrong.gc" "my files/good.gc"
expect 2 "range.gc:3: \`store a.0 a\`: slot 0 is out of range" replay range.gc
expect 2 "missing.gc: cannot be read" replay missing.gc
expect 2 "my files: cannot be read" replay "my files"

# The command that it prints must work as it stands.
expect 1 "it's wrong.shrunk.gc has 2 operations" replay --shrink "my files/it's wrong.gc"
status=0
bash -c "$(tail -n 1 output)" >again || status=$?
[[ $status == 1 ]]
grep -qF "Expectation violated" again

expect 0 "steps through the run on g1, checked" replay --html=page.html "my files/good.gc"
grep -qF '"pause":"Full"' page.html
expect 1 "steps through" replay --html=page.html "my files/it's wrong.gc"
grep -qF '"property":"Expectation"' page.html
expect 2 "would replace the scenario" replay --html=range.gc range.gc
expect 2 "one scenario file" replay --html=page.html range.gc range.gc
expect 2 "cannot write file/x" replay --html=file/x "my files/good.gc"

printf 'options -Xlog:gc*:file=gc.log\ngc young\ngc full\n' >logged.gc
expect 0 held replay --build=checked --slots=wide logged.gc
expect 0 "Throughput" report gc.log --goal=5 -o report.html
grep -qF "<canvas" report.html || grep -qF "'canvas'" report.html
expect 2 "holds no collections" report range.gc
expect 2 "--goal" report gc.log --goal=soon
