#!/usr/bin/env bash
# run.sh PATTERN COMMAND...: passes if COMMAND exits with status 0 and its output matches the regular expression.
set -euo pipefail
pattern=$1
output=$("${@:2}")
echo "$output"
[[ $output =~ $pattern ]] || { echo "the output does not match: $pattern" >&2 && exit 1; }
