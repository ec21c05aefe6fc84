"""Times functions in interleaved samples, and prints the rows of the Python suite."""

import ctypes
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import orrery

# A function that does the work the given number of times.
Repeated = Callable[[int], object]

MIN_SAMPLE_COUNT = 5
SECONDS_PER_SAMPLE = 0.003
SECONDS_PER_PAIR = 0.4

NATIVE = ctypes.CDLL(str(Path(orrery.__file__).parents[2] / "bench/libpython_baseline.so"))


def repeat_call(function: Callable[[], object]) -> Repeated:
    def run(repeat_count: int) -> None:
        for _ in range(repeat_count):
            function()

    return run


def bind_native(name: str, rows: NDArray[np.float64]) -> Repeated:
    """Return the function `name` of native.cpp, applied to the C-contiguous `rows`."""
    function = getattr(NATIVE, name)
    function.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t]
    return lambda repeat_count: function(rows.ctypes.data, len(rows), repeat_count)


def time_interleaved(function: Repeated, peer: Repeated) -> tuple[float, float]:
    """Return the median time of one repetition of `function` in nanoseconds, and the ratio of `peer` to it.

    The ratio is the median over adjacent samples, which cancels a drift of the machine's speed.
    """

    def time_once(timed: Repeated, repeat_count: int) -> float:
        start = time.perf_counter()
        timed(repeat_count)
        return (time.perf_counter() - start) / repeat_count

    repeat_count, peer_repeat_count = (
        max(1, int(SECONDS_PER_SAMPLE / min(time_once(timed, 1) for _ in range(2))))
        for timed in (function, peer)
    )
    times: list[float] = []
    ratios: list[float] = []
    deadline = time.perf_counter() + SECONDS_PER_PAIR
    while len(times) < MIN_SAMPLE_COUNT or time.perf_counter() < deadline:
        times.append(time_once(function, repeat_count))
        ratios.append(time_once(peer, peer_repeat_count) / times[-1])
    return 1e9 * statistics.median(times), statistics.median(ratios)


class Report:
    def __init__(self, use_json: bool) -> None:
        self.use_json = use_json
        self.failed_check_count = 0

    def time_and_add_rows(
        self, name: str, input_name: str, count: int, call: Callable[[], Any], peers: dict[str, Repeated]
    ) -> None:
        """Time `call`, which does `count` operations, and print one row for each of `peers`."""
        for peer, peer_function in peers.items():
            total_ns, ratio = time_interleaved(repeat_call(call), peer_function)
            orrery_ns = total_ns / count
            peer_ns = ratio * orrery_ns
            if self.use_json:
                row = {"name": f"python/{name}", "input": input_name, "peer": peer}
                print(
                    json.dumps(row | {"ours_ns": orrery_ns, "peer_ns": peer_ns, "ratio": ratio}), flush=True
                )
            else:
                times = f"{orrery_ns:10.1f} ns  {peer:20} {peer_ns:12.1f} ns {ratio:9.2f}x"
                print(f"python/{name:22} {input_name:42} {times}", flush=True)

    def check_result(self, is_correct: object, failure_message: str) -> None:
        if not is_correct:
            print(f"FAILED: {failure_message}", file=sys.stderr)
            self.failed_check_count += 1
