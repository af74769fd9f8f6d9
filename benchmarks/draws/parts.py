"""What drawn calls are made of: sizes, types and layouts."""

import math
import random
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..jobs import Array, Job
from ..peers import Peer
from ..timing import Call

_MOST_BYTES = 4e8  # of an input or an output


class Calls(NamedTuple):
    ours: Call
    theirs: Call | None = None
    expected: Call | None = None  #: Where that is not their result.


class Draw(NamedTuple):
    name: str
    job: Job
    make: Callable[[], Calls]  #: Builds the arrays, which a call that is left out never needs.
    peer: Peer | None = None


def between(rng: random.Random, low: float, high: float) -> float:
    """Every order of magnitude is as likely as the next."""
    return low * (high / low) ** rng.random()


def channels(rng: random.Random) -> tuple[int, ...]:
    return rng.choice([(), (), (3,), (3,), (3,), (4,), (2,), (5,), (31,), (rng.randint(6, 200),)])


def _ratio(rng: random.Random) -> float:
    usual, extreme = between(rng, 1 / 8, 4), between(rng, 1 / 1000, 20)
    return rng.choice([usual, usual, extreme, extreme, rng.choice([1 / 4, 1 / 3, 1 / 2, 2])])


def draw_job(
    rng: random.Random,
    dtype: str,
    kernel: str,
    rank: int = 2,
    before: tuple[int, ...] = (),
    after: tuple[int, ...] = (),
    most: float = 1e8,
    antialias: bool = True,
) -> Job:
    """From 64 to `most` pixels, on `rank` resized axes that lie between two sets of others."""
    pixel_bytes = math.prod(before + after) * np.dtype(dtype).itemsize
    most = min(most, _MOST_BYTES / pixel_bytes)
    while True:
        pixels = between(rng, 64, most if rng.random() < 0.25 else min(most, 4e6))
        skews = [between(rng, 1, rng.choice([2, 2, 2, 50])) for _ in range(rank)]
        sides = [max(2, round(s * (pixels / math.prod(skews)) ** (1 / rank))) for s in skews]
        ratio = _ratio(rng)
        ratios = [ratio if rng.random() < 0.8 else _ratio(rng) for _ in sides]
        size = [max(1, round(side * r)) for side, r in zip(sides, ratios, strict=True)]
        if size != sides and math.prod(size) <= most:
            shape = (*before, *sides, *after)
            return Job(dtype, shape, tuple(size), kernel, antialias, len(before))


def _moved_first(array: Array) -> Array:
    return np.moveaxis(np.ascontiguousarray(np.moveaxis(array, -1, 0)), 0, -1)


#: Each gives an array's values in another arrangement of memory.
LAYOUTS: dict[str, Callable[[Array], Array]] = {
    "C order": lambda array: array,
    "Fortran order": np.asfortranarray,
    "last axis reversed": lambda array: array[..., ::-1].copy()[..., ::-1],
    "upside down": lambda array: array[::-1].copy()[::-1],
    "mirrored": lambda array: np.flip(np.flip(array, 1 % array.ndim).copy(), 1 % array.ndim),
    "last axis first": _moved_first,
    "transposed": lambda a: a.swapaxes(0, 1 % a.ndim).copy().swapaxes(0, 1 % a.ndim),
    "cropped": lambda a: np.pad(a, [(0, 0)] * (a.ndim - 1) + [(0, 1)])[..., :-1],
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
}


def layout(rng: random.Random, among: Sequence[str] = tuple(LAYOUTS)) -> str:
    return rng.choice(["C order", rng.choice(among)])


def samples(job: Job, arrangement: str = "C order") -> Array:
    """Noise within 0..127 for integers and 0..1 for floats. It repeats, to be quick to make."""
    noise = np.random.default_rng(0).integers(24, 104, 100_003)
    period = (noise if np.dtype(job.dtype).kind in "iu" else noise / 128).astype(job.dtype)
    return LAYOUTS[arrangement](np.resize(period, job.shape))


def titled(function: str, job: Job, *notes: Any, **options: Any) -> str:
    details = [*notes, *(f"{key}={value}" for key, value in options.items())]
    return ", ".join([f"{function} {job}".rstrip(), *(d for d in details if d != "C order")])
