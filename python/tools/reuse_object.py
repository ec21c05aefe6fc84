"""A compiler launcher that copies the object file from another build of the same sources.

Usage: reuse_object.py BUILD_DIRECTORY COMPILER ARGUMENT...

It lets pip package a release build without compiling it again. That build must be up to date.
"""

import json
import shlex
import shutil
import sys
from pathlib import Path


def get_code_generation_flags(command: list[str]) -> list[str]:
    """Return the arguments of a compile command that affect the object file, except paths."""
    return [argument for argument in command if argument.startswith(("-D", "-O", "-f", "-g", "-m", "-std"))]


def copy_object(build_directory: Path, command: list[str]) -> None:
    """Write the output of `command`, or exit if `build_directory` was compiled with different flags."""
    output = command[command.index("-o") + 1]
    entries = json.loads((build_directory / "compile_commands.json").read_text())
    entry = next((entry for entry in entries if entry["output"].endswith(f"/{output}")), None)
    if entry is None:
        sys.exit(f"{build_directory} has no compile command for {output}")
    actual_flags = get_code_generation_flags(shlex.split(entry["command"]))
    expected_flags = get_code_generation_flags(command)
    if actual_flags != expected_flags:
        sys.exit(f"{entry['output']} was compiled with {actual_flags}, but pip's build has {expected_flags}")
    shutil.copyfile(entry["output"], output)


if __name__ == "__main__":
    copy_object(Path(sys.argv[1]), sys.argv[2:])
