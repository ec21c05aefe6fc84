"""Runs the `orrery` command for `python -m orrery`."""

from _orrery_command import run_command

if __name__ == "__main__":
    run_command()
