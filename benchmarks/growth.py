"""How time and memory grow with a job. On Linux: ``python -m benchmarks.growth``."""

import multiprocessing
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from cyresample import resample, resample_labels, resize

#: The function, the input's type and shape, and the result's size. The first axis is what grows.
JOBS: dict[str, tuple[Callable[..., Any], str, tuple[int, ...], tuple[int, ...]]] = {
    "RGB uint8, Lanczos": (partial(resample, kernel="lanczos"), "u1", (4000, 6000, 3), (999, 1499)),
    "The same by `resize`": (resize, "u1", (4000, 6000, 3), (999, 1499)),
    "A float32 volume": (resample, "f4", (128, 256, 256), (200, 200, 200)),
    "uint32 labels": (resample_labels, "u4", (128, 256, 256), (50, 100, 100)),
    "A float32 signal": (resample, "f4", (1_000_000,), (700_000,)),
}


def _megabytes(field: str) -> float:
    match = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    assert match
    return int(match[1]) / 1024


def _measure(name: str, times: int) -> tuple[float, float]:
    """A second call's processor milliseconds, and a first's memory beyond both arrays."""
    function, dtype, shape, size = JOBS[name]
    array = np.empty((shape[0] * times, *shape[1:]), dtype)
    array.reshape(-1, 64)[:] = np.arange(64)
    before, size = _megabytes("VmRSS"), (size[0] * times, *size[1:])
    result = function(array, size, threads=1)
    peak, start = _megabytes("VmHWM") - before - result.nbytes / 2**20, time.process_time()
    function(array, size, threads=1, out=result)
    return 1000 * (time.process_time() - start), peak


def _memory_over_a_million_calls() -> list[int]:
    rng, image, resident = np.random.default_rng(0), np.ones((64, 64, 3), np.uint8), []
    for _ in range(10):
        for rows, columns, *size in rng.integers(1, 65, (100_000, 4), np.uint8):
            resample(image[:rows, :columns], tuple(size))
        resident.append(round(_megabytes("VmRSS")))
    return resident


def main() -> None:
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as fresh:
        for name in JOBS:
            usual, tenfold = (fresh.apply(_measure, (name, times)) for times in (1, 10))
            print(name, *("{:.0f} ms, {:.0f} MB".format(*r) for r in (usual, tenfold)), sep=" | ")
    print("MB resident after each 100,000 calls:", *_memory_over_a_million_calls())


if __name__ == "__main__":
    main()
