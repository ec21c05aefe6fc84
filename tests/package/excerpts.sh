#!/usr/bin/env bash
# excerpts.sh PAGE SOURCE...: each C++ block in the Markdown file PAGE must occur, apart from its indentation, in one of
# the SOURCE files, which the build compiles.
set -euo pipefail
page=$1
sources=$(sed 's/^ *//' "${@:2}")
block_count=$(grep -c '^```cpp' "$page")
for ((block_number = 1; block_number <= block_count; ++block_number)); do
  block=$(awk -v n="$block_number" '/^```$/ { inside = 0 } inside { sub(/^ */, ""); print } /^```cpp/ { inside = ++count == n }' \
    "$page")
  [[ -n $block && $sources == *"$block"* ]] || { echo "block $block_number of $page is in no source file" >&2 && exit 1; }
done
