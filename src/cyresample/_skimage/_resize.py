"""`resize` and `rescale`: blur, then spline interpolation."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .._arguments._scalars import real
from .._chunked import Chunks, Source
from .._running._memo import prepared
from . import _checks, _conversion
from ._checks import Shape, admit_image, as_tuple, channel_index, spline_order
from ._job import Job, spline_job
from ._stages import blur, zoom

#: It starts as scikit-image's does, so that the same warning filters catch it.
_NEEDLESS_BLUR = (
    "Anti-aliasing standard deviation greater than zero on an axis that does not shrink; "
    "anti_aliasing_sigma can give each axis its own"
)


def resize(
    image: ArrayLike,
    output_shape: Iterable[float] | Mapping[Any, float],
    order: int | None = None,
    mode: str = "reflect",
    cval: complex = 0,
    clip: bool = True,
    preserve_range: bool = False,
    anti_aliasing: bool | None = None,
    anti_aliasing_sigma: ArrayLike | None = None,
    *,
    dtype: DTypeLike | None = None,
    out: Any = None,
    chunks: Chunks = None,
    threads: int | None = None,
    backend: str | None = None,
) -> Any:
    """Resize an image of any rank to a shape, as `skimage.transform.resize` does.

    Parameters
    ----------
    image : array_like
        The image or volume. A CuPy array or a CUDA tensor is resized on its GPU. Arrays of Dask,
        Zarr, h5py and xarray are treated as in `resample`.
    output_shape : iterable of float
        One length per axis, rounded to a whole number. Leave out the last to keep that axis, as
        for colour channels. Further entries add axes at the end.
    order : int, optional
        The degree of the interpolating spline, from 0 (nearest) to 5. The default is 1 (linear),
        or 0 for a bool image.
    mode : {"reflect", "symmetric", "edge", "wrap", "constant"}
        How the image continues past its ends, in the terms of `numpy.pad`.
    cval : float
        The value past the ends in mode "constant", in the units of the result.
    clip : bool
        Keep the result within the image's own range, which orders above 1 can overshoot.
    preserve_range : bool
        Keep integers' values. Otherwise orders above 0 divide them by their type's maximum.
    anti_aliasing : bool, optional
        Blur with a Gaussian first. The default is to do so if an axis shrinks, except for bool
        images and for integers at order 0.
    anti_aliasing_sigma : float or sequence of float, optional
        The standard deviation of that blur, for all axes (channels too) or for each. The default
        is ``(s - 1) / 2`` on an axis that shrinks by a factor ``s``.
    dtype : data-type, optional
        The type of the result. An integer type implies `preserve_range`, and is rounded to
        nearest and saturated.
    out : numpy.ndarray, zarr.Array or h5py.Dataset, optional
        Takes the result. It must have the result's shape and type, and not overlap `image`.
    chunks : int, tuple, dict or "auto", optional
        As in `resample`.
    threads : int, optional
        The most threads to use. The default depends on the machine and on the size of the job.
    backend : str, optional
        One of `backends()`. The default is the fastest.

    Returns
    -------
    numpy.ndarray
        Without `dtype`: float32 for float16 and float32 images, the image's type at order 0,
        and float64 otherwise.

    See Also
    --------
    rescale : The same, by a factor.
    resample : Other kernels and grids, in the image's own type.

    Examples
    --------
    >>> photo = np.full((480, 640, 3), 255, np.uint8)
    >>> small = resize(photo, (120, 160))
    >>> small.shape, small.dtype.name, float(small.max())
    ((120, 160, 3), 'float64', 1.0)
    >>> resize(np.array([0, 80, 160], np.uint8), (6,), mode="edge", dtype=np.uint8)
    array([  0,  20,  60, 100, 140, 160], dtype=uint8)
    """
    array, backend = admit_image(image, out, chunks, backend)
    if isinstance(array, Source):
        output_shape = array.on_all(output_shape, array.shape)
    job = prepared(
        _resize_job,
        array.shape,
        array.dtype,
        as_tuple("output_shape", output_shape),
        (spline_order(order), mode, cval, clip, preserve_range, anti_aliasing, dtype, backend),
        anti_aliasing_sigma,
        out is None and type(array) is not Source,
    )
    if isinstance(array, Source):
        return job.run_source(array, out, threads)
    return job.run(array, out, threads)


def rescale(
    image: ArrayLike,
    scale: ArrayLike | Mapping[Any, float],
    order: int | None = None,
    mode: str = "reflect",
    cval: complex = 0,
    clip: bool = True,
    preserve_range: bool = False,
    anti_aliasing: bool | None = None,
    anti_aliasing_sigma: ArrayLike | None = None,
    *,
    channel_axis: int | str | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    chunks: Chunks = None,
    threads: int | None = None,
    backend: str | None = None,
) -> Any:
    """Resize an image of any rank by a factor, as `skimage.transform.rescale` does.

    Parameters
    ----------
    image : array_like
        The image or volume. A CuPy array or a CUDA tensor is resized on its GPU. Arrays of Dask,
        Zarr, h5py and xarray are treated as in `resample`.
    scale : float or sequence of float
        The factor, for all spatial axes or for each. Lengths round half to even, and are at
        least 1.
    order, mode, cval, clip, preserve_range, anti_aliasing
        As in `resize`.
    anti_aliasing_sigma : float or sequence of float, optional
        As in `resize`. In a sequence, the entry for the channels comes last, wherever they are.
    channel_axis : int, optional
        The axis of the channels, which keeps its length. By default every axis is scaled.
    dtype, out, chunks, threads, backend
        As in `resize`.

    Returns
    -------
    numpy.ndarray
        Of the type that `resize` gives.

    Examples
    --------
    >>> rescale(np.zeros((3, 100, 50)), 0.5, channel_axis=0).shape
    (3, 50, 25)
    >>> rescale(np.array([[1, 2]]), (1, 2), order=0)
    array([[1, 1, 2, 2]])
    """
    array, backend = admit_image(image, out, chunks, backend)
    if isinstance(array, Source):
        channel_axis = channel_index(array.axis(channel_axis), array.ndim)
        scale = array.on_all(scale, [1] * array.ndim, channel_axis)
    job = prepared(
        _rescale_job,
        array.shape,
        array.dtype,
        scale,
        channel_index(channel_axis, array.ndim),
        (spline_order(order), mode, cval, clip, preserve_range, anti_aliasing, dtype, backend),
        anti_aliasing_sigma,
        out is None and type(array) is not Source,
    )
    if isinstance(array, Source):
        return job.run_source(array, out, threads)
    return job.run(array, out, threads)


#: order, mode, cval, clip, preserve_range, anti_aliasing, dtype and backend. A named tuple would
#: take longer to make than the rest of a cached call.
_Options = tuple[int | None, str, complex, bool, bool, bool | None, Any, str | None]


def _rescale_job(
    shape: Shape,
    source: np.dtype[Any],
    scale: Any,
    channel_axis: int | None,
    options: _Options,
    sigma: ArrayLike | None,
    allocates: bool,
) -> Job:
    spatial = len(shape) - (channel_axis is not None)
    scales = _checks.amounts("scale", scale, spatial, "spatial axis")
    if 0 in scales:
        raise ValueError(f"scale must be positive, not {scale!r}")
    scales = _checks.with_channel(scales, channel_axis, 1.0)
    sizes = tuple(max(round(factor * n, 0), 1) for factor, n in zip(scales, shape, strict=True))
    return _resize_job(shape, source, sizes, options, sigma, allocates, "scale", channel_axis)


def _resize_job(
    shape: Shape,
    source: np.dtype[Any],
    sizes: tuple[float, ...],
    options: _Options,
    sigma: ArrayLike | None,
    allocates: bool,
    name: str = "output_shape",
    channel_axis: int | None = None,
) -> Job:
    order, mode, cval, clip, preserve_range, anti_aliasing, dtype, backend = options
    _checks.check_mode(mode)
    if source.kind == "b" and (order or anti_aliasing):
        raise ValueError(
            "a bool image cannot be interpolated or blurred: use order=0 and "
            "anti_aliasing=False, or cast it to another type"
        )
    if order is None:
        order = 0 if source.kind == "b" else 1
    if order:
        conversion = _conversion.to_float(source, preserve_range, dtype)
    else:
        conversion = _conversion.to_same(source, dtype)
    cval = _checks.number("cval", cval, conversion.loaded)

    shape, sizes = _checks.matched(shape, tuple(real(name, size) for size in sizes))
    _checks.check_sizes(name, sizes, conversion.stored if allocates else None)
    # Fractional sizes set the blur as they are, and round only after this round trip.
    factors = [n / size for n, size in zip(shape, sizes, strict=True)]
    lengths = [max(round(n * (1 / factor)), 1) for n, factor in zip(shape, factors, strict=True)]

    if anti_aliasing is None:
        anti_aliasing = max(factors) > 1 and not (order == 0 and source.kind in "biu")
    sigmas = _sigmas(sigma, factors, channel_axis) if anti_aliasing else [0.0] * len(shape)
    needless = any(width > 0 and factor <= 1 for width, factor in zip(sigmas, factors, strict=True))

    stages = [
        blur("anti_aliasing_sigma", width, n, mode, m) + zoom(n, m, order, mode)
        for n, m, width in zip(shape, lengths, sigmas, strict=True)
    ]
    warning = _NEEDLESS_BLUR if needless else None
    return spline_job(conversion, shape, stages, order, mode, cval, clip, backend, warning)


def _sigmas(sigma: ArrayLike | None, factors: list[float], channel_axis: int | None) -> list[float]:
    if sigma is None:
        return [max((factor - 1) / 2, 0) for factor in factors]
    sigmas = _checks.amounts("anti_aliasing_sigma", sigma, len(factors))
    if channel_axis is not None:
        sigmas.insert(channel_axis, sigmas.pop())
    return sigmas
