"""scikit-image's `clip`: keep a result within the range of its input."""

import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._model._recipe import Recipe
from .._running._program import Program

#: Below this many bytes, scanning the input costs less than the Python that would avoid it.
_SMALL = 1 << 19


class Clip:
    """Runs a program and clips the result, by the cheapest route to the same values.

    The bounds are the extremes of the whole input, NaN aside. They widen to `cval`, which is None
    unless the border is constant, if the unclipped result reaches it.
    """

    __slots__ = ("_gain", "_in_store", "_limits", "_result_first", "cval")

    def __init__(self, recipe: Recipe, cval: float | None) -> None:
        source, result = recipe.dtype, recipe.out_dtype
        self.cval, self._gain = cval, float(recipe.gain)
        # A backend's clamp is a pair of floats, which cannot hold every 64-bit integer.
        self._in_store = result.kind == "f" or result.itemsize < 8
        read = math.prod(recipe.shape) * source.itemsize
        written = math.prod(recipe.out_shape) * result.itemsize
        self._result_first = read > max(_SMALL, 2 * written)
        #: Bounds that are known without a scan. They settle an image with saturated areas.
        self._limits = None
        if source.kind in "iu" and result.kind == "f":
            low, high = _converted(np.iinfo(source).min, np.iinfo(source).max, self._gain)
            self._limits = (low, high) if cval is None else (min(low, cval), max(high, cval))

    def run(
        self, program: Program, image: NDArray[Any], out: NDArray[Any] | None, threads: int | None
    ) -> NDArray[Any]:
        result = None
        if self._result_first:
            result = program.run(image, out, threads, self._limits)
            if self._is_within(image, result):
                return result
        low, high = self.bounds(*_extremes(image))
        outside = self.cval is not None and not low <= self.cval <= high
        if result is None:
            if not outside and self._in_store:
                return program.run(image, out, threads, (low, high))
            result = program.run(image, out, threads, self._limits)
        if outside:
            low, high = self.widened(low, high, *_extremes(result))
        clip_in_place(result, low, high)
        return result

    def bounds(self, least: float, most: float) -> tuple[float, float]:
        """For an image with these extremes."""
        if least != least:
            warnings.warn("All-NaN image: clip has no range to keep", RuntimeWarning, stacklevel=5)
            return -math.inf, math.inf
        return _converted(least, most, self._gain)

    def widened(self, low: float, high: float, least: float, most: float) -> tuple[float, float]:
        """For an unclipped result with the extremes `least` and `most`."""
        if self.cval is not None and least <= self.cval <= most:
            return min(low, self.cval), max(high, self.cval)
        return low, high

    def _is_within(self, image: NDArray[Any], result: NDArray[Any]) -> bool:
        """Whether inputs near the result's extremes prove that it has nothing to clip."""
        least, most = int(result.argmin()), int(result.argmax())
        low, high = _near(image, result, least).min(), _near(image, result, most).max()
        low, high = _converted(low.item(), high.item(), self._gain)
        return bool(low <= result.item(least) and result.item(most) <= high)


def own_range(image: NDArray[Any], gain: float) -> tuple[float, float] | None:
    """The range of a part of an image, in the result's units, unless it is all NaN."""
    least, most = _extremes(image)
    return _converted(float(least), float(most), gain) if least == least else None


def _converted(low: float, high: float, gain: float) -> tuple[float, float]:
    return (low, high) if gain == 1 else (max(low * gain, -1.0), max(high * gain, -1.0))


def _extremes(array: NDArray[Any]) -> tuple[float, float]:
    return np.fmin.reduce(array, None).item(), np.fmax.reduce(array, None).item()


def _near(image: NDArray[Any], result: NDArray[Any], index: int) -> NDArray[Any]:
    """The inputs under one output, given by its flat `index`, and under its neighbours."""
    window = []
    for n, m in zip(image.shape[::-1], result.shape[::-1], strict=True):
        index, at = divmod(index, m)
        window.append(slice(max(at - 1, 0) * n // m, (at + 2) * n // m + 1))
    return image[tuple(window[::-1])]


def clip_in_place(result: NDArray[Any], *bounds: float) -> None:
    if result.dtype.kind != "f":
        limits = np.iinfo(result.dtype)
        bounds = tuple(round(min(max(bound, limits.min), limits.max)) for bound in bounds)
    with np.errstate(over="ignore"):  # A narrower float's bound becomes infinite, as it should.
        low, high = np.array(bounds, result.dtype)
    np.clip(result, low, high, out=result)
