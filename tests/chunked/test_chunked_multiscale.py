"""The levels of a pyramid, and where their samples lie."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from chunked_support import CountingStore, assert_same, da, dask, stored, task_size, watched, zarr
from peers import peer
from support import noise

from cyresample import multiscale, resample_labels

VOLUME = noise((2, 45, 64), "u2")


def test_levels_are_means_in_the_same_type():
    levels = multiscale(np.array([[0, 4, 8, 8], [8, 12, 0, 0]], np.uint8), 4, axes=(0, 1))
    assert [level.array.tolist() for level in levels[1:]] == [[[6, 4]], [[5]], [[5]]]
    assert {level.array.dtype for level in levels} == {np.dtype(np.uint8)}
    assert [level.scale for level in levels] == [(1, 1), (2, 2), (2, 4), (2, 4)]
    assert levels[2].translation == (0.5, 1.5)


@pytest.mark.parametrize("length", [256, 255, 201, 129])
def test_each_sample_is_where_its_level_says(length):
    for array, (scale,), (translation,) in multiscale(np.arange(float(length)), 5, axes=0):
        positions = translation + scale * np.arange(len(array))
        np.testing.assert_allclose(array, positions, atol=0.04 * scale)
        assert positions.mean() == pytest.approx((length - 1) / 2)


def test_labels_vote():
    labels = VOLUME % 3 * 100
    first, second, third = (x.array for x in multiscale(labels, 3, axes=(1, 2), labels=True))
    assert first is labels
    assert_same(second, resample_labels(labels, (23, 32), axes=(1, 2)))
    assert_same(third, resample_labels(second, (12, 16), axes=(1, 2)))


@pytest.mark.parametrize("labels", [False, True])
def test_computing_all_levels_reads_the_source_once(labels):
    array, reads = watched(VOLUME, (1, 16, 16))
    levels = multiscale(array, 4, axes=(-2, -1), labels=labels)
    assert not reads
    computed = dask.compute(*[level.array for level in levels])
    assert list(reads.values()) == [1] * array.npartitions
    direct = multiscale(VOLUME, 4, axes=(1, 2), labels=labels)
    for actual, lazy, expected in zip(computed, levels, direct, strict=True):
        assert_same(actual, expected.array)
        assert lazy[1:] == expected[1:]


def test_storing_all_levels_reads_a_store_once():
    store = CountingStore(zarr.storage.MemoryStore())
    source = stored(store, VOLUME, (1, 16, 16))
    store.reads.clear()
    with task_size("4 kB"):
        arrays = [level.array for level in multiscale(source, 3, axes=(1, 2), chunks=(1, 16, 16))]
    targets = [np.empty(array.shape, array.dtype) for array in arrays]
    da.store(arrays, targets)
    assert list((+store.reads).values()) == [1] * source.nchunks
    assert {array.chunksize[2] for array in arrays} == {16}
    assert_same(targets[2], multiscale(VOLUME, 3, axes=(1, 2))[2].array)


def test_a_data_array():
    image = peer("xarray").DataArray(VOLUME, {"y": np.arange(45)}, ("c", "y", "x")).chunk(y=20)
    for array, scale, translation in multiscale(image, 3, axes=("y", "x")):
        assert isinstance(array.data, da.Array)
        np.testing.assert_allclose(array.y, translation[1] + scale[1] * np.arange(array.shape[1]))


@pytest.mark.parametrize(
    ("levels", "axes", "message"), [(0, 1, "levels"), (1.5, 1, "levels"), (1, 3, "axes")]
)
def test_bad_arguments(levels, axes, message):
    with pytest.raises(ValueError, match=message):
        multiscale(VOLUME, levels, axes=axes)


def test_the_example_writes_an_ome_zarr(tmp_path, monkeypatch):
    ngff_zarr, folder = peer("ngff_zarr"), str(tmp_path / "volume.ome.zarr")
    monkeypatch.setattr(sys, "argv", ["", folder])
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/ome_zarr_pyramid.py"))
    expected = multiscale(example["volume"].compute(), 4, axes=(0, 1, 2))
    for image, level in zip(ngff_zarr.from_ome_zarr(folder).images, expected, strict=True):
        assert_same(image.data.compute(), level.array)
        assert list(image.scale.values()) == (example["spacing"] * level.scale).tolist()
        assert list(image.translation.values()) == (example["spacing"] * level.translation).tolist()
