"""The pyramid functions give scikit-image's values."""

import itertools

import numpy as np
import pytest
from scipy import ndimage
from skimage import transform
from skimage_support import assert_close, assert_matches
from support import REALS, noise

import cyresample

every_pyramid = pytest.mark.parametrize(
    "name", ["pyramid_reduce", "pyramid_expand", "pyramid_gaussian", "pyramid_laplacian"]
)


@every_pyramid
@pytest.mark.parametrize("mode", ["reflect", "wrap", "constant"])
@pytest.mark.parametrize("order", range(6))
def test_orders_and_modes(name, order, mode, backend):
    image = noise((19, 26)).round()
    for cval in (0, 1.5):
        assert_matches(name, image, order=order, mode=mode, cval=cval, backend=backend)


@every_pyramid
@pytest.mark.parametrize("preserve_range", [False, True])
@pytest.mark.parametrize("dtype", ["?", *REALS])
def test_types_and_ranges(name, dtype, preserve_range, backend):
    for options in ({}, {"order": 3, "mode": "constant", "cval": 0.5}):
        image = noise((9, 6), dtype)
        assert_matches(name, image, **options, preserve_range=preserve_range, backend=backend)


@every_pyramid
@pytest.mark.parametrize(
    ("shape", "channel_axis"),
    [((21,), None), ((1, 1), None), ((3, 9, 8), 0), ((9, 8, 3), -1), ((5, 2, 6, 4), 1)],
)
def test_ranks_and_channels(name, shape, channel_axis, backend):
    assert_matches(name, noise(shape), channel_axis=channel_axis, backend=backend)


@every_pyramid
@pytest.mark.parametrize("sigma", [None, 0, 2.5, (0.5, 2)])
@pytest.mark.parametrize("factor", [1.3, 3])
def test_factors_and_sigmas(name, factor, sigma, backend):
    options = {"upscale" if name == "pyramid_expand" else "downscale": factor, "sigma": sigma}
    assert_matches(name, noise((14, 9)), **options, backend=backend)


@pytest.mark.parametrize("name", ["pyramid_gaussian", "pyramid_laplacian"])
@pytest.mark.parametrize("max_layer", [-2, 0, 2, 9])
def test_max_layer(name, max_layer, backend):
    assert_matches(name, noise((20, 9)), max_layer, backend=backend)


def test_max_layer_may_be_a_whole_float(backend):
    assert_matches("pyramid_gaussian", noise((20, 9)), np.log2(4), backend=backend)


@pytest.mark.parametrize(("mode", "scipy_mode"), [("edge", "nearest"), ("symmetric", "reflect")])
def test_modes_that_scikit_image_lists_but_fails_on(mode, scipy_mode, backend):
    image = noise((30, 24))
    blurred = ndimage.gaussian_filter(image, 2 / 3, mode=scipy_mode)
    expected = transform.resize(blurred, (15, 12), 3, mode, anti_aliasing=False)
    assert_close(cyresample.pyramid_reduce(image, order=3, mode=mode, backend=backend), expected)
    enlarged = transform.resize(image, (60, 48), mode=mode)
    expected = ndimage.gaussian_filter(enlarged, 2 / 3, mode=scipy_mode)
    assert_close(cyresample.pyramid_expand(image, mode=mode, backend=backend), expected)


def test_integer_layers_each_come_from_the_one_before(backend):
    image = noise((33, 20), "u1")
    layers = list(cyresample.pyramid_gaussian(image, dtype=np.uint8, backend=backend))
    assert layers[0] is image
    for before, layer in itertools.pairwise(layers):
        assert layer.dtype == np.uint8
        assert np.abs(layer - transform.pyramid_reduce(before, preserve_range=True)).max() < 1


@pytest.mark.parametrize("name", ["pyramid_gaussian", "pyramid_laplacian"])
@pytest.mark.parametrize("dtype", ["f2", "f4"])
def test_narrower_float_layers(name, dtype, backend):
    image = noise((12, 9), "u1")
    layers = getattr(cyresample, name)(image, dtype=dtype, backend=backend)
    for layer, expected in zip(layers, getattr(transform, name)(image), strict=True):
        assert_close(layer, expected.astype(dtype))
