#!/bin/bash
# Usage: expect_counterexample.sh BINARY TEST. Passes if that test fails with a counterexample.
output=$(env -u XML_OUTPUT_FILE "$1" --gtest_filter="$2" 2>&1)
status=$?
echo "$output"
[[ $status == 1 && $output == *"Counterexample:"*" is violated."* ]]
