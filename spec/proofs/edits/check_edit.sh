#!/bin/bash
# Usage: check_edit.sh SHIPPED_HEADER EDITED_HEADER THEOREMS [TEST]
# With TEST, passes if that test of THEOREMS fails with a counterexample; without, if all pass.
if cmp -s "$1" "$2"; then
  echo "The passage that this edit replaces does not occur exactly once in $1."
  exit 1
fi
unset XML_OUTPUT_FILE
[[ $# == 3 ]] && exec "$3"

output=$("$3" --gtest_filter="$4" 2>&1)
status=$?
echo "$output"
[[ $status == 1 && $output == *"Counterexample:"*" is violated."* ]]
