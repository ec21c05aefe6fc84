#!/usr/bin/env bash
# Usage: run.sh FUZZER [TARGET] [SECONDS]
# Runs TARGET, or every target in sequence, for SECONDS each (60 by default). Stops at the first failure.
set -euo pipefail
fuzzer=$(readlink -f "$1")
targets=${2:-all}
seconds_per_target=${3:-60}
[[ $targets != all ]] || targets=$("$fuzzer" --list)

for target in $targets; do
  # This directory holds the corpus, which persists between runs, and any input that fails.
  run_directory=$(dirname "$fuzzer")/runs/$target
  mkdir -p "$run_directory/corpus"
  echo "fuzzing $target in $run_directory" >&2
  (cd "$run_directory" && "$fuzzer" "--target=$target" -max_total_time="$seconds_per_target" -max_len=6000 \
    -timeout=30 -rss_limit_mb=3000 -verbosity=0 -print_final_stats=1 corpus)
done
