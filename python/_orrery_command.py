"""The entry point of the `orrery` command.

It is outside the package, whose import, with NumPy's, takes longer than a small job does.
"""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def run_command() -> NoReturn:
    """Replace this process with the package's `orrery` program, passing `sys.argv`."""
    # The interpreter ignores these signals, and the program would inherit that disposition.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "orrery/bin/orrery", ["orrery", *sys.argv[1:]])
