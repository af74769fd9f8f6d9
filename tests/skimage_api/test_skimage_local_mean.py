"""`resize_local_mean` and `downscale_local_mean` give scikit-image's values."""

import numpy as np
import pytest
from skimage import transform
from skimage_support import assert_close, assert_matches
from support import REALS, noise

from cyresample import downscale_local_mean, resize_local_mean


@pytest.mark.parametrize("grid_mode", [True, False])
def test_areas_at_every_rank(grid_mode, backend):
    rng = np.random.default_rng(1)
    for case in range(80):
        rank = 1 + case % 4
        image = noise(rng.integers(2, 14, rank), seed=case)
        shape = tuple(rng.integers(1, 14, rank).tolist())
        assert_matches("resize_local_mean", image, shape, grid_mode, backend=backend)


@pytest.mark.parametrize("preserve_range", [False, True])
@pytest.mark.parametrize("dtype", ["?", *REALS])
def test_area_types(dtype, preserve_range, backend):
    image = noise((9, 8, 3), dtype)
    for shape in [(4, 11), (9, 8)]:
        options = {"preserve_range": preserve_range, "backend": backend}
        assert_matches("resize_local_mean", image, shape, **options)


@pytest.mark.parametrize("channel_axis", [0, 1, 2, -1, -2])
def test_output_shape_may_keep_or_leave_out_the_channels(channel_axis, backend):
    image = noise((6, 7, 8))
    expected = transform.resize_local_mean(image, (4, 9), channel_axis=channel_axis)
    for shape in [(4, 9), expected.shape]:
        actual = resize_local_mean(image, shape, channel_axis=channel_axis, backend=backend)
        assert_close(actual, expected)


@pytest.mark.parametrize("grid_mode", [True, False])
def test_single_samples_and_new_axes_are_repeated(grid_mode, backend):
    actual = resize_local_mean([[1.0, 3.0]], (3, 2, 4), grid_mode, backend=backend)
    assert_close(actual, np.broadcast_to([[1.0], [3.0]], (3, 2, 4)))


def test_an_unchanged_shape_gives_a_copy(backend):
    image = noise((4, 4))
    assert not np.shares_memory(resize_local_mean(image, (4, 4), backend=backend), image)


def test_nan_stays_in_its_area(backend):
    image = noise((6, 6))
    image[2, 3] = np.nan
    for actual in (
        resize_local_mean(image, (3, 3), backend=backend),
        downscale_local_mean(image, 2, backend=backend),
    ):
        assert np.argwhere(np.isnan(actual)).tolist() == [[1, 1]]


@pytest.mark.parametrize("cval", [0, 0.75])
def test_blocks_at_every_rank(cval, backend):
    rng = np.random.default_rng(2)
    for case in range(60):
        rank = 1 + case % 4
        image = noise(rng.integers(1, 12, rank), seed=case)
        factors = tuple(rng.integers(1, 7, rank).tolist()) if case % 3 else int(rng.integers(1, 5))
        assert_matches("downscale_local_mean", image, factors, cval, backend=backend)


@pytest.mark.parametrize("cval", [0, 1, 0.75, 1.75])
@pytest.mark.parametrize("dtype", ["?", *REALS, "c8", "c16"])
def test_block_types_and_the_cast_of_cval(dtype, cval, backend):
    image = noise((9, 8, 3), dtype)
    scale = float(np.iinfo(dtype).max) if image.dtype.kind in "iu" else 1.0
    assert_matches("downscale_local_mean", image, (2, 3, 1), cval, backend=backend, scale=scale)


def test_cval_need_not_fit_where_nothing_is_padded(backend):
    assert_matches("downscale_local_mean", noise((4, 6), "u1"), 2, np.nan, backend=backend)


def test_a_huge_block_is_mostly_padding(backend):
    actual = downscale_local_mean(np.array([1e12, 2e12]), 10**12, 4, backend=backend)
    assert_close(actual, np.array([7.0]))


@pytest.mark.parametrize("factor", [2, 3, 5, 6, 10])
def test_the_mean_of_equal_integers_is_whole(factor, backend):
    levels = np.arange(256, dtype=np.uint8).reshape(16, 16)
    image = levels.repeat(factor, 0).repeat(factor, 1)
    np.testing.assert_array_equal(downscale_local_mean(image, factor, backend=backend), levels)
