"""`resample_labels`, for arrays of ids, which must not be averaged."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _backends, _threads
from ._arguments import as_array, one_of
from ._chunked import PLAIN_OUT, Chunks, Source, as_source
from ._geometry import lay_lines
from ._memo import prepared
from ._program import check_out, native
from ._request import Options, Request
from ._resample import resample

_CELLS_PER_THREAD = 1 << 18


def resample_labels(
    labels: ArrayLike,
    size: int | Sequence[int] | Mapping[Any, int] | None = None,
    *,
    scale: float | Sequence[float] | Mapping[Any, float] | None = None,
    axes: int | str | Sequence[int | str] | None = None,
    method: str = "majority",
    out: Any = None,
    chunks: Chunks = None,
    threads: int | None = None,
    backend: str | None = None,
) -> Any:
    """Resize a segmentation or a mask, on the same grid as `resample` gives its image.

    Parameters
    ----------
    labels : array_like
        Integer or bool ids, of any rank and layout. A palette image gives its indices. Arrays of
        Dask, Zarr, h5py and xarray are treated as in `resample`.
    size, scale, axes : optional
        As in `resample`. A single number is for the first two axes, unless `axes` names others.
    method : {"majority", "nearest"}
        "majority" gives each output the id that covers most of its area, or the smallest of
        those that tie. "nearest" gives it the id under its centre.
    out, chunks, threads, backend : optional
        As in `resample`, except that there is no "cuda" backend.

    Returns
    -------
    numpy.ndarray
        `out`, or a new array of the same type in native byte order. Its axes lie in memory in the
        same order as those of `labels`.

    Examples
    --------
    >>> resample_labels([[3, 3], [3, 8]], (1, 1))
    array([[3]])
    >>> resample_labels([7, 2, 7, 5, 9, 4], 2)
    array([7, 4])
    >>> resample_labels([7, 2, 7, 5, 9, 4], 2, method="nearest")
    array([2, 9])
    """
    one_of("method", method, ("majority", "nearest"))
    if type(labels) is not np.ndarray or chunks is not None or type(out) not in PLAIN_OUT:
        if source := as_source("labels", labels, out, chunks):
            axes, size, scale = source.on_axes(axes, size, scale)
            job = prepared(_prepare, source.shape, source.dtype, size, scale, axes, backend)
            if method == "majority" and not job.only_repeats:
                return _vote_in_chunks(source, job, out, threads, backend)
            options: Any = {"out": out, "chunks": chunks, "threads": threads, "backend": backend}
            return resample(labels, job.shape, kernel="nearest", **options)
        is_palette = getattr(labels, "mode", None) == "P"
        labels = as_array("labels", np.asarray(labels) if is_palette else labels)
    job = prepared(_prepare, labels.shape, labels.dtype, size, scale, axes, backend)
    if threads is not None:
        threads = _threads.checked(threads)
    if out is not None:
        check_out(out, labels, job.shape, job.dtype)

    # Both methods treat all axes alike, so they can be given them in memory order.
    order = _memory_order(labels)
    ids, shape = labels.transpose(order), tuple([job.shape[axis] for axis in order])
    if out is None:
        out = np.empty(shape, job.dtype).transpose([order.index(a) for a in range(len(order))])
    target = out.transpose(order)
    if method == "nearest" or (job.only_repeats and job.backend != "reference"):
        resample(ids, shape, kernel="nearest", out=target, threads=threads, backend=job.backend)
    else:
        useful = job.useful_threads
        whole = tuple([(n, m, 0) for n, m in zip(ids.shape, shape, strict=True)])
        count = min(useful, threads or _threads.default()) if useful > 1 else 1
        _backends.vote(ids, target, whole, count, job.backend)
    return out


class _Job(NamedTuple):
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    backend: str
    only_repeats: bool  #: Each output lies within one cell, so there is nothing to vote on.
    useful_threads: int
    nbytes: int = 0


def _vote_in_chunks(
    source: Source, job: _Job, out: Any, threads: int | None, backend: str | None
) -> Any:
    from ._chunked._windows import Voting

    def directly(labels: NDArray[Any], out: Any) -> Any:
        return resample_labels(labels, job.shape, out=out, threads=threads, backend=backend)

    windows = Voting(source.shape, job.shape, job.dtype, backend, threads)
    return source.resize(directly, windows, lay_lines("centers", source.shape, job.shape), out)


def _prepare(
    shape: tuple[int, ...],
    dtype: np.dtype[Any],
    size: Any,
    scale: Any,
    axes: Any,
    backend: str | None,
) -> _Job:
    if not shape or 0 in shape:
        raise ValueError(f"labels has nothing to resize: its shape is {shape}")
    if dtype.kind not in "biu":
        raise TypeError(f"labels must hold integers or bools, not {dtype}")
    options = Options(Request(len(shape), dtype, size, scale, axes, "nearest"))
    out_shape = options.recipe(shape, runs=False).out_shape
    if (backend := _backends.choose(backend)) == "cuda":
        raise ValueError("backend 'cuda' cannot resize labels")
    only_repeats = all(m % n == 0 for n, m in zip(shape, out_shape, strict=True))
    cells = math.prod(map(max, shape, out_shape))
    threads = min(cells // _CELLS_PER_THREAD, _threads.MAX_THREADS)
    return _Job(out_shape, native(dtype), backend, only_repeats, threads)


def _memory_order(array: NDArray[Any]) -> list[int]:
    """The axes from the outermost to the innermost. One that is broadcast counts as outermost."""
    axes = list(range(array.ndim))
    if array.flags.c_contiguous:
        return axes
    if array.flags.f_contiguous:
        return axes[::-1]
    strides = [abs(stride) or math.inf for stride in array.strides]
    return sorted(axes, key=strides.__getitem__, reverse=True)
