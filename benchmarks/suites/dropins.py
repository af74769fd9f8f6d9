"""Each drop-in against its own library"""

import functools
import os
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

import cyresample
from cyresample import compat

from ..expected import mismatch
from ..floor import floor_call
from ..jobs import Array, Job
from ..options import Options
from ..peers import Peer, without_pillow_simd
from ..results import OURS, Row
from ..timing import Call, race

without_pillow_simd()
_TORCH = Peer("PyTorch", "pytorch")
_OPENCV = Peer("OpenCV", "opencv")
_PILLOW = Peer("Pillow", "pillow")
PEERS = [_TORCH, _OPENCV, _PILLOW]


class _Pair(NamedTuple):
    ours: Call
    theirs: Call
    bound: float  #: How far our result may be from the expected one.
    floor: Call | None = None
    expected: Array | None = None  #: Where that is not their result.


def _torch(job: Job, options: Options, last: bool = False, backward: bool = False) -> _Pair:
    import torch

    torch.set_num_threads(options.threads)
    layout = torch.channels_last if last else torch.contiguous_format
    tensor = torch.from_numpy(job.noise()).clone(memory_format=layout).requires_grad_(backward)
    mode = {"linear": "bilinear", "cubic": "bicubic"}.get(job.kernel, job.kernel)
    mode = "trilinear" if len(job.size) == 3 else mode
    calls = [
        functools.partial(interpolate, tensor, job.size, mode=mode, antialias=job.antialias)
        for interpolate in (compat.torch.interpolate, torch.nn.functional.interpolate)
    ]
    if backward:
        gradient = torch.rand(job.out_shape, generator=torch.Generator().manual_seed(0))
        grad = functools.partial(torch.autograd.grad, retain_graph=True)
        calls = [lambda y=y: grad(y, tensor, gradient)[0] for y in [call() for call in calls]]
    return _Pair(*calls, 0 if job.dtype == "uint8" else 1e-4)


def _opencv(job: Job, options: Options) -> _Pair:
    import cv2

    cv2.setNumThreads(options.threads)
    flag = getattr(cv2, f"INTER_{job.kernel.upper()}{'4' if job.kernel == 'lanczos' else ''}")
    array = job.noise()
    calls = [
        functools.partial(resize, array, job.size[::-1], interpolation=flag)
        for resize in (compat.opencv.resize, cv2.resize)
    ]
    return _Pair(*calls, 1e-5 if job.dtype == "float32" else 1, floor_call(job, array))


def _pillow(job: Job, options: Options, reducing_gap: float | None = None) -> _Pair:
    from PIL import Image

    name = {"linear": "BILINEAR", "cubic": "BICUBIC"}.get(job.kernel, job.kernel.upper())
    image = Image.fromarray(job.noise()).copy()
    calls = [
        functools.partial(resize, image, job.size[::-1], Image.Resampling[name], None, reducing_gap)
        for resize in (compat.pillow.resize, Image.Image.resize)
    ]
    return _Pair(*calls, {"uint8": 0, "float32": 1e-5}.get(job.dtype, 1))


def _quantized(job: Job, options: Options, scale: Any) -> _Pair:
    codes = job.noise()
    resize = functools.partial(
        cyresample.resample, size=job.size, kernel=job.kernel, antialias=job.antialias,
        threads=options.threads,
    )  # fmt: skip
    parameters = {"quantization": (scale, 120), "out_quantization": (0.031, 131)}
    expected = resize((codes - 120.0) * scale) / 0.031 + 131
    calls = functools.partial(resize, codes, **parameters), functools.partial(resize, codes)
    return _Pair(*calls, 0.6, expected=expected)


class _Group(NamedTuple):
    title: str
    rival: str
    target: float
    pair: Callable[[Job, Options], _Pair]
    jobs: list[Job]


def _tensor(dtype: str, shape: tuple[int, ...], size: tuple[int, ...], kernel: str) -> Job:
    name, _, plain = kernel.partition(" ")
    return Job(dtype, shape, size, name, antialias=not plain, batch=2)


_DOUBLED = _tensor("float32", (8, 64, 56, 56), (112, 112), "linear plain")
_SHRUNK = _tensor("float32", (4, 3, 512, 512), (224, 224), "cubic")
_TENSORS = [
    _tensor("uint8", (1, 3, 375, 500), (224, 224), "linear"),
    _tensor("uint8", (1, 3, 1080, 1920), (360, 640), "cubic"),
    _tensor("uint8", (1, 3, 540, 960), (1080, 1920), "linear plain"),
    _tensor("uint8", (1, 3, 64, 64), (32, 32), "cubic"),
    _DOUBLED,
    _SHRUNK,
    _tensor("float32", (4, 3, 512, 512), (224, 224), "linear plain"),
    _tensor("float32", (8, 64, 56, 56), (112, 112), "nearest plain"),
]
_QUANTIZED = [
    Job("uint8", (1080, 1920, 3), (640, 640), "linear", antialias=False),
    Job("uint8", (375, 500, 3), (224, 224), "cubic"),
    Job("uint8", (56, 56, 64), (112, 112), "linear", antialias=False),
]


def _per_channel(job: Job, options: Options) -> _Pair:
    return _quantized(job, options, np.linspace(0.02, 0.03, job.channels))


_GROUPS = [
    _Group("NCHW", _TORCH.name, 2, _torch, _TENSORS),
    _Group("NHWC", _TORCH.name, 2, functools.partial(_torch, last=True), _TENSORS),
    _Group(
        "backward", _TORCH.name, 4, functools.partial(_torch, backward=True), [_DOUBLED, _SHRUNK]
    ),
    _Group(
        "cv2", _OPENCV.name, 2, _opencv,
        [
            Job("uint8", (1080, 1920, 3), (640, 640), "linear", antialias=False),
            Job("uint8", (375, 500, 3), (224, 224), "linear", antialias=False),
            Job("uint8", (720, 1280, 3), (1080, 1920), "linear", antialias=False),
            Job("uint8", (540, 960, 3), (1080, 1920), "cubic", antialias=False),
            Job("uint8", (1080, 1920, 3), (720, 1280), "lanczos", antialias=False),
            Job("uint8", (1080, 1920, 3), (540, 960), "area"),
            Job("uint8", (1080, 1920, 3), (400, 711), "area"),
            Job("uint8", (1080, 1920, 3), (720, 1280), "nearest"),
            Job("uint16", (2048, 2048), (700, 700), "cubic", antialias=False),
            Job("float32", (512, 512), (1024, 1024), "linear", antialias=False),
        ],
    ),
    _Group(
        "PIL", _PILLOW.name, 5, _pillow,
        [
            Job("uint8", (375, 500, 3), (224, 224), "linear"),
            Job("uint8", (375, 500, 3), (224, 224), "cubic"),
            Job("uint8", (1080, 1920, 3), (224, 224), "linear"),
            Job("uint8", (2160, 3840, 3), (1080, 1920), "lanczos"),
            Job("uint8", (540, 960, 3), (1080, 1920), "cubic"),
            Job("uint8", (1080, 1920, 3), (360, 640), "box"),
            Job("uint8", (1080, 1920, 3), (720, 1280), "nearest"),
            Job("uint8", (1080, 1920, 4), (720, 1280), "lanczos"),
            Job("uint8", (1080, 1920), (720, 1280), "cubic"),
            Job("uint8", (64, 64, 3), (32, 32), "cubic"),
            Job("uint16", (2048, 2048), (700, 700), "cubic"),
            Job("float32", (1024, 1024), (400, 400), "cubic"),
        ],
    ),
    _Group(
        "PIL gap 2", _PILLOW.name, 5, functools.partial(_pillow, reducing_gap=2.0),
        [Job("uint8", (1080, 1920, 3), (180, 320), "cubic")],
    ),
    _Group(
        "quantised", "plain uint8", 1 / 1.3,
        functools.partial(_quantized, scale=0.024), _QUANTIZED,
    ),
    _Group("per channel", "plain uint8", 1 / 1.3, _per_channel, _QUANTIZED),
]  # fmt: skip


def mean_target(options: Options) -> None:
    return None


def rows(options: Options) -> Iterator[Row]:
    os.environ["CYRESAMPLE_NUM_THREADS"] = str(options.threads)  # A drop-in has no such argument.
    missing = [peer.name for peer in PEERS if peer.missing]
    for group in _GROUPS:
        for listed in group.jobs:
            job = listed.drawn(options.random)
            name = f"{group.title}: {job}"
            if group.rival not in missing and options.wants(f"{group.title}: {listed}", name):
                yield _row(name, group, group.pair(job, options), options)


def _row(name: str, group: _Group, pair: _Pair, options: Options) -> Row:
    expected: Array = np.asarray(pair.theirs() if pair.expected is None else pair.expected)
    result = np.asarray(pair.ours())
    if fault := mismatch(result, expected, result.dtype, pair.bound):
        return Row(name, None, faults=[f"{OURS} {fault}"])
    calls = {OURS: pair.ours, group.rival: pair.theirs, "floor": pair.floor}
    times = race({key: call for key, call in calls.items() if call}, options)
    floor = times.pop("floor", 0) / options.threads
    return Row(name, times.pop(OURS), times, group.target, floor or None)
