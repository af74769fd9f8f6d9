"""scikit-image's eight functions."""

import functools
import math
import random
from dataclasses import replace
from typing import Any

import cyresample

from ..jobs import Job
from ..peers import Peer
from .parts import Calls, Draw, channels, draw_job, layout, samples, titled

SKIMAGE = Peer("scikit-image", "scikit_image")

_TYPES = ["uint8", "uint8", "float32", "float64", "uint16", "int16", "int32"]
_MODES = ["reflect", "reflect", "constant", "edge", "symmetric", "wrap"]
_MOST_SAMPLES = 3e5  # scikit-image takes up to a microsecond for each.


def _job(rng: random.Random, rank: int = 0) -> Job:
    rank = rank or rng.choice([2, 2, 2, 3])
    after = channels(rng) if rank == 2 else ()
    most = _MOST_SAMPLES / math.prod(after)
    return draw_job(rng, rng.choice(_TYPES), "", rank, after=after, most=most)


def _draw(rng: random.Random, name: str, job: Job, *arguments: Any, **options: Any) -> Draw:
    arrangement = layout(rng)

    def make() -> Calls:
        from skimage import transform

        array = samples(job, arrangement)

        def call(library: Any) -> Any:
            result = getattr(library, name)(array, *arguments, **options)
            return list(result)[-1] if name in ("pyramid_gaussian", "pyramid_laplacian") else result

        return Calls(functools.partial(call, cyresample), functools.partial(call, transform))

    return Draw(titled(name, job, arrangement, **options), job, make, SKIMAGE)


def _channel_axis(job: Job) -> dict[str, int]:
    return {"channel_axis": -1} if job.channels > 1 else {}


def _resize(rng: random.Random) -> Draw:
    job = _job(rng)
    options: dict[str, Any] = {"order": rng.choice([0, 1, 1, 1, 3, 3, 5])}
    options |= {"mode": rng.choice(_MODES), "anti_aliasing": rng.choice([None, None, False])}
    if rng.random() < 0.7:
        return _draw(rng, "resize", job, job.size, **options)
    scale = tuple(1 / step for step in job.steps)
    return _draw(rng, "rescale", job, scale, **options, **_channel_axis(job))


def _local_mean(rng: random.Random) -> Draw:
    job = _job(rng)
    if rng.random() < 0.5 and max(*job.sides, *job.size) < 3000:  # Its matrices are dense.
        return _draw(rng, "resize_local_mean", job, job.size, **_channel_axis(job))
    factors = [math.ceil(step) for step in job.steps]
    job = replace(job, size=tuple(-(-n // f) for n, f in zip(job.sides, factors, strict=True)))
    return _draw(rng, "downscale_local_mean", job, (*factors, 1)[: len(job.shape)])


def _pyramid(rng: random.Random) -> Draw:
    job, kind = _job(rng, 2), rng.choice(["reduce", "expand", "gaussian", "laplacian"])
    size = tuple(2 * side if kind == "expand" else -(-side // 2) for side in job.sides)
    return _draw(rng, f"pyramid_{kind}", replace(job, size=size), **_channel_axis(job))


KINDS = [_resize, _resize, _local_mean, _pyramid]
