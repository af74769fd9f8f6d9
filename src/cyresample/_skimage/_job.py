"""Everything about a call that does not depend on the image's values, worked out once."""

import functools
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._chunked import Chunks, Source
from .._model._dtypes import native
from .._model._geometry import Line, lay_lines
from .._model._recipe import InputRange, Recipe, Stage, Taps
from .._running._device import DeviceArray
from .._running._program import Program
from ._checks import Shape
from ._clip import Clip, own_range
from ._conversion import Conversion


class Job:
    """A program, with the steps around it that look at the image."""

    def __init__(
        self,
        recipe: Recipe,
        backend: str | None,
        clip: InputRange | None = None,
        warning: str | None = None,
        overshoots: bool = True,
    ) -> None:
        self.recipe, self._backend, self._overshoots = recipe, backend, overshoots
        self._program = Program(recipe, backend)
        self._range, self._warning = clip, warning
        self._clip = None if clip is None else Clip(recipe, clip.cval)
        # A signed type's lowest value would scale to just under -1, and counts as -1. In 64 bits
        # the two are the same float.
        floors = recipe.gain != 1 and recipe.dtype.kind == "i"
        self._lowest = np.iinfo(recipe.dtype).min if floors and recipe.dtype.itemsize < 8 else 0
        self.nbytes = self._program.nbytes * (2 if self._lowest else 1)

    def run(
        self, image: NDArray[Any], out: NDArray[Any] | None, threads: int | None
    ) -> NDArray[Any]:
        recipe = self.recipe
        if self._warning:
            warnings.warn(self._warning, stacklevel=3)
        if image.dtype is not recipe.dtype and native(image.dtype) != recipe.dtype:
            image = image.astype(recipe.dtype)
        if image.ndim != len(recipe.shape):
            image = image.reshape(recipe.shape)
        if isinstance(image, DeviceArray):
            return self._run_on_device(image, out, threads)
        program = self._floored if self._lowest and image.min() == self._lowest else self._program
        if self._clip is None:
            return program.run(image, out, threads)
        return self._clip.run(program, image, out, threads)

    def run_source(
        self, source: Source, out: Any, threads: int | None, lines: dict[int, Line] | None = None
    ) -> Any:
        """`lines` say where the outputs lie, unless they are spread over the input's cells."""
        from .._chunked._windows import Mixing

        def directly(image: NDArray[Any], out: NDArray[Any] | None) -> NDArray[Any]:
            return self.run(image, out, threads)

        recipe = self._floored.recipe if self._lowest else self.recipe
        # If only rounding errors leave the range, each window can keep to its own, which lies
        # within the image's.
        own = own_range if self._clip and not self._overshoots else None
        windows = Mixing(recipe, self._backend, threads, own)
        lines = lines or lay_lines("centers", recipe.shape, recipe.out_shape)
        return source.resize(directly, windows, lines, out, self._lazily)

    def _lazily(self, image: Any, windows: Any, chunks: Chunks, out: Any) -> Any:
        from .._chunked._graph import resized
        from ._lazy_clip import clipped

        if self._warning:
            warnings.warn(self._warning, stacklevel=5)
        image = image[(..., *[np.newaxis] * (len(self.recipe.shape) - image.ndim))]
        if self._clip and self._overshoots:
            return clipped(image, windows, self._clip, chunks, out)
        return resized(image, windows, chunks, out)

    def _run_on_device(self, image: Any, out: Any, threads: int | None) -> Any:
        """Looking at the image from here would mean waiting for the device."""
        program = self._floored if self._lowest else self._program
        if self._range is None:
            return program.run(image, out, threads)
        return program.clipped_on_device(image, out, self._range)

    @functools.cached_property
    def _floored(self) -> Program:
        return Program(self.recipe._replace(floor=self._lowest + 1.0), self._program.backend)


def spline_job(
    conversion: Conversion,
    shape: Shape,
    stages: list[tuple[Stage, ...]],
    order: int,
    mode: str,
    cval: complex,
    clip: bool,
    backend: str | None,
    warning: str | None = None,
) -> Job:
    """A job of blurs and zooms, which clips only if that can change the result."""
    mixes = any(order > 0 or isinstance(stage, Taps) for axis in stages for stage in axis)
    constant = mode == "constant" and mixes
    recipe = conversion.recipe(shape, stages, cval if constant else 0.0)
    # A mean with no negative weight leaves the range only by a rounding error, which an integer
    # result does not keep. Complex numbers have no range.
    kind = conversion.stored.kind
    if not (clip and mixes) or kind == "c" or (kind != "f" and order <= 1 and not constant):
        return Job(recipe, backend, None, warning)
    bounds = InputRange(conversion.gain, cval.real if constant else None)
    return Job(recipe, backend, bounds, warning, order > 1 or constant)
