"""Halving labels by a majority vote"""

import functools
import itertools
from collections.abc import Iterator

import numpy as np

from cyresample import resample, resample_labels

from ..floor import floor_call
from ..jobs import Array, Job
from ..options import Options
from ..peers import Peer
from ..results import OURS, Row
from ..timing import Call, race

_TINYBRAIN = Peer("tinybrain", "tinybrain")
PEERS = [_TINYBRAIN]

_SHAPE = (256, 256, 128)
_TYPES = ("uint8", "uint16", "uint32", "uint64")


def _patches(job: Job) -> Array:
    """Objects about 30 voxels across, with slanting, wavy borders."""
    rng = np.random.default_rng(0)
    ids = np.zeros(job.shape, np.uint8)
    for _ in range(3):
        field = resample(rng.random((4, 4, 3), np.float32), job.shape, kernel="cubic")
        ids = ids * 7 + (field * 6 + 3).astype(np.uint8)
    return ids


def _noise(job: Job) -> Array:
    return np.random.default_rng(0).integers(0, 4, job.shape, np.uint8)


def mean_target(options: Options) -> float:
    return 2


def rows(options: Options) -> Iterator[Row]:
    for steps, make, dtype in itertools.product([(2, 2, 2), (2, 2, 1)], [_patches, _noise], _TYPES):
        size = tuple(side // step for side, step in zip(_SHAPE, steps, strict=True))
        job = Job(dtype, _SHAPE, size, "area").drawn(options.random)
        title = f"{str(job).removesuffix(' area')} {make.__name__.lstrip('_')}"
        if names := {o: name for o in "FC" if options.wants(name := f"{title}, {o} order")}:
            yield from _compare(job, make(job).astype(dtype), names, options)


def _compare(job: Job, labels: Array, names: dict[str, str], options: Options) -> Iterator[Row]:
    """tinybrain always gets Fortran order, its best. It breaks ties in its own way."""
    calls: dict[str, Call] = {"floor": floor_call(job, labels)}
    steps = tuple(map(int, job.steps))
    for order in names:
        array = np.asarray(labels, order=order)
        calls[order] = functools.partial(resample_labels, array, job.size, threads=options.threads)
    if not _TINYBRAIN.missing:
        from tinybrain import downsample_segmentation

        fortran = np.asfortranarray(labels)
        calls[_TINYBRAIN.name] = lambda: downsample_segmentation(fortran, steps)[0]

    # The reference is slow, so only the first slab is checked.
    slab = labels[: 4 * steps[0]]
    expected = resample_labels(slab, (4, *job.size[1:]), backend="reference")
    times = race(calls, options)
    peers = {peer.name: times[peer.name] for peer in PEERS if not peer.missing}
    for order, name in names.items():
        if np.array_equal(calls[order]()[:4], expected):
            yield Row(name, times[order], peers, target=2, floor=times["floor"])
        else:
            yield Row(name, None, peers, faults=[f"{OURS} differs from its reference"])
