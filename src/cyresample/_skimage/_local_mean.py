"""`resize_local_mean` and `downscale_local_mean`: each output is the mean of what it covers."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._arguments._scalars import integer
from .._chunked import Chunks, Source
from .._model._geometry import Line, lay_lines
from .._model._kernel import KERNELS
from .._model._recipe import Recipe, Sampling, Stage, Taps
from .._running._memo import prepared
from . import _checks, _conversion
from ._checks import Shape, admit_image, channel_index, integers
from ._job import Job
from ._stages import centered


def resize_local_mean(
    image: ArrayLike,
    output_shape: Iterable[int] | Mapping[Any, int],
    grid_mode: bool = True,
    preserve_range: bool = False,
    *,
    channel_axis: int | str | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    chunks: Chunks = None,
    threads: int | None = None,
    backend: str | None = None,
) -> Any:
    """Resize by averaging over each output's area, as `skimage.transform.resize_local_mean` does.

    Parameters
    ----------
    image : array_like
        The image or volume. Arrays of Dask, Zarr, h5py and xarray are treated as in `resample`.
    output_shape : iterable of int
        One length per axis. It may leave out the channels, which are the last axis unless
        `channel_axis` names another. Without `channel_axis`, further entries add axes at the end.
    grid_mode : bool
        If true, the outer edges of input and output coincide. If false, the centres of their
        first and last samples do, and those samples cover half a cell.
    preserve_range : bool
        Keep integers' values. Otherwise they are divided by their type's maximum.
    channel_axis : int, optional
        The axis of the channels, which keeps its length.
    dtype, out, chunks, threads, backend
        As in `resize`.

    Returns
    -------
    numpy.ndarray
        Without `dtype`: float32 for float16 and float32 images, and float64 otherwise.

    Examples
    --------
    >>> resize_local_mean(np.array([0.0, 3.0, 6.0]), (2,))
    array([1., 5.])
    >>> resize_local_mean(np.array([0.0, 3.0, 6.0]), (2,), grid_mode=False)
    array([1.5, 4.5])
    """
    array, backend = admit_image(image, out, chunks, backend, takes_gpu=False)
    if isinstance(array, Source):
        channel_axis = array.axis(channel_axis)
        output_shape = array.on_all(output_shape, array.shape)
    job = prepared(
        _area_job,
        array.shape,
        array.dtype,
        integers("output_shape", output_shape),
        grid_mode,
        preserve_range,
        channel_index(channel_axis, array.ndim),
        dtype,
        backend,
        out is None and type(array) is not Source,
    )
    if not isinstance(array, Source):
        return job.run(array, out, threads)
    shape, sizes = job.recipe.shape, job.recipe.out_shape
    lines = lay_lines("centers", shape, sizes)
    if not grid_mode:  # A single output still lies in the middle.
        lines |= {a: line for a, line in lay_lines("corners", shape, sizes).items() if sizes[a] > 1}
    return job.run_source(array, out, threads, lines)


def _area_job(
    shape: Shape,
    source: np.dtype[Any],
    sizes: Shape,
    grid_mode: bool,
    preserve_range: bool,
    channel_axis: int | None,
    dtype: Any,
    backend: str | None,
    allocates: bool,
) -> Job:
    if channel_axis is None:
        shape, sizes = _checks.matched(shape, sizes)
    elif len(sizes) == len(shape) - 1:
        sizes = tuple(_checks.with_channel(list(sizes), channel_axis, shape[channel_axis]))
    elif len(sizes) != len(shape) or sizes[channel_axis] != shape[channel_axis]:
        raise ValueError(
            f"output_shape {sizes} must keep or leave out channel_axis {channel_axis} "
            f"of an image of shape {shape}"
        )
    conversion = _conversion.to_float(source, preserve_range, dtype)
    _checks.check_sizes("output_shape", sizes, conversion.stored if allocates else None)
    stages = [_areas(n, m, grid_mode) for n, m in zip(shape, sizes, strict=True)]
    return Job(conversion.recipe(shape, stages), backend)


def _areas(n: int, m: int, grid_mode: bool) -> tuple[Stage, ...]:
    area = KERNELS["area"]
    if n == m:
        return ()
    if grid_mode or n == 1:
        return (centered(n, m, area, "edge"),)
    # Half of each end cell lies outside. Its mirror image weighs the samples as the inner half
    # does. A single output spans from the first centre to the last.
    origin, step, unit = (0, n - 1, m - 1) if m > 1 else (n - 1, 2 * (n - 1), 2)
    return (Sampling(n, m, area, "reflect", origin, step, unit, unit),)


def downscale_local_mean(
    image: ArrayLike,
    factors: int | Iterable[int] | Mapping[Any, int],
    cval: complex = 0,
    clip: bool = True,
    *,
    dtype: DTypeLike | None = None,
    out: Any = None,
    chunks: Chunks = None,
    threads: int | None = None,
    backend: str | None = None,
) -> Any:
    """Average whole blocks of samples, as `skimage.transform.downscale_local_mean` does.

    Parameters
    ----------
    image : array_like
        The image or volume. Arrays of Dask, Zarr, h5py and xarray are treated as in `resample`.
    factors : int or iterable of int
        The length of a block, along all axes or along each.
    cval : float
        Fills up the last block of an axis that its factor does not divide. It is cast to the
        image's type first.
    clip : bool
        Has no effect, here or in scikit-image.
    dtype, out, chunks, threads, backend
        As in `resize`.

    Returns
    -------
    numpy.ndarray
        The means, in the image's units. Without `dtype`: float64 for integer and bool images,
        and the image's type otherwise.

    Examples
    --------
    >>> downscale_local_mean(np.array([[1, 3, 8], [5, 7, 4]]), 2)
    array([[4., 3.]])
    """
    array, backend = admit_image(image, out, chunks, backend, takes_gpu=False)
    if isinstance(array, Source):
        factors = array.on_all(factors, [1] * array.ndim)
    if isinstance(factors, tuple) or np.iterable(factors):
        blocks = integers("factors", factors)
    else:
        blocks = (integer("factors", factors),) * array.ndim
    job = prepared(_block_job, array.shape, array.dtype, blocks, cval, dtype, backend)
    if isinstance(array, Source):
        lines = {axis: Line(n - 1, 2 * n, 2) for axis, n in enumerate(blocks)}
        return job.run_source(array, out, threads, lines)
    return job.run(array, out, threads)


def _block_job(
    shape: Shape,
    source: np.dtype[Any],
    factors: Shape,
    cval: complex,
    dtype: Any,
    backend: str | None,
) -> Job:
    _checks.check_rank(shape)
    if len(factors) != len(shape):
        raise ValueError(f"factors must be one number or one per axis ({len(shape)}): {factors}")
    if min(factors) < 1:
        raise ValueError(f"factors must be at least 1, not {factors}; use resize to enlarge")
    conversion = _conversion.to_mean(source, dtype)
    axes = list(zip(shape, factors, strict=True))
    padding = _cast(cval, conversion.loaded) if any(n % factor for n, factor in axes) else 0.0
    stages = [_blocks(n, factor) for n, factor in axes]
    recipe, count = conversion.recipe(shape, stages, padding), math.prod(factors)
    inexact = count.bit_count() > 1 and count < 2**53
    if inexact and recipe.dtype.kind in "biu" and recipe.out_dtype == np.float64:
        return _IntegerMeans(recipe, backend, count)
    return Job(recipe, backend)


class _IntegerMeans(Job):
    """Means of `count` integers, exactly as dividing their sum gives them.

    Weights such as 1/3 are inexact, and a mean just under a whole number would lose 1 in the
    caller's ``astype``.
    """

    def __init__(self, recipe: Recipe, backend: str | None, count: int) -> None:
        super().__init__(recipe, backend)
        self._count = float(count)

    def run(
        self, image: NDArray[Any], out: NDArray[Any] | None, threads: int | None
    ) -> NDArray[Any]:
        means = super().run(image, out, threads)
        return _exact(means, self._count, means)

    def _lazily(self, image: Any, windows: Any, chunks: Chunks, out: Any) -> Any:
        means = super()._lazily(image, windows, chunks, out)
        return means.map_blocks(_exact, self._count, dtype=means.dtype)


def _exact(means: NDArray[Any], count: float, out: NDArray[Any] | None = None) -> NDArray[Any]:
    sums: NDArray[Any] = np.multiply(means, count, out=out)
    np.rint(sums, out=sums)
    sums /= count
    return sums


def _blocks(n: int, factor: int) -> tuple[Stage, ...]:
    if factor == 1:
        return ()
    weights = np.full(min(factor, n + 1), 1 / factor)
    if factor > n:
        weights[n] = (factor - n) / factor  # One tap stands for all the padding.
    starts = range(0, n, min(factor, n))
    return (Taps(n, len(starts), starts, weights, "constant"),)


def _cast(cval: complex, dtype: np.dtype[Any]) -> complex:
    value = _checks.number("cval", cval, dtype)
    if dtype.kind in "iu" and not np.iinfo(dtype).min <= np.trunc(value) <= np.iinfo(dtype).max:
        raise ValueError(f"cval {cval!r} does not fit the image's dtype, {dtype}")
    cast: complex = np.trunc(value).item() if dtype.kind in "iu" else dtype.type(value).item()
    return cast
