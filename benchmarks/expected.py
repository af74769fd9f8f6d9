"""The float64 result that contenders are checked against. It shares no code with any of them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from .jobs import Array, Job

_RADIUS = {"nearest": 0.5, "area": 1, "linear": 1, "cubic": 2, "lanczos": 3}
_BLOCK = 32  # Outputs per matrix product: few, so that the zeros around the band cost little.


class Dialect(NamedTuple):
    """Choices that differ between libraries and change the values, but not the work."""

    cubic_a: float = -0.5
    grid: str = "centers"  #: Or "top_left".


def matrix(job: Job, index: int, dialect: Dialect) -> tuple[Array, Array]:
    """The weights of the `index`-th resized axis, and which outputs all libraries agree on.

    They disagree where a kernel hangs over the border, and on ties for the nearest sample.
    """
    n, m, step = job.sides[index], job.size[index], job.steps[index]
    shift = 0.5 if dialect.grid == "centers" else 0.0
    edges = (np.arange(m) + shift) * n / m  # Measured from the first cell's outer edge.
    weights = np.zeros((m, n))
    if job.kernel == "nearest":
        weights[np.arange(m), edges.astype(int)] = 1
        return weights, abs(edges - edges.round()) > 1e-3

    stretch = max(step, 1) if job.antialias or job.kernel == "area" else 1
    reach = _RADIUS[job.kernel] * stretch
    centers = (edges - shift)[:, None]
    taps = np.floor(centers - reach).astype(int) + np.arange(int(2 * reach) + 2)
    if job.kernel == "area":
        values = np.clip((step + 1) / 2 - abs(taps - centers), 0, min(step, 1))
    else:
        values = _kernel(job.kernel, abs(taps - centers) / stretch, dialect.cubic_a)
    inside = (taps >= 0) & (taps < n)
    weights[inside.nonzero()[0], taps[inside]] = values[inside]
    return weights / weights.sum(axis=1, keepdims=True), inside.all(axis=1)


def _kernel(name: str, x: Array, a: float) -> Array:
    if name == "linear":
        values = 1 - x
    elif name == "cubic":
        values = np.where(x < 1, (a + 2) * x**3 - (a + 3) * x**2 + 1, a * (x - 1) * (x - 2) ** 2)
    else:
        values = np.sinc(x) * np.sinc(x / 3)
    return np.where(x < _RADIUS[name], values, 0)


class Expected:
    def __init__(self, job: Job, array: Array, dialect: Dialect) -> None:
        self._job = job
        self._agreed = np.ones((1,) * array.ndim, bool)
        for index, axis in enumerate(job.axes):
            weights, agreed = matrix(job, index, dialect)
            array = _apply(weights, array, axis)
            self._agreed = self._agreed & agreed.reshape(-1, *[1] * (array.ndim - axis - 1))
        self._values = array

    def fault(self, result: Array, *, strict: bool) -> str | None:
        """What is wrong with a result, if anything.

        A strict check holds every output to cyresample's documented accuracy. A peer may round
        after each pass and keep coordinates in float32, and has its own borders and ties.
        """
        job = self._job
        if job.dtype == "float32":
            tolerance = 3e-6 if strict else 0.1 * job.level
        elif strict:
            tolerance = 0.999
        else:
            tolerance = 1.5 if job.dtype == "uint8" else 0.1 * job.level
        return mismatch(result, self._values, job.dtype, tolerance, strict or self._agreed)


def mismatch(
    result: Array, values: Array, dtype: DTypeLike, tolerance: float, where: Array | bool = True
) -> str | None:
    """How a result departs from the expected values and type, if it does."""
    if result.shape != values.shape or result.dtype != dtype:
        return f"gives {result.dtype} {result.shape}"
    errors = np.subtract(values, result, dtype=np.float64)
    error = np.abs(errors, out=errors).max(where=where, initial=0)
    return None if error <= tolerance else f"is off by {error:.3g}, beyond {tolerance:.3g}"


def _apply(weights: Array, array: Array, axis: int) -> Array:
    array = np.moveaxis(array, axis, 0)
    out = np.empty((len(weights), *array.shape[1:]))
    for start in range(0, len(weights), _BLOCK):
        block = weights[start : start + _BLOCK]
        used = block.any(axis=0).nonzero()[0]
        band = slice(used[0], used[-1] + 1)
        out[start : start + _BLOCK] = np.tensordot(block[:, band], array[band], 1)
    return np.moveaxis(out, 0, axis)
