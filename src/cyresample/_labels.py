"""`resample_labels`, for arrays of ids, which must not be averaged."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments._request import Options, Request
from ._arguments._scalars import one_of
from ._arrays._admission import view_on_host
from ._arrays._tensors import is_host_tensor, run_for_tensor
from ._chunked import PLAIN_OUT, Chunks, Source, as_source
from ._model._dtypes import native
from ._model._geometry import lay_lines
from ._resample import resample
from ._running import _backends, _threads
from ._running._memo import prepared
from ._running._out import check_out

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
        Integer or bool ids, of any rank and layout. A palette image gives its indices. CPU
        tensors and arrays of Dask, Zarr, h5py and xarray are treated as in `resample`.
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
            job = prepared(_Job, source.shape, source.dtype, size, scale, axes, method, backend)
            if job.votes:
                return _vote_in_chunks(source, job, out, threads, backend)
            options: Any = {"out": out, "chunks": chunks, "threads": threads, "backend": backend}
            return resample(labels, job.shape, kernel="nearest", **options)
        if is_host_tensor(labels):
            ids = view_on_host("labels", labels)
            job = prepared(_Job, ids.shape, ids.dtype, size, scale, axes, method, backend)
            return run_for_tensor(job.run, ids, out, threads)
        is_palette = getattr(labels, "mode", None) == "P"
        labels = view_on_host("labels", np.asarray(labels) if is_palette else labels)
    job = prepared(_Job, labels.shape, labels.dtype, size, scale, axes, method, backend)
    return job.run(labels, out, threads)


class _Job:
    nbytes = 0

    def __init__(
        self,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        size: Any,
        scale: Any,
        axes: Any,
        method: str,
        backend: str | None,
    ) -> None:
        if not shape or 0 in shape:
            raise ValueError(f"labels has nothing to resize: its shape is {shape}")
        if dtype.kind not in "biu":
            raise TypeError(f"labels must hold integers or bools, not {dtype}")
        options = Options(Request(len(shape), dtype, size, scale, axes, "nearest"))
        self.shape, self.dtype = options.recipe(shape, runs=False).out_shape, native(dtype)
        self._backend = _backends.choose(backend)
        if self._backend == "cuda":
            raise ValueError("backend 'cuda' cannot resize labels")
        # Where each output lies within one cell, there is nothing to vote on. The reference votes
        # even so, to check that.
        only_repeats = all(m % n == 0 for n, m in zip(shape, self.shape, strict=True))
        self.votes = method == "majority" and (not only_repeats or self._backend == "reference")
        self._useful_threads = max(math.prod(map(max, shape, self.shape)) // _CELLS_PER_THREAD, 1)

    def run(
        self, labels: NDArray[Any], out: NDArray[Any] | None, threads: int | None
    ) -> NDArray[Any]:
        if out is not None:
            check_out(out, labels, self.shape, self.dtype)
        # Both methods treat all axes alike, so they can be given them in memory order.
        order = _memory_order(labels)
        ids, shape = labels.transpose(order), tuple([self.shape[axis] for axis in order])
        if out is None:
            out = np.empty(shape, self.dtype).transpose([order.index(a) for a in range(len(order))])
        target = out.transpose(order)
        if self.votes:
            whole = tuple([(n, m, 0) for n, m in zip(ids.shape, shape, strict=True)])
            count = _threads.count(threads, self._useful_threads)
            _backends.vote(ids, target, whole, count, self._backend)
        else:
            resample(
                ids, shape, kernel="nearest", out=target, threads=threads, backend=self._backend
            )
        return out


def _vote_in_chunks(
    source: Source, job: _Job, out: Any, threads: int | None, backend: str | None
) -> Any:
    from ._chunked._windows import Voting

    windows = Voting(source.shape, job.shape, job.dtype, backend, threads)
    lines = lay_lines("centers", source.shape, job.shape)
    return source.resize(lambda ids, into: job.run(ids, into, threads), windows, lines, out)


def _memory_order(array: NDArray[Any]) -> list[int]:
    """The axes from the outermost to the innermost. One that is broadcast counts as outermost."""
    axes = list(range(array.ndim))
    if array.flags.c_contiguous:
        return axes
    if array.flags.f_contiguous:
        return axes[::-1]
    strides = [abs(stride) or math.inf for stride in array.strides]
    return sorted(axes, key=strides.__getitem__, reverse=True)
