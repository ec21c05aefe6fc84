#!/usr/bin/env bash
# Runs clang-tidy on each given source file, or on every one. The lint preset must be configured.
#
#   cmake/lint.sh [FILE...]
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
cd "$root"
# Without this flag, Clang would use the standard library of whichever GCC is under /usr.
clang_flag=--gcc-install-dir=$(dirname "$(g++ -print-libgcc-file-name)")
temporary_directory=$(mktemp -d build/lint/units.XXXXXX)
trap 'rm -rf "$temporary_directory"' EXIT
export clang_flag temporary_directory

# A peer's adapter and a Python binding have a compile command only where their dependencies are installed.
list_sources() {
  git ls-files --cached --others --exclude-standard '*.cpp' ':!bench/peers' ':!python'
  git ls-files --cached --others --exclude-standard {bench/peers,python}/'*.cpp' |
    grep -xFf <(list_object_directories | cut -f 1)
}

# Prints "SOURCE<tab>OBJECT DIRECTORY" for each compile command.
list_object_directories() {
  awk -F '"' -v prefix="$(pwd -P)/" '
    $2 == "file" { source = substr($4, length(prefix) + 1) }
    $2 == "output" { sub("/[^/]*$", "", $4); print source "\t" $4 }' build/lint/compile_commands.json
}

# Reads source paths, and prints one line of tab-separated paths per translation unit, the largest unit first. The units
# are those of the unity build: the sources of one target in one directory, except Highway kernels and peers' adapters.
group_sources() {
  local source key
  local -A object_directories units sizes
  while IFS=$'\t' read -r source key; do object_directories[$source]=$key; done < <(list_object_directories)
  while read -r source; do
    key=${object_directories[$source]-$source}
    if [[ $source == bench/peers/* ]] || grep -q foreach_target.h "$source"; then key=$source; fi
    units[$key]+=$'\t'$source
    sizes[$key]=$((${sizes[$key]-0} + $(wc -c <"$source")))
  done
  for key in "${!units[@]}"; do echo "${sizes[$key]}${units[$key]}"; done | sort -rn | cut -f 2-
}

# precompile_headers NAME HEADER...: precompiles the common library headers and each HEADER, unless NAME.pch exists.
precompile_headers() {
  local stem=$temporary_directory/$1 common_headers
  mapfile -t common_headers <cmake/precompiled_headers.txt
  {
    flock 9
    [[ ! -f $stem.pch ]] || return 0
    printf '#include <%s>\n' "${common_headers[@]}" "${@:2}" >"$stem.hpp"
    clang++-22 "$clang_flag" -std=c++23 -fPIC -pthread -fno-math-errno -DGTEST_HAS_PTHREAD=1 -D__clang_analyzer__ \
      -fpch-instantiate-templates -x c++-header "$stem.hpp" -o "$stem.pch"
  } 9>"$stem.lock"
}

# restore_locations UNIT PATH: copies diagnostics from standard input, and converts each line number in PATH, whose
# contents were those of the file UNIT, to a source path and a line number in that source.
restore_locations() {
  awk -F : -v OFS=: -v path="$2" '
    FILENAME != "-" {
      if (/^#line 1 /) { split($0, fields, "\""); source = fields[2]; offset = FNR }
      sources[FNR] = source; lines[FNR] = FNR - offset
      next
    }
    $1 == path && $2 in sources { $1 = sources[$2]; $2 = lines[$2] }
    { sub(/^ *[0-9]* \| /, "  | "); print }' "$1" -
}

# lint_unit SOURCE...: lints the sources as one translation unit, which instantiates the library templates once. They
# are concatenated, because the analyzer and several checks ignore included files. A file system overlay substitutes
# the result for the first source, so that its compile command, .clang-tidy and relative includes apply.
lint_unit() {
  local header=(libraries) flags=("$clang_flag" -UNDEBUG -O0 -fPIC -pthread) # These match the precompiled header.
  case $1 in
    tests/*_test.cpp) header=(tests gmock/gmock.h nlohmann/json.hpp) ;;
    app/*) header=(app CLI/CLI.hpp nlohmann/json.hpp) ;;
  esac
  # A peer's adapter has its own code generation flags.
  if [[ $1 != bench/peers/* ]]; then
    precompile_headers "${header[@]}"
    flags+=(-include-pch "$PWD/$temporary_directory/${header[0]}.pch")
  fi

  # Highway parses a kernel once per instruction set. The scalar one suffices, unless an #if selects code for another.
  case $(grep -hsE '#(el)?if HWY_TARGET ' "$(dirname "$1")"/*pp || true) in
    '') flags+=(-DHWY_COMPILE_ONLY_STATIC) ;;
    *AVX3*) flags+=(-UHWY_DISABLED_TARGETS '-DHWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4)') ;;
    *) flags+=(-UHWY_DISABLED_TARGETS '-DHWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3)') ;;
  esac

  local path unit=$PWD/$temporary_directory/$$.cpp source
  path=$(realpath "$1")
  # A macro definition resets the list of headers in readability-duplicate-include.
  for source; do
    printf '#define ORRERY_FILE_BOUNDARY\n#line 1 "%s"\n' "$source"
    cat "$source"
  done >"$unit"
  printf '{"version": 0, "use-external-names": false,
    "roots": [{"type": "file", "name": "%s", "external-contents": "%s"}]}' "$path" "$unit" >"$unit.json"
  clang-tidy-22 --quiet --experimental-custom-checks -p build/lint --vfsoverlay="$unit.json" \
    "${flags[@]/#/--extra-arg=}" "$path" | restore_locations "$unit" "$path"
}
export -f precompile_headers restore_locations lint_unit

# shellcheck disable=SC2016 # The inner shell expands $1.
if (($#)); then realpath -e --relative-to=. "$@"; else list_sources; fi | group_sources |
  xargs -d '\n' -n 1 -P "$(nproc)" bash -euo pipefail -c 'IFS=$(printf "\t") read -ra sources <<<"$1"
    lint_unit "${sources[@]}"' lint_unit
