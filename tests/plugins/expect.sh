# shellcheck shell=bash
# Runs the command in $tenure, in a new folder of its own.

root=$PWD
tenure=$root/tools/cli/tenure
cd "$TEST_TMPDIR" || exit

# expect STATUS PATTERN ARGUMENT...
expect() {
  local status=0
  output=$("$tenure" "${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output =~ $2 ]] && return
  printf '%s\n' "tenure ${*:3}" "should give $1 and /$2/, and gave $status:" "$output"
  exit 1
}

# caught PATTERN ARGUMENT...: `check` fails so, and leaves a short file that fails again.
caught() {
  expect 1 "$1" check --seed=1 --cases=3000 --jobs=1 "${@:2}"
  [[ $output =~ (failure-[0-9-]+\.gc)\ has\ 1?[0-9]\ operation ]] || { echo "not shrunk: $output" && exit 1; }
  expect 1 "$1" replay "$2" "${BASH_REMATCH[1]}"
}
