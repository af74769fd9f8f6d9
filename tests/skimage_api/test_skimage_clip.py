"""`clip` gives scikit-image's bounds on each of its routes: large inputs are scanned last."""

import numpy as np
import pytest
from skimage import transform
from skimage_support import assert_close, assert_matches
from support import noise

from cyresample import pyramid_expand, pyramid_reduce, resize

#: An input that is scanned before the resize, and one that is scanned only if need be.
ROUTES = pytest.mark.parametrize(("shape", "size"), [((23, 31), (40, 17)), ((730, 730), (97, 61))])


def steps(shape, low, high, dtype):
    image = np.full(shape, low, dtype)
    image[shape[0] // 3 :, : shape[1] // 2] = high
    return image


@ROUTES
@pytest.mark.parametrize("order", [1, 3])
@pytest.mark.parametrize(("value", "dtype"), [(255, "u1"), (77, "u1"), (0.1, "f4"), (1 / 3, "f8")])
def test_flat_stays_exactly_flat(shape, size, value, dtype, order, backend):
    image = np.full(shape, value, dtype)
    level = transform.resize(image[:1, :1], (1, 1))
    for mode in ("reflect", "constant"):
        assert np.all(resize(image, size, order, mode, cval=-1, backend=backend) == level)


@ROUTES
@pytest.mark.parametrize("order", [1, 3])
@pytest.mark.parametrize(
    ("low", "high", "dtype"), [(0, 255, "u1"), (20, 200, "u1"), (-128, 5, "i1"), (0.2, 0.7, "f4")]
)
def test_hard_edges_stay_within_the_input(shape, size, low, high, dtype, order, backend):
    image = steps(shape, low, high, dtype)
    actual = resize(image, size, order, backend=backend)
    assert_close(actual, transform.resize(image, size, order))
    converted = transform.resize(image, shape)
    assert converted.min() <= actual.min()
    assert actual.max() <= converted.max()


@ROUTES
def test_a_far_away_extreme_sets_the_bound(shape, size, backend):
    image = steps(shape, 0.2, 0.7, "f8")
    image[0, -1] = 5
    assert_matches("resize", image, size, 3, anti_aliasing=False, backend=backend)


@ROUTES
def test_noise_needs_no_clip(shape, size, backend):
    assert_matches("resize", noise(shape, "u1"), size, backend=backend)


@ROUTES
@pytest.mark.parametrize("cval", [0, 0.495, 0.7, 1.005, 2])
def test_bounds_widen_only_to_a_cval_that_the_result_reaches(shape, size, cval, backend):
    assert_matches("resize", steps(shape, 0.5, 1, "f8"), size, 3, "constant", cval, backend=backend)


@ROUTES
@pytest.mark.parametrize("mode", ["reflect", "constant"])
@pytest.mark.parametrize("dtype", ["u1", "i2", "i8"])
def test_integer_results(shape, size, dtype, mode, backend):
    image = steps(shape, 20, 200, dtype)
    actual = resize(image, size, 3, mode, dtype=dtype, backend=backend)
    assert np.abs(actual - transform.resize(image, size, 3, mode, preserve_range=True)).max() < 1
    assert (actual.min(), actual.max()) == (20, 200)


def test_wide_integers_are_clipped_exactly(backend):
    image = np.full((6, 6), 2**62 + 1)
    assert np.all(resize(image, (9, 4), 3, dtype=image.dtype, backend=backend) == 2**62 + 1)


def test_bounds_beyond_the_result_type_saturate(backend):
    image = np.array([-np.inf, *[0] * 80, 1e9, 1e9])
    assert resize(image, (99,), 1, "constant", dtype="u1", backend=backend).max() == 255
    image[0] = 1
    assert resize(image, (99,), 1, "constant", -1, dtype="f2", backend=backend).max() == np.inf


@ROUTES
def test_bounds_ignore_nan(shape, size, backend):
    image = np.ones(shape)
    image[5, 5] = np.nan
    actual = resize(image, size, mode="constant", backend=backend)
    assert np.isnan(actual).any()
    assert np.nanmin(actual) == np.nanmax(actual) == 1


def test_all_nan_warns(backend):
    with pytest.warns(RuntimeWarning, match="All-NaN") as caught:
        assert np.isnan(resize(np.full((4, 4), np.nan), (3, 3), backend=backend)).all()
    assert caught[0].filename == __file__


@pytest.mark.parametrize("function", [pyramid_reduce, pyramid_expand])
def test_white_stays_white_in_a_pyramid(function, backend):
    assert np.all(function(np.full((21, 30), 255, np.uint8), 1.7, backend=backend) == 1)
