"""Runs auditwheel with GLib removed from its list of system libraries, so that `repair` bundles it.

Usage: run_auditwheel.py ARGUMENT...

Debian's HarfBuzz links GLib. manylinux assumes that library, but neither a minimal system nor Mesa has it.
"""

import json
import sys
import tempfile
from pathlib import Path

from auditwheel import policy
from auditwheel.libc import Libc
from auditwheel.main import main

if __name__ == "__main__":
    # auditwheel has an option to exclude a library, but none to include one.
    policy_files = policy._POLICY_JSON_MAP
    policies = json.loads(policy_files[Libc.GLIBC].read_text())
    for entry in policies:
        entry["lib_whitelist"] = [name for name in entry["lib_whitelist"] if name != "libglib-2.0.so.0"]
    with tempfile.TemporaryDirectory() as directory:
        policy_files[Libc.GLIBC] = Path(directory, "policy.json")
        policy_files[Libc.GLIBC].write_text(json.dumps(policies))
        sys.exit(main())
