"""The largest jump in time between neighbouring ratios, widths or alignments"""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import cyresample

from ..draws.parts import samples
from ..jobs import Job
from ..options import Options
from ..peers import Peer
from ..results import Row
from ..timing import Call, clock, race

PEERS: list[Peer] = []

_BASES = [
    Job(dtype, (600, 800, *channels), (270, 360), kernel)
    for dtype, channels, kernel in [
        ("uint8", (3,), "linear"),
        ("uint8", (3,), "lanczos"),
        ("uint8", (3,), "nearest"),
        ("uint8", (4,), "area"),
        ("uint8", (), "cubic"),
        ("uint16", (), "cubic"),
        ("float32", (), "linear"),
        ("float32", (3,), "cubic"),
    ]
]
_CONFIRMED = 3  # A quick look finds so many suspects, which are then raced.

#: A label, a job, and how many items its input lies past the start of a cache line.
_Step = tuple[str, Job, int]


def _ratios(base: Job) -> Iterator[_Step]:
    """Steps of 5%, from 1/200 to 3. A whole multiple is left out: "area" then only copies."""
    for width in np.unique(np.geomspace(4, 3 * base.sides[1], 130).round().astype(int)).tolist():
        size = max(1, round(width * base.sides[0] / base.sides[1])), width
        if width % base.sides[1]:
            yield f"to {size[0]}x{size[1]}", replace(base, size=size), 0


def _widths(base: Job) -> Iterator[_Step]:
    """Steps of 8% or one pixel, at a constant ratio, with each power of two and its neighbours."""
    powers = [2**n + d for n in range(4, 13) for d in (-1, 0, 1)]
    for width in sorted({*np.geomspace(16, 4200, 72).round().astype(int).tolist(), *powers}):
        job = base.with_sides((base.sides[0], width))
        yield f"width {width}", replace(job, size=(base.size[0], round(width / base.steps[1]))), 0


def _alignments(base: Job) -> Iterator[_Step]:
    job = base.with_sides((base.sides[0], 768))  # Every row is then aligned alike.
    for offset in (0, 1, 0, 2, 0, 4, 0, 8, 0, 15):
        yield f"offset {offset}", job, offset


def mean_target(options: Options) -> None:
    return None


def rows(options: Options) -> Iterator[Row]:
    for listed, series in itertools.product(_BASES, (_ratios, _widths, _alignments)):
        base = listed.drawn(options.random)
        title = f"{base.dtype} x{base.channels} {base.kernel} {series.__name__.lstrip('_')}"
        if options.wants(title):
            row = _largest_jump(title, list(series(base)), options)
            yield replace(row, listed=bool(options.only) or row.verdict == "misses")


def _call(job: Job, offset: int) -> Call:
    values = samples(job)
    memory = np.empty(values.nbytes + 64 + offset * values.itemsize, np.uint8)
    start = -memory.ctypes.data % 64 + offset * values.itemsize
    array = memory[start : start + values.nbytes].view(job.dtype).reshape(job.shape)
    array[...] = values
    return functools.partial(cyresample.resample, array, job.size, kernel=job.kernel, threads=1)


def _largest_jump(title: str, steps: list[_Step], options: Options) -> Row:
    glances = [min(map(clock, [_call(job, offset)] * 8)) for _, job, offset in steps]
    pairs = sorted(range(1, len(steps)), key=lambda i: -abs(math.log(glances[i] / glances[i - 1])))
    found = []
    for i in pairs[:_CONFIRMED]:
        times = race(
            {label: _call(*rest) for label, *rest in steps[i - 1 : i + 1]}, options.brief()
        )
        quick, slow = sorted(times, key=times.__getitem__)
        found.append(Row(f"{title}: {slow}", times[slow], {quick: times[quick]}, target=1 / 1.5))
    return min(found, key=lambda row: row.ratio or 0)
