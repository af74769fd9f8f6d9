"""Of random calls, those furthest behind a peer and furthest from their floor"""

import math
import os
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..draws import draws
from ..draws.dropins import ONNX_RUNTIME, OPENCV, PILLOW
from ..draws.own import TINYBRAIN, TORCH
from ..draws.parts import Draw
from ..draws.skimage import SKIMAGE
from ..expected import mismatch
from ..floor import traffic_call
from ..jobs import Array
from ..options import Options
from ..peers import without_pillow_simd
from ..results import OURS, Row
from ..timing import race

without_pillow_simd()
PEERS = [SKIMAGE, OPENCV, PILLOW, TORCH, ONNX_RUNTIME, TINYBRAIN]

_SHOWN = 8
_CALL = 5e-6  # Seconds. It is added to a floor, or the smallest calls would fill that list.


def mean_target(options: Options) -> None:
    return None


def rows(options: Options) -> Iterator[Row]:
    """The first `_SHOWN` of each list, every wrong result, and every loss of more than `_CALL`."""
    os.environ["CYRESAMPLE_NUM_THREADS"] = "1"
    timed = [
        _row(draw, options)
        for draw in draws(options.random or 0, options.draws)
        if options.wants(draw.name) and not (draw.peer and draw.peer.missing)
    ]
    yield from (row for row in timed if row.ours is None)
    raced = sorted((row for row in timed if row.ratio), key=lambda row: row.ratio or 0)
    for place, row in enumerate(raced):
        lost = (row.ours or 0) - min(row.peers.values())
        yield replace(row, listed=place < _SHOWN or lost > _CALL)
    timed.sort(key=lambda row: (row.ours or 0) / ((row.floor or 0) + _CALL), reverse=True)
    yield from (replace(row, peers={}, target=None) for row in timed[:_SHOWN] if row.ours)


def _row(draw: Draw, options: Options) -> Row:
    ours, theirs, expected = draw.make()
    result = np.asarray(ours())
    try:
        wanted = np.asarray((expected or theirs or ours)())
    except RuntimeError:  # PyTorch fails an assertion of its own on a few shapes of uint8.
        wanted, theirs = result, None
    if fault := _fault(result, wanted):
        return Row(draw.name, None, faults=[f"{OURS} {fault}"])
    job = draw.job
    sizes = [math.prod(shape) for shape in (job.shape, job.out_shape)]
    read = sizes[result.size != sizes[1] and result.size == sizes[0]]
    floor = traffic_call(read * np.dtype(job.dtype).itemsize, result.nbytes)
    del result, wanted
    calls = {OURS: ours, "floor": floor}
    if draw.peer and theirs:
        calls[draw.peer.name] = theirs
    times = race(calls, replace(options, rounds=1, seconds=0))
    if draw.peer and times.get(draw.peer.name, math.inf) < times[OURS]:  # Make sure of a loss.
        times = race(calls, options.brief())
    ours_time, floor_time = times.pop(OURS), times.pop("floor")
    return Row(draw.name, ours_time, times, 1 if times else None, floor_time)


def _fault(result: Array, expected: Array) -> str | None:
    """The tests hold results to their promises. This makes sure that both sides do the same job."""
    dtype = expected.dtype.newbyteorder("=")
    if dtype.kind == "c":
        result, expected, dtype = abs(result), abs(expected), abs(expected).dtype
    bound = 1 if dtype.kind in "iu" else 0.01 * max(float(abs(expected).max()), 1e-6)
    return mismatch(result, expected, dtype, bound)
