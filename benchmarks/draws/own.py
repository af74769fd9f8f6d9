"""The functions that have a signature of their own."""

import functools
import math
import random
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

import cyresample

from ..jobs import Array, Job
from ..peers import Peer
from .parts import LAYOUTS, Calls, Draw, channels, draw_job, layout, samples, titled

TORCH, TINYBRAIN = Peer("PyTorch", "pytorch"), Peer("tinybrain", "tinybrain")

_TYPES = ["uint8"] * 6 + ["float32"] * 3 + ["uint16", "float64", "float16", "complex64"]
_TYPES += ["int8", "int16", "int32", "uint32", "int64"]
_KERNELS = ["linear", "linear", "cubic", "lanczos", "area", "nearest", "box", "hamming", "mitchell"]
_BORDERS = ["renormalize"] * 5 + ["edge", "constant", "reflect", "symmetric", "wrap"]
_MOST_CHECKED = 2e5  # samples; the reference backend is slow


def _checked(job: Job, call: Callable[..., Any]) -> Calls:
    small = max(math.prod(job.shape), math.prod(job.out_shape)) <= _MOST_CHECKED
    return Calls(call, expected=functools.partial(call, backend="reference" if small else "scalar"))


def _any_job(rng: random.Random, dtype: str) -> Job:
    before = rng.choice([(), (), (), (3,), (rng.randint(2, 8), rng.randint(2, 40))])
    rank = rng.choice([1, 2, 2, 2, 2, 3, 3, 4])
    after = channels(rng) if rng.random() < (0.2 if before else 0.8) else ()
    kernel, most = rng.choice(_KERNELS), 1e6 if rank == 1 else 1e8
    return draw_job(rng, dtype, kernel, rank, before, after, most, rng.random() < 0.8)


def _options(job: Job) -> dict[str, Any]:
    return {"axes": job.axes, "kernel": job.kernel, "antialias": job.antialias}


def _resample(rng: random.Random) -> Draw:
    job, arrangement = _any_job(rng, rng.choice(_TYPES)), layout(rng)
    more: dict[str, Any] = {"border": rng.choice(_BORDERS)}
    if rng.random() < 0.15 and job.dtype != "complex64":
        more["dtype"] = rng.choice(["uint8", "float32"])

    def make() -> Calls:
        arguments = samples(job, arrangement), job.size
        call = functools.partial(cyresample.resample, *arguments, **_options(job), **more)
        return _checked(job, call)

    return Draw(titled("resample", job, f"axes {job.axes}", arrangement, **more), job, make)


def _adjoint(rng: random.Random) -> Draw:
    job = _any_job(rng, rng.choice(["float32", "float64"]))

    def make() -> Calls:
        gradient = samples(job.with_sides(job.size))

        @functools.cache
        def plan(backend: str | None) -> cyresample.Plan:
            return cyresample.Plan(job.shape, job.dtype, job.size, **_options(job), backend=backend)

        return _checked(job, lambda backend=None: plan(backend).adjoint(gradient))

    return Draw(titled("Plan.adjoint", job, f"axes {job.axes}"), job, make)


def _window_mean(rng: random.Random) -> Draw:
    before = rng.randint(1, 4), rng.choice([1, 3, 16, 64])
    job = draw_job(rng, rng.choice(["float32", "float64"]), "", before=before, most=1e6)
    window = min(rng.choice([2, 3, 5, 7, rng.randint(2, 40)]), *job.sides)
    stride = rng.choice([1, 2, window, window] if window < 8 else [window // 2, window])
    job = replace(job, size=tuple((side - window) // stride + 1 for side in job.sides))

    def make() -> Calls:
        import torch

        array = samples(job)
        return Calls(
            functools.partial(cyresample.window_mean, array, window, stride=stride, axes=(2, 3)),
            functools.partial(
                torch.nn.functional.avg_pool2d, torch.from_numpy(array), window, stride
            ),
        )

    return Draw(titled("window_mean", job, window=window, stride=stride), job, make, TORCH)


def _patches(job: Job, arrangement: str) -> Array:
    ids = np.zeros(job.shape, job.dtype)
    for axis, index in enumerate(np.indices(job.shape, sparse=True)):
        ids += (index // (23 + 6 * axis) * (1 + 4 * axis) % 40).astype(job.dtype)
    return LAYOUTS[arrangement](ids)


def _labels(rng: random.Random) -> Draw:
    dtype, rank = rng.choice(["uint8", "uint16", "uint32", "uint64"]), rng.choice([2, 3])
    job, arrangement = draw_job(rng, dtype, "", rank, most=3e7), layout(rng)
    halves = rank == 3 and rng.random() < 0.5
    if halves:  # tinybrain can do little else.
        job = job.with_sides(tuple(side + side % 2 for side in job.sides))
        job = replace(job, size=tuple(side // 2 for side in job.sides))
        arrangement = "Fortran order"

    def make() -> Calls:
        labels = _patches(job, arrangement)
        calls = _checked(job, functools.partial(cyresample.resample_labels, labels, job.size))
        if not halves:
            return calls
        from tinybrain import downsample_segmentation

        return calls._replace(theirs=lambda: downsample_segmentation(labels, (2, 2, 2)))

    name = titled("resample_labels", job, arrangement)
    return Draw(name, job, make, TINYBRAIN if halves else None)


def _preprocess(rng: random.Random) -> Draw:
    dtype, kernel = rng.choice(["uint8"] * 4 + ["uint16", "float32"]), rng.choice(_KERNELS)
    job = draw_job(rng, dtype, kernel, after=rng.choice([(3,), (3,), (4,), ()]), most=3e7)
    arrangement = layout(rng)
    more = {
        "layout": rng.choice(["NCHW", "NCHW", "NHWC"]),
        "dtype": rng.choice(["float32", "float32", "float16", "uint8"]),
        "swap_rb": rng.random() < 0.3,
        "flip": rng.random() < 0.3,
    }

    def make() -> Calls:
        arguments = samples(job, arrangement), job.size
        call = functools.partial(cyresample.preprocess, *arguments, kernel=kernel, **more)
        return _checked(job, call)

    return Draw(titled("preprocess", job, arrangement, **more), job, make)


KINDS = [*[_resample] * 5, _adjoint, _window_mean, _labels, _preprocess]
