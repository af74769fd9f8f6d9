"""`multiscale`, a pyramid as OME-Zarr stores one."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ._arguments._axes import resized_axes
from ._arguments._scalars import whole
from ._arrays._kinds import hold
from ._chunked import Chunks, as_source
from ._labels import resample_labels
from ._model._kernel import Kernel
from ._resample import resample


class Level(NamedTuple):
    """One level of a `multiscale` pyramid.

    Along each axis, its sample ``i`` lies at ``translation + scale * i``, where the input's sample
    ``j`` lies at ``j``. For OME-Zarr, multiply both by the spacing of the input's samples.
    """

    array: Any  #: The samples.
    scale: tuple[float, ...]  #: One entry for every axis of the array.
    translation: tuple[float, ...]  #: Likewise.


def multiscale(
    array: Any,
    levels: int,
    *,
    axes: int | str | Sequence[int | str],
    labels: bool = False,
    kernel: str | Kernel = "area",
    chunks: Chunks = None,
    threads: int | None = None,
    backend: str | None = None,
) -> list[Level]:
    """Halve an array again and again, keeping its dtype.

    Every level covers the same extent. An odd length is rounded up, so its scale is a little
    under twice the last. Each level is made from the one before.

    Parameters
    ----------
    array : array_like
        Anything that `resample` takes. The levels of a Dask, Zarr or HDF5 array are Dask arrays,
        and computing them together reads it once.
    levels : int
        How many levels, of which the first is `array` at its own size.
    axes : int, str or a sequence of them
        The axes to halve. Those of a DataArray may be named.
    labels : bool
        The values are ids, which vote as in `resample_labels`.
    kernel : str or Kernel
        As in `resample`, unless `labels` is set. The default is the mean of the cells covered.
    chunks, threads, backend : optional
        As in `resample`. `chunks` is for every level, so it must not list single chunks.

    Returns
    -------
    list of Level
        From the largest to the smallest.

    Examples
    --------
    >>> for level in multiscale(np.zeros((3, 8, 5), np.uint8), 3, axes=(1, 2)):
    ...     print(level.array.shape, level.scale, level.translation)
    (3, 8, 5) (1.0, 1.0, 1.0) (0.0, 0.0, 0.0)
    (3, 4, 3) (1.0, 2.0, 1.6666666666666667) (0.0, 0.5, 0.33333333333333337)
    (3, 2, 2) (1.0, 4.0, 2.5) (0.0, 1.5, 0.75)
    """
    if (count := whole("levels", levels)) < 1:
        raise ValueError(f"levels must be at least 1, not {levels!r}")
    if axes is None:
        raise TypeError("axes must name the axes to halve")
    if source := as_source("array", array, None, chunks):
        first, (axes,) = source.shape, source.on_axes(axes)
        if chunks is not None or not isinstance(source.data, np.ndarray):
            data = source.blocks()
            data = data if chunks is None else data.rechunk(source.chunks)
            array = data if source.labelled is None else array.copy(deep=False, data=data)
    else:
        first = np.shape(array) if labels else hold(array, backend)[0].array.shape
        array = np.asarray(array) if isinstance(array, list | tuple) else array
    halved = resized_axes("levels", None, axes, len(first))

    pyramid, shape = [], first
    for index in range(count):
        if index:
            shape = tuple([-(-n // 2) if a in halved else n for a, n in enumerate(shape)])
            size = [shape[axis] for axis in halved]
            options: Any = {"axes": halved, "threads": threads, "backend": backend}
            if labels:
                array = resample_labels(array, size, chunks=chunks, **options)
            else:
                array = resample(array, size, kernel=kernel, chunks=chunks, **options)
        scale = tuple([n / max(m, 1) for n, m in zip(first, shape, strict=True)])
        pyramid.append(Level(array, scale, tuple([(step - 1) / 2 for step in scale])))
    return pyramid
