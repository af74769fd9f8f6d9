"""Reading an array that is not Dask's in blocks, and writing a result to one."""

import math
import sys
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.tokenize import tokenize
from dask.utils import parse_bytes
from numpy.typing import NDArray

from .._arrays._extras import is_a
from .._running._out import check_out, check_shape_and_type
from ._source import is_stored
from ._windows import Windows

#: Rows of an array without chunks are read at least this long, or whole.
_ROW_BYTES = 1 << 14
_FEW_BLOCKS = 4096
#: The inputs that neighbouring outputs share, over a block's length, summed over the axes.
_THIN = 1 / 8


def chunk_bytes() -> int:
    """Dask's own setting for the size of a chunk. It bounds the memory of a task."""
    return int(parse_bytes(dask.config.get("array.chunk-size")))


def grain(array: Any) -> tuple[int, ...] | None:
    """The shape of what a stored array writes as one."""
    return (getattr(array, "shards", None) or array.chunks) if is_stored(array) else None


class _Slices:
    """Shows Dask nothing but slicing. Given a memory map itself, it would copy all of it."""

    def __init__(self, array: Any) -> None:
        self._array = array
        self.shape, self.dtype, self.ndim = array.shape, array.dtype, len(array.shape)

    def __getitem__(self, index: Any) -> NDArray[Any]:
        return np.asarray(self._array[index])


def read(array: Any, named: bool, windows: Windows | None) -> Any:
    """A Dask array whose blocks are whole chunks of the store."""
    if isinstance(array, da.Array):
        if not isinstance(array._meta, np.ndarray):
            raise TypeError(f"chunks must be NumPy arrays, not {type(array._meta).__name__}")
        filled = [tuple(filter(None, lengths)) or (0,) for lengths in array.chunks]
        return array.rechunk(filled, method="tasks")
    block = _block_shape(array, windows)
    name = named and f"read-{tokenize(_identity(array), block)}"
    meta = np.empty((0,) * len(block), array.dtype)
    return da.from_array(_Slices(array), block, name, fancy=False, meta=meta)


def _block_shape(array: Any, windows: Windows | None) -> tuple[int, ...]:
    """Small blocks are resized while still in the cache. Large ones have thinner rims for their
    size, which is what stays in memory, and keep the graph small."""
    shape, item = array.shape, max(array.dtype.itemsize, 1)
    stored = array.chunks if is_stored(array) else getattr(array, "encoding", {}).get("chunksizes")
    block = list(stored or (*[1] * (len(shape) - 1), max(_ROW_BYTES // item, 1)))
    reads = [windows and windows.reads(axis) for axis in range(len(shape))]
    overlaps = [int(axis[1].max()) - 1 if axis else 0 for axis in reads]
    usual = min(max(item * math.prod(shape) / _FEW_BLOCKS, chunk_bytes() / 32), chunk_bytes() / 4)
    while rims := {a: overlaps[a] / block[a] for a, n in enumerate(shape) if block[a] < n}:
        most = chunk_bytes() / 2 if sum(rims.values()) > _THIN else usual
        if 2 * item * math.prod(map(min, block, shape)) > most:
            break
        block[max(rims, key=lambda a: (rims[a], -block[a], a))] *= 2
    return tuple(block)


def _identity(array: Any) -> object:
    if is_a(array, "h5py", "Dataset"):  # It cannot be pickled, which is how Dask tells most apart.
        return array.id.fileno, array.file.filename, array.name, array.shape, array.dtype
    return array


def check_target(out: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if is_stored(out):
        check_shape_and_type(out, shape, dtype)
    else:
        check_out(out, np.empty(0), shape, dtype)


def write(result: Any, out: Any, source: Any) -> Any:
    """Compute a result into `out`, or into a new NumPy array, and return that."""
    if out is None:
        out = np.empty(result.shape, result.dtype)
    elif isinstance(out, np.ndarray) and isinstance(source, np.ndarray):
        check_out(out, source, result.shape, result.dtype)
    elif is_stored(out) and is_stored(source) and _place(out) == _place(source):
        raise ValueError("out overlaps the input")
    # Another process would write to its own copy of `out`, or be sent all of `source`.
    scheduler = dask.base.get_scheduler(collections=[result])
    travels = isinstance(source, da.Array) or _is_shared(source)
    if scheduler in (dask.local.get_sync, dask.threaded.get) or (travels and _is_shared(out)):
        da.store(result, out, lock=False)
    elif travels and is_a(getattr(scheduler, "__self__", None), "distributed", "Client"):
        result = result.persist()
        regions = da.core.slices_from_chunks(result.chunks)
        for region, block in zip(regions, result.to_delayed(False).flat, strict=True):
            out[region] = block.compute()
    else:
        da.store(result, out, lock=False, scheduler="threads")
    return out


def _place(array: Any) -> object:
    return str(array.store_path) if is_a(array, "zarr", "Array") else array.id


def _is_shared(array: Any) -> bool:
    """Whether a pickled copy of the array stands for the same samples."""
    if not is_a(array, "zarr", "Array"):
        return False
    storage, store = sys.modules["zarr.storage"], array.store
    while isinstance(store, storage.WrapperStore):
        store = store._store
    if isinstance(store, storage.FsspecStore):
        return "memory" not in getattr(store.fs, "sync_fs", store.fs).protocol
    return isinstance(store, storage.LocalStore | storage.ObjectStore)
