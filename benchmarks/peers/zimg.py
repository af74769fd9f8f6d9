"""zimg, on single planes, with its filter graph built beforehand."""

import ctypes
import weakref
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from .. import native
from ..jobs import Array, Job
from ..options import Options
from . import Entry

_library = native.load(Path(__file__).with_suffix(".c"), "-lzimg")
_library.build.restype = ctypes.c_void_p

_ALIGNMENT = 64
_TYPES = {"uint8": 0, "uint16": 1, "float32": 3}  # zimg_pixel_type_e
_FILTERS = {"nearest": 0, "linear": 1, "cubic": 2, "lanczos": 5}  # zimg_resample_filter_e


def version() -> str:
    parts = [ctypes.c_uint() for _ in range(3)]
    _library.zimg_get_version_info(*map(ctypes.byref, parts))
    return ".".join(str(part.value) for part in parts)


def entries(job: Job, array: Array, options: Options) -> Iterator[Entry]:
    if array.ndim != 2 or job.kernel not in _FILTERS or not job.suits(antialias=True):
        return
    settings = _TYPES[job.dtype], _FILTERS[job.kernel], not options.avx2
    graph = ctypes.c_void_p(_library.build(*job.sides, *job.size, *settings))
    if not graph:
        raise RuntimeError(f"zimg refuses {job}")
    weakref.finalize(graph, _library.zimg_filter_graph_free, ctypes.c_void_p(graph.value))
    scratch_bytes = ctypes.c_size_t()
    _library.zimg_filter_graph_get_tmp_size(graph, ctypes.byref(scratch_bytes))
    scratch = _aligned(1, scratch_bytes.value, "uint8")
    source, out = _aligned(*job.sides, job.dtype), _aligned(*job.size, job.dtype)
    source[:] = array
    arguments = graph, *_plane(source), *_plane(out), native.pointer(scratch)
    yield Entry(partial(_library.run, *arguments), lambda _: out)


def _plane(array: Array) -> tuple[ctypes.c_void_p, ctypes.c_ssize_t]:
    return native.pointer(array), ctypes.c_ssize_t(array.strides[0])


def _aligned(height: int, width: int, dtype: str) -> Array:
    """Zeros whose every row starts on a boundary."""
    itemsize = np.dtype(dtype).itemsize
    stride = width * itemsize + -width * itemsize % _ALIGNMENT
    memory = np.zeros(height * stride + _ALIGNMENT, np.uint8)
    offset = -memory.ctypes.data % _ALIGNMENT
    return np.ndarray((height, width), dtype, memory, offset, (stride, itemsize))
