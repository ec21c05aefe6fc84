#!/usr/bin/env bash
# run_in_window.sh CONDITION COMMAND...: runs COMMAND on a virtual display. Passes if over 200 pixels come to satisfy
# CONDITION, an awk expression in r, g and b, and COMMAND then exits with status 0 on Escape.
set -euo pipefail
condition=$1
directory=$(mktemp -d)
# A minimal system has only the shell's own kill.
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$directory"' EXIT

mkfifo "$directory/display"
Xvfb -displayfd 3 -screen 0 640x480x24 -fbdir "$directory" -nolisten tcp -noreset 3>"$directory/display" 2>/dev/null &
read -r display_number <"$directory/display"
export DISPLAY=:$display_number

# GLFW, GLX and Xlib hold allocations until exit, in libraries that are unloaded before the leak check.
ASAN_OPTIONS=detect_leaks=0 "${@:2}" &
example_pid=$!

# The framebuffer file ends with the pixels, as blue, green, red and padding bytes.
count_matching_pixels() {
  tail -c $((640 * 480 * 4)) "$directory/Xvfb_screen0" | od -An -v -tu1 -w4 |
    awk "{ b = \$1; g = \$2; r = \$3 } $condition { ++count } END { print count + 0 }"
}

until (($(count_matching_pixels) > 200)); do
  kill -0 "$example_pid" || { echo "the example exited before it drew its scene" >&2 && exit 1; }
  ((SECONDS < 120)) || { echo "no pixels satisfy $condition after 120 s" >&2 && exit 1; }
  sleep 0.2
done
xdotool search --onlyvisible --name Orrery windowfocus --sync keydown Escape
wait "$example_pid"
