"""The floor of a job: reading the rows that it needs, and filling its output."""

import ctypes
import functools
from pathlib import Path

import numpy as np

from . import native
from .expected import Dialect, matrix
from .jobs import Array, Job
from .timing import Call


@functools.cache
def _library() -> ctypes.CDLL:
    return native.load(Path(__file__).with_suffix(".c"), "-march=native", "-funroll-loops")


def floor_call(job: Job, array: Array) -> Call:
    needed = np.ones(job.shape[: job.batch], bool)
    for index in range(len(job.size) - 1):
        weights, _ = matrix(job, index, Dialect())
        needed = np.logical_and.outer(needed, weights.any(axis=0))
    changes = np.diff(needed.ravel(), prepend=False, append=False).nonzero()[0]
    spans = changes.astype(np.int64) * (array.nbytes // needed.size)
    return _call(array, spans, np.empty(job.out_shape, job.dtype))


def traffic_call(read: int, written: int) -> Call:
    """The floor of any call that reads and writes so many bytes."""
    return _call(
        np.ones(read, np.uint8), np.array([0, read], np.int64), np.empty(written, np.uint8)
    )


def _call(array: Array, spans: Array, out: Array) -> Call:
    return functools.partial(
        _library().read_and_fill,
        native.pointer(array),
        native.pointer(spans),
        ctypes.c_size_t(len(spans) // 2),
        native.pointer(out),
        ctypes.c_size_t(out.nbytes),
    )
