"""Alpha, linear light and gaps, beside the plain resize and the peers that weigh alpha"""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

import cyresample

from ..expected import mismatch
from ..jobs import Array, Job
from ..options import Options
from ..peers import Peer
from ..results import OURS, Row
from ..timing import Call, race

PEERS = [Peer("Pillow-SIMD", "pillow_simd"), Peer("fast_image_resize", "fast_image_resize")]

_PLAIN = "plain"
_PICTURES = [
    Job("uint8", (1080, 1920, 4), (720, 1280), "lanczos"),
    Job("uint8", (1080, 1920, 4), (270, 480), "linear"),
    Job("uint8", (256, 256, 4), (600, 600), "cubic"),
]
_FIELDS = [Job("float32", (1024, 1024), (400, 400), kernel) for kernel in ("linear", "cubic")]

#: Each option, the most times that it may take as long as the plain resize, and its jobs.
_OPTIONS: list[tuple[dict[str, Any], float, list[Job]]] = [
    ({"alpha": True}, 2, _PICTURES),
    ({"linear_light": True}, 3, _PICTURES),
    ({"nan": "omit"}, 2.5, _FIELDS),
]


def mean_target(options: Options) -> None:
    return None


def rows(options: Options) -> Iterator[Row]:
    for option, cost, jobs in _OPTIONS:
        (label,) = option
        for listed in jobs:
            job = listed.drawn(options.random)
            if options.wants(f"{label}: {listed}", name := f"{label}: {job}"):
                yield from _rows(name, job, option, cost, options)


def _rows(
    name: str, job: Job, option: dict[str, Any], cost: float, options: Options
) -> Iterator[Row]:
    array = job.noise()
    plain = functools.partial(
        cyresample.resample, size=job.size, kernel=job.kernel, threads=options.threads
    )
    given = _with_gaps(array) if "nan" in option else array
    ours = functools.partial(plain, given, **option)
    expected = ours(dtype=np.float64, backend="reference")
    if job.dtype == "uint8":
        expected = expected.clip(0, 255)
    if fault := mismatch(ours(), expected, array.dtype, 0.6 if job.dtype == "uint8" else 1e-5):
        yield Row(name, None, faults=[f"{OURS} {fault}"])
        return

    calls: dict[str, Call] = {OURS: ours, _PLAIN: functools.partial(plain, array)}
    faults = []
    for peer in PEERS if "alpha" in option else []:
        for entry in peer.entries(job, array, options, alpha=True):
            # They round and clamp the weighted colours to 8 bits, before each pass.
            if fault := mismatch(entry.unpack(entry.call()), expected, array.dtype, 32):
                faults.append(f"{peer.name} {fault}")
            else:
                calls[peer.name] = entry.call
    times = race(calls, options)
    seconds = times.pop(OURS)
    yield Row(name, seconds, {_PLAIN: times.pop(_PLAIN)}, 1 / cost)
    if times or faults:
        yield Row(name, seconds, times, 2, faults=faults)


def _with_gaps(array: Array) -> Array:
    """One sample in twenty is missing."""
    return np.where(np.random.default_rng(0).random(array.shape) < 0.05, np.float32("nan"), array)
