"""Against scikit-image, on its own calls"""

import functools
from collections.abc import Iterator

import numpy as np
from skimage import data, transform

import cyresample

from ..expected import mismatch
from ..jobs import Array, Job
from ..options import Options
from ..peers import Peer
from ..results import OURS, Row
from ..timing import race

_PEER = Peer("scikit-image", "scikit_image")
PEERS = [_PEER]

_ORDERS = {"default": {}, "order 0": {"order": 0}, "order 3": {"order": 3}}
_HEADLINE = Job("uint8", (1080, 1920, 3), (224, 224), "default")

JOBS = [
    Job(dtype, shape, size, order)
    for dtype, shape, size in [
        ("uint8", (1080, 1920, 3), (224, 224)),
        ("uint8", (540, 960, 3), (1080, 1920)),
        ("float32", (1024, 1024), (400, 400)),
        ("float32", (512, 512), (1024, 1024)),
        ("float64", (1200, 1600), (450, 600)),
        ("float64", (480, 640), (900, 1200)),
        ("uint16", (64, 256, 256), (40, 100, 100)),
        ("uint16", (32, 96, 96), (56, 144, 144)),
        ("int32", (1024, 2048), (400, 800)),
        ("int32", (256, 512), (700, 1400)),
    ]
    for order in _ORDERS
]


def mean_target(options: Options) -> float:
    return 60


def rows(options: Options) -> Iterator[Row]:
    for listed in JOBS:
        job = listed.drawn(options.random)
        if not options.wants(str(listed), str(job)):
            continue
        arguments, order = (_input(job), job.size), _ORDERS[job.kernel]
        theirs = functools.partial(transform.resize, *arguments, **order)
        ours = functools.partial(cyresample.resize, *arguments, **order, threads=options.threads)
        if fault := _fault(ours(), theirs()):
            yield Row(str(job), None, faults=[f"{OURS} {fault}"])
        else:
            times = race({OURS: ours, _PEER.name: theirs}, options)
            yield Row(str(job), times.pop(OURS), times, 100 if listed == _HEADLINE else 20)


def _input(job: Job) -> Array:
    if job.dtype == "uint8":  # A photograph, mirrored until it fills the frame.
        height, width = job.sides
        tiled = np.pad(data.astronaut(), [(0, height), (0, width), (0, 0)], "symmetric")
        return tiled[:height, :width].copy()
    if job.dtype == "int32":  # Labels, in patches.
        y, x = np.indices(job.shape, np.int32, sparse=True)
        return y // 37 * 100 + x // 53
    return job.noise()


def _fault(result: Array, expected: Array) -> str | None:
    bound = {"float64": 1e-9, "float32": 2e-6}.get(expected.dtype.name, 0)
    return mismatch(result, expected, expected.dtype, bound * np.ptp(expected))
