"""Arrays on disk, as the input and as `out`."""

import tracemalloc

import numpy as np
import pytest
from chunked_support import CountingStore, assert_same, da, dask, stored, task_size, zarr
from peers import peer
from support import noise

from cyresample import Plan, downscale_local_mean, resample, resample_labels, resize

VOLUME = noise((40, 50, 60), "u1")
SIZE = (16, 20, 70)


@pytest.fixture
def hdf5(tmp_path):
    with peer("h5py").File(tmp_path / "volumes.h5", "w") as file:
        yield file


@pytest.fixture
def create(tmp_path, hdf5):
    """Makes an array of some kind, full of zeros."""
    names = iter("abc")

    def create(kind, shape, dtype, chunks=(8, 9, 25)):
        name = next(names)
        if kind == "memmap":
            return np.memmap(tmp_path / name, dtype, "w+", shape=shape)
        if kind.startswith("hdf5"):
            return hdf5.create_dataset(name, shape, dtype, chunks=None if "flat" in kind else True)
        shards = tuple(2 * n for n in chunks) if kind == "shards" else None
        place = {} if kind == "memory" else tmp_path / name
        return zarr.create_array(place, shape=shape, dtype=dtype, chunks=chunks, shards=shards)

    return create


KINDS = ["zarr", "shards", "memory", "hdf5", "hdf5 flat", "memmap"]


@pytest.mark.parametrize("kind", KINDS)
def test_input(kind, create):
    source = create(kind, VOLUME.shape, ">u2")
    source[...] = VOLUME
    with task_size("1 MB"):
        for function in resample, resize, resample_labels:
            result = function(source, SIZE)
            assert type(result) is np.ndarray
            assert_same(result, function(VOLUME.astype("u2"), SIZE))
        lazy = resample(source, SIZE, chunks=10)
        assert lazy.name == resample(source, SIZE, chunks=10).name
        assert_same(lazy.compute(), resample(VOLUME.astype("u2"), SIZE))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("source", [VOLUME, da.from_array(VOLUME, 21)], ids=["numpy", "dask"])
def test_out(kind, source, create):
    out = create(kind, SIZE, "u1")
    with task_size("100 kB"), dask.config.set(scheduler="threads"):
        assert resample(source, SIZE, out=out) is out
    assert_same(np.asarray(out), resample(VOLUME, SIZE))


@pytest.mark.parametrize(
    "call",
    [
        lambda array, out: resize(array, (20, 25, 20), order=3, out=out),
        lambda array, out: downscale_local_mean(array, (2, 2, 3), out=out),
        lambda array, out: resample_labels(array, (20, 25, 20), out=out),
        lambda array, out: Plan(array.shape, "u1", (20, 25, 20))(array, out),
    ],
)
def test_from_store_to_store(call, create, tmp_path):
    expected = call(VOLUME, None)
    out = create("zarr", expected.shape, expected.dtype, (16, 16, 16))
    with task_size("1 MB"):
        call(stored(tmp_path / "source", VOLUME, (20, 20, 30)), out)
    assert_same(out[...], expected)


def test_no_two_tasks_write_to_one_chunk():
    """A partial write would first read the chunk."""
    store = CountingStore(zarr.storage.MemoryStore())
    out = zarr.create_array(store, shape=(16, 20, 60), dtype="u1", chunks=(8, 10, 20))
    resample(da.from_array(VOLUME, 21), out.shape, out=out, chunks=13)
    assert store.reads.total() == 0
    assert_same(out[...], resample(VOLUME, out.shape))


@pytest.mark.parametrize("kind", ["zarr", "hdf5", "memmap"])
def test_the_input_is_never_loaded_whole(kind, create):
    source = create(kind, (2048, 64, 128), "u2", (128, 64, 64))
    source[...] = np.full(source.shape, 7, "u2")
    out = create("zarr", (512, 16, 32), "u2", (128, 16, 32))
    resample(da.ones(4), 2).compute()  # Imports take memory too.
    tracemalloc.start()
    try:
        with task_size("4 MiB"):
            small = resample(source, out.shape)
            resample(source, out.shape, out=out)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < source.size * 2 / 2
    assert (small == 7).all()
    assert (out[...] == 7).all()


def test_each_stored_chunk_is_read_once():
    store = CountingStore(zarr.storage.MemoryStore())
    source = stored(store, VOLUME, (10, 25, 20))
    store.reads.clear()
    with task_size("50 kB"):
        resample(source, SIZE, kernel="lanczos")
    assert list((+store.reads).values()) == [1] * source.nchunks


def test_an_unreadable_chunk_raises(tmp_path):
    source = stored(tmp_path, VOLUME, (20, 25, 30))
    (tmp_path / "c/1/0/1").write_bytes(b"not a chunk")
    for array in source, da.from_zarr(source):
        with pytest.raises(RuntimeError, match="decompression"):
            np.asarray(resample(array, SIZE))


@pytest.mark.parametrize("kind", ["zarr", "hdf5", "memmap"])
def test_an_out_that_does_not_suit(kind, create):
    out = create(kind, VOLUME.shape, "u1")
    with pytest.raises(ValueError, match="out has shape"):
        resample(da.from_array(VOLUME), SIZE, out=out)
    with pytest.raises(TypeError, match="out has dtype"):
        resample(VOLUME, VOLUME.shape, dtype="f4", out=out)
    with pytest.raises(ValueError, match="out overlaps"):
        resample(out, VOLUME.shape, out=out, chunks=9)
