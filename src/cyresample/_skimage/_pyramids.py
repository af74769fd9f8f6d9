"""The four pyramid functions: a Gaussian blur before each reduction, or after an expansion."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._arguments._scalars import integer
from .._running._memo import prepared
from . import _levels
from ._checks import as_image
from ._conversion import Conversion, to_float
from ._levels import Pyramid, checked_pyramid


def pyramid_reduce(
    image: ArrayLike,
    downscale: float = 2,
    sigma: ArrayLike | None = None,
    order: int | None = 1,
    mode: str = "reflect",
    cval: float = 0,
    preserve_range: bool = False,
    *,
    channel_axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: NDArray[Any] | None = None,
    threads: int | None = None,
    backend: str | None = None,
) -> NDArray[Any]:
    """Blur an image and then shrink it, as `skimage.transform.pyramid_reduce` does.

    Parameters
    ----------
    image : array_like
        The image or volume.
    downscale : float
        Each spatial length is divided by this, which must exceed 1, and rounded up.
    sigma : float or sequence of float, optional
        The standard deviation of the blur, for all spatial axes or for each. The default is a
        third of the factor.
    order : int
        The degree of the interpolating spline, from 0 (nearest) to 5.
    mode : {"reflect", "symmetric", "edge", "wrap", "constant"}
        How the image continues past its ends, in the terms of `numpy.pad`. As in scikit-image,
        the blur takes "reflect" to mean "symmetric".
    cval : float
        The value past the ends in mode "constant", in the units of the result.
    preserve_range : bool
        Keep integers' values. Otherwise they are divided by their type's maximum.
    channel_axis : int, optional
        The axis of the channels, which is neither blurred nor resized.
    dtype, out, threads, backend
        As in `resize`.

    Returns
    -------
    numpy.ndarray
        Without `dtype`: float32 for float16 and float32 images, and float64 otherwise.

    Examples
    --------
    >>> pyramid_reduce(np.zeros((101, 60, 3)), channel_axis=-1).shape
    (51, 30, 3)
    """
    array = as_image(image)
    pyramid = checked_pyramid(
        array, "downscale", downscale, sigma, order, mode, cval, channel_axis, backend
    )
    step = prepared(_levels.reduction, array.shape, array.dtype, preserve_range, dtype, pyramid)
    return step.run(array, out, threads)


def pyramid_expand(
    image: ArrayLike,
    upscale: float = 2,
    sigma: ArrayLike | None = None,
    order: int | None = 1,
    mode: str = "reflect",
    cval: float = 0,
    preserve_range: bool = False,
    *,
    channel_axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: NDArray[Any] | None = None,
    threads: int | None = None,
    backend: str | None = None,
) -> NDArray[Any]:
    """Enlarge an image and then blur it, as `skimage.transform.pyramid_expand` does.

    Parameters
    ----------
    image : array_like
        The image or volume.
    upscale : float
        Each spatial length is multiplied by this, which must exceed 1, and rounded up.
    sigma, order, mode, cval, preserve_range, channel_axis, dtype, out, threads, backend
        As in `pyramid_reduce`.

    Returns
    -------
    numpy.ndarray
        Of the type that `pyramid_reduce` gives.

    Examples
    --------
    >>> pyramid_expand(np.zeros((5, 4)), 1.5).shape
    (8, 6)
    """
    array = as_image(image)
    pyramid = checked_pyramid(
        array, "upscale", upscale, sigma, order, mode, cval, channel_axis, backend
    )
    step = prepared(
        _levels.expansion, array.shape, array.dtype, preserve_range, dtype, pyramid, out is None
    )
    return step.run(array, out, threads)


def pyramid_gaussian(
    image: ArrayLike,
    max_layer: int = -1,
    downscale: float = 2,
    sigma: ArrayLike | None = None,
    order: int | None = 1,
    mode: str = "reflect",
    cval: float = 0,
    preserve_range: bool = False,
    *,
    channel_axis: int | None = None,
    dtype: DTypeLike | None = None,
    threads: int | None = None,
    backend: str | None = None,
) -> Iterator[NDArray[Any]]:
    """Yield an image and its repeated reductions, as `skimage.transform.pyramid_gaussian` does.

    Parameters
    ----------
    image : array_like
        The image or volume.
    max_layer : int
        The most reductions to make. With -1 they go on until the shape stops changing.
    downscale, sigma, order, mode, cval, preserve_range, channel_axis, dtype, threads, backend
        As in `pyramid_reduce`.

    Yields
    ------
    numpy.ndarray
        The image in the type and range of the other layers (`image` itself, if it has them),
        then `pyramid_reduce` of each layer in turn.

    Examples
    --------
    >>> [layer.shape for layer in pyramid_gaussian(np.zeros((8, 5)))]
    [(8, 5), (4, 3), (2, 2), (1, 1)]
    """
    array = as_image(image)
    pyramid = checked_pyramid(
        array, "downscale", downscale, sigma, order, mode, cval, channel_axis, backend
    )
    remaining = _layer_count(max_layer)
    layer = _first_layer(array, to_float(array.dtype, preserve_range, dtype), pyramid, threads)
    yield layer
    while remaining and pyramid.reduced(layer.shape) != layer.shape:
        step = prepared(_levels.reduction, layer.shape, layer.dtype, True, layer.dtype, pyramid)
        layer = step.run(layer, None, threads)
        remaining -= 1
        yield layer


def pyramid_laplacian(
    image: ArrayLike,
    max_layer: int = -1,
    downscale: float = 2,
    sigma: ArrayLike | None = None,
    order: int | None = 1,
    mode: str = "reflect",
    cval: float = 0,
    preserve_range: bool = False,
    *,
    channel_axis: int | None = None,
    dtype: DTypeLike | None = None,
    threads: int | None = None,
    backend: str | None = None,
) -> Iterator[NDArray[Any]]:
    """Yield the detail that each blur removes, as `skimage.transform.pyramid_laplacian` does.

    Parameters
    ----------
    image : array_like
        The image or volume.
    max_layer : int
        The number of reductions. With -1 it is the logarithm of the longest spatial length, to
        the base `downscale`, rounded up.
    downscale, sigma, order, mode, cval, preserve_range, channel_axis, threads, backend
        As in `pyramid_reduce`.
    dtype : data-type, optional
        The type of the layers, which must be a float.

    Yields
    ------
    numpy.ndarray
        A level minus its blurred self. The first level is the image, and each further one is
        the blurred level before it, shrunk.

    Examples
    --------
    >>> [layer.shape for layer in pyramid_laplacian(np.zeros((8, 5)), max_layer=2)]
    [(8, 5), (4, 3), (2, 2)]
    """
    array = as_image(image)
    pyramid = checked_pyramid(
        array, "downscale", downscale, sigma, order, mode, cval, channel_axis, backend
    )
    count = _layer_count(max_layer)
    if count == -1:
        count = math.ceil(math.log(max(pyramid.spatial(array.shape), default=1), pyramid.factor))
    conversion = to_float(array.dtype, preserve_range, dtype)
    if conversion.stored.kind != "f":
        raise TypeError(f"dtype must be a float to hold differences, not {conversion.stored}")
    level = _first_layer(array, _levels.unrounded(conversion), pyramid, threads)
    while True:
        step = prepared(_levels.blurring, level.shape, level.dtype, pyramid)
        blurred = step.run(level, None, threads)
        detail = np.subtract(level, blurred, out=None if level is array else level)
        yield detail.astype(conversion.stored, copy=False)
        if count <= 0:
            return
        count -= 1
        step = prepared(_levels.shrinking, blurred.shape, blurred.dtype, pyramid)
        level = step.run(blurred, None, threads)


def _layer_count(max_layer: float) -> int:
    """`max_layer` as an integer. It often comes from a logarithm, so whole floats count."""
    whole = isinstance(max_layer, float) and max_layer.is_integer()
    return int(max_layer) if whole else integer("max_layer", max_layer)


def _first_layer(
    image: NDArray[Any], conversion: Conversion, pyramid: Pyramid, threads: int | None
) -> NDArray[Any]:
    if image.dtype == conversion.stored:
        return image
    return prepared(_levels.converting, image.shape, conversion, pyramid).run(image, None, threads)
