#!/bin/bash
# Each file holds on every collector, and gives the same result however an editor saved it.
set -euo pipefail

tenure=$PWD/$1
shift
for collector in g1 parallel serial z ref; do "$tenure" replay --collector=$collector "$@"; done

declare -A edits=(
  [plain]=''
  [crlf]='s/\n/\r\n/g'
  [bom]='s/^/\xef\xbb\xbf/'
  [tabs]='s/ /\t/g'
  [no-final-newline]='s/\n$//'
)
for form in "${!edits[@]}"; do
  mkdir "$TEST_TMPDIR/$form"
  for file; do
    LC_ALL=C sed -z "${edits[$form]}" "$file" >"$TEST_TMPDIR/$form/${file##*/}"
    [[ $form == plain ]] || ! cmp -s "$file" "$TEST_TMPDIR/$form/${file##*/}" || exit 1
  done
  (cd "$TEST_TMPDIR/$form" && "$tenure" replay --build=production --slots=tagged --events ./*.gc) \
    >"$TEST_TMPDIR/$form.txt"
done
for form in "${!edits[@]}"; do
  diff "$TEST_TMPDIR/plain.txt" "$TEST_TMPDIR/$form.txt"
done
