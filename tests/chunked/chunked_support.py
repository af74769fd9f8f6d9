"""Dask arrays and stores that tell what is read from them, and a comparison with NumPy arrays."""

import collections

import numpy as np
from peers import peer

dask, da, zarr = peer("dask"), peer("dask.array"), peer("zarr")


def task_size(size):
    """Small sizes give small arrays the graphs that large ones get."""
    return dask.config.set({"array.chunk-size": size})


def kinds_of_task(array):
    return set(map(dask.utils.key_split, array.dask))


def assert_same(actual, expected):
    """Bit for bit for 8-bit results and copies, and otherwise to rounding."""
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if actual.dtype.kind in "fc":
        rounding = 8 * np.finfo(actual.dtype).eps
        largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
        np.testing.assert_allclose(actual, expected, 0, rounding * largest)
    else:
        np.testing.assert_array_equal(actual, expected)


def agrees(function, array, blocks, *arguments, chunks=None, **options):
    """Checks the lazy result against the direct one, and returns it."""
    lazy = function(da.from_array(array, blocks), *arguments, chunks=chunks, **options)
    expected = function(array, *arguments, **options)
    assert (type(lazy), lazy.shape, lazy.dtype) == (da.Array, expected.shape, expected.dtype)
    assert_same(lazy.compute(), expected)
    return lazy


def watched(array, blocks):
    """A Dask array, and a count of how often each of its blocks has been read."""
    reads = collections.Counter()

    def note(block, block_id):
        reads[block_id] += 1
        return block

    lazy = da.from_array(array, blocks)
    return lazy.map_blocks(note, meta=lazy._meta), reads


class CountingStore(zarr.storage.WrapperStore):
    def __init__(self, store):
        super().__init__(store)
        self.reads = collections.Counter()

    async def get(self, key, prototype, byte_range=None):
        self.reads[key] += key.startswith("c/")
        return await super().get(key, prototype, byte_range)


def stored(place, array, chunks, **options):
    store = zarr.create_array(place, shape=array.shape, dtype=array.dtype, chunks=chunks, **options)
    store[...] = array
    return store
