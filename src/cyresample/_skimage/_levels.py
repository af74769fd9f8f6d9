"""The steps from one level of a pyramid to the next."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arguments._scalars import real
from .._model._recipe import Stage
from .._running._out import check_out
from . import _checks, _stages
from ._checks import Shape
from ._conversion import FLOAT32, Conversion, to_float
from ._job import Job, spline_job

_Axes = list[tuple[Stage, ...]]


class Pyramid(NamedTuple):
    """What the levels of one pyramid share."""

    factor: float
    sigma: ArrayLike | None
    order: int
    mode: str
    cval: float
    channel_axis: int | None
    backend: str | None

    def spatial(self, shape: Shape) -> list[int]:
        return [n for axis, n in enumerate(shape) if axis != self.channel_axis]

    def reduced(self, shape: Shape) -> Shape:
        return self._scaled(shape, lambda n: n / self.factor)

    def expanded(self, shape: Shape) -> Shape:
        return self._scaled(shape, lambda n: min(n * self.factor, 2**63))

    def _scaled(self, shape: Shape, scale: Callable[[int], float]) -> Shape:
        channels = self.channel_axis
        return tuple(n if at == channels else math.ceil(scale(n)) for at, n in enumerate(shape))

    def blur(self, shape: Shape, outputs: Shape) -> _Axes:
        sigma = 2 * self.factor / 6 if self.sigma is None else self.sigma
        sigmas = _checks.amounts("sigma", sigma, len(self.spatial(shape)), "spatial axis")
        sigmas = _checks.with_channel(sigmas, self.channel_axis, 0.0)
        # scikit-image hands this blur its mode untranslated, and "reflect" is SciPy's name for
        # NumPy's "symmetric".
        mode = "symmetric" if self.mode == "reflect" else self.mode
        axes = zip(sigmas, shape, outputs, strict=True)
        return [_stages.blur("sigma", width, n, mode, m) for width, n, m in axes]

    def zoom(self, shape: Shape, outputs: Shape) -> _Axes:
        axes = zip(shape, outputs, strict=True)
        return [_stages.zoom(n, m, self.order, self.mode) for n, m in axes]

    def job(self, conversion: Conversion, shape: Shape, axes: _Axes, clip: bool) -> Job:
        order, mode, cval = self.order, self.mode, self.cval
        return spline_job(conversion, shape, axes, order, mode, cval, clip, self.backend)


def checked_pyramid(
    image: NDArray[Any],
    name: str,
    factor: float,
    sigma: ArrayLike | None,
    order: int | None,
    mode: str,
    cval: float,
    channel_axis: int | None,
    backend: str | None,
) -> Pyramid:
    factor, order = real(name, factor), _checks.spline_order(order)
    if not 1 < factor < math.inf:
        raise ValueError(f"{name} must be finite and greater than 1, not {factor}")
    _checks.check_rank(image.shape)
    _checks.check_mode(mode)
    cval = real("cval", cval)
    channel_axis = _checks.channel_index(channel_axis, image.ndim)
    return Pyramid(factor, sigma, 1 if order is None else order, mode, cval, channel_axis, backend)


class Chain:
    """Two jobs, with a whole image between them."""

    def __init__(self, first: Job, second: Job) -> None:
        self._first, self._second = first, second
        self.nbytes = first.nbytes + second.nbytes

    def run(
        self, image: NDArray[Any], out: NDArray[Any] | None, threads: int | None
    ) -> NDArray[Any]:
        if out is not None:
            check_out(out, image, self._second.recipe.out_shape, self._second.recipe.out_dtype)
        return self._second.run(self._first.run(image, None, threads), out, threads)


def reduction(
    shape: Shape, source: np.dtype[Any], preserve_range: bool, dtype: Any, pyramid: Pyramid
) -> Job | Chain:
    smaller = pyramid.reduced(shape)
    blur = pyramid.blur(shape, smaller if _is_linear(pyramid) else shape)
    conversion = to_float(source, preserve_range, dtype)
    return _joined(
        conversion, pyramid, (shape, blur, False), (shape, pyramid.zoom(shape, smaller), True)
    )


def expansion(
    shape: Shape,
    source: np.dtype[Any],
    preserve_range: bool,
    dtype: Any,
    pyramid: Pyramid,
    allocates: bool,
) -> Job | Chain:
    larger = pyramid.expanded(shape)
    conversion = to_float(source, preserve_range, dtype)
    _checks.check_sizes("upscale", larger, conversion.stored if allocates else None)
    blur = pyramid.blur(larger, larger)
    return _joined(
        conversion, pyramid, (shape, pyramid.zoom(shape, larger), True), (larger, blur, False)
    )


def _is_linear(pyramid: Pyramid) -> bool:
    """Whether the clip after the zoom has only rounding errors to remove."""
    return pyramid.order <= 1 and pyramid.mode != "constant"


def _joined(
    conversion: Conversion,
    pyramid: Pyramid,
    first: tuple[Shape, _Axes, bool],
    second: tuple[Shape, _Axes, bool],
) -> Job | Chain:
    """Two steps in one table per axis, unless the clip needs the image between them."""
    if _is_linear(pyramid):
        axes = [one + other for one, other in zip(first[1], second[1], strict=True)]
        return pyramid.job(conversion, first[0], axes, clip=True)
    between = unrounded(conversion)
    last = Conversion(between.stored, conversion.stored)
    return Chain(pyramid.job(between, *first), pyramid.job(last, *second))


def unrounded(conversion: Conversion) -> Conversion:
    """The same values in a type that is fit for further arithmetic."""
    return conversion._replace(stored=np.promote_types(conversion.stored, FLOAT32))


def converting(shape: Shape, conversion: Conversion, pyramid: Pyramid) -> Job:
    return pyramid.job(conversion, shape, [()] * len(shape), clip=False)


def blurring(shape: Shape, dtype: np.dtype[Any], pyramid: Pyramid) -> Job:
    return pyramid.job(Conversion(dtype, dtype), shape, pyramid.blur(shape, shape), clip=False)


def shrinking(shape: Shape, dtype: np.dtype[Any], pyramid: Pyramid) -> Job:
    axes = pyramid.zoom(shape, pyramid.reduced(shape))
    return pyramid.job(Conversion(dtype, dtype), shape, axes, clip=True)
