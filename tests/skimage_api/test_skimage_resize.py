"""`resize` and `rescale` give scikit-image's values."""

import numpy as np
import pytest
from skimage import data, transform
from skimage_support import MODES, assert_close, assert_matches
from support import INTEGERS, REALS, noise

from cyresample import rescale, resize


def their_resize(image, shape, order, mode, **options):
    """scikit-image's result, by a route that avoids SciPy's error on short symmetric axes."""
    if mode != "symmetric" or order < 2:
        return transform.resize(image, shape, order, mode, **options)
    period = np.pad(image, [(0, n) for n in image.shape], "symmetric")
    doubled = transform.resize(period, [2 * m for m in shape], order, "wrap", **options)
    return doubled[tuple(map(slice, shape))]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("order", range(6))
def test_random_shapes_of_every_rank(order, mode, backend):
    rng = np.random.default_rng([order, MODES.index(mode)])
    for case in range(24):
        rank = 1 + case % 4
        lengths = [1, 2, 3, 5, 8, 13, 31, 90][: 9 - rank]
        image = noise(rng.choice(lengths, rank), "f4" if case % 3 == 0 else "f8", case)
        shape = tuple(rng.choice(lengths, rank).tolist())
        options = {
            "cval": rng.choice([0, 0.5, 1.25]),
            "clip": bool(rng.integers(2)),
            "anti_aliasing": [None, False, True][rng.integers(3)],
        }
        actual = resize(image, shape, order, mode, **options, backend=backend)
        assert_close(actual, their_resize(image, shape, order, mode, **options))


@pytest.mark.parametrize("preserve_range", [False, True])
@pytest.mark.parametrize("order", [None, 1, 3])
@pytest.mark.parametrize("dtype", REALS)
def test_types_and_ranges(dtype, order, preserve_range, backend):
    image = noise((17, 12, 3), dtype)
    for mode in ("reflect", "constant"):
        options = {"mode": mode, "cval": 0.25, "preserve_range": preserve_range}
        assert_matches("resize", image, (7, 20), order, **options, backend=backend)


@pytest.mark.parametrize("dtype", ["?", *INTEGERS[:6], "f2", "f4", "f8"])
def test_order_0_keeps_type_and_range(dtype, backend):
    assert_matches("resize", noise((17, 12, 3), dtype), (7, 20), 0, backend=backend)


def test_bool_defaults_to_order_0(backend):
    assert_matches("resize", noise((9, 9), bool), (4, 20), backend=backend)


def test_nearest_ties_fall_as_in_scikit_image(backend):
    for n in (2, 6, 14, 26, 30, 58):
        for m in range(1, 65):
            assert_matches("resize", np.arange(n), (m,), 0, backend=backend)


@pytest.mark.parametrize("order", [0, 1, 3])
@pytest.mark.parametrize("shape", [(56, 75), (333, 480)])
def test_photograph(shape, order, backend):
    assert_matches("resize", data.chelsea()[..., :2], shape, order, backend=backend)


@pytest.mark.parametrize(
    "shape", [(6,), [6, 4], (6, 4, 2), (6, 4, 1, 3), (2.5, 3.5), (4.5, 0.6), np.array([13.4, 7.0])]
)
@pytest.mark.parametrize("mode", ["reflect", "constant"])
def test_forms_of_output_shape(shape, mode, backend):
    assert_matches("resize", noise((11, 7)), shape, mode=mode, clip=False, backend=backend)


def test_half_sizes_round_as_in_scikit_image(backend):
    for n in range(1, 30):
        for size in (1.5, 2.5, 6.5, 24.5):
            assert_matches("resize", noise(n), (size,), backend=backend)


def test_a_scalar_gains_axes(backend):
    assert_matches("resize", np.array(0.5), (2, 3), backend=backend)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("sigma", [0, 0.1, 0.7, [1.5], (2, 0), np.array([0.5, 3.0]), 300])
def test_explicit_sigma(sigma, mode, backend):
    options = {"mode": mode, "cval": 0.5, "anti_aliasing_sigma": sigma}
    assert_matches("resize", noise((14, 9)), (6, 8), **options, backend=backend)


def test_sigma_on_an_axis_that_does_not_shrink_warns_on_every_call(backend):
    image, options = noise((14, 9, 3)), {"anti_aliasing": True, "anti_aliasing_sigma": 1}
    with pytest.warns(UserWarning, match="Anti-aliasing standard deviation"):
        expected = transform.resize(image, (14, 4), **options)
    for _ in range(2):
        with pytest.warns(UserWarning, match="Anti-aliasing standard deviation") as caught:
            assert_close(resize(image, (14, 4), **options, backend=backend), expected)
        assert [warning.filename for warning in caught] == [__file__]


def test_sigma_is_ignored_without_anti_aliasing(backend):
    assert_matches("resize", noise((4, 4)), (8, 8), anti_aliasing_sigma=-1, backend=backend)


def test_complex_with_preserve_range_loses_its_imaginary_part(backend):
    with pytest.warns(np.exceptions.ComplexWarning) as caught:
        assert_matches("resize", noise((5, 5), "c8"), (3, 8), preserve_range=True, backend=backend)
    assert len(caught) == 2


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4"])
def test_lowest_signed_value_counts_as_minus_one_whichever_image_comes_first(dtype, backend):
    lowest = np.iinfo(dtype).min
    for low in (lowest + 1, lowest, -5):
        image = np.array([low, 0, low, low, 9], dtype)
        actual = resize(image, (11,), clip=False, backend=backend)
        assert_close(actual, transform.resize(image, (11,), clip=False), scale=1e-3)


@pytest.mark.parametrize("channel_axis", [None, 0, 1, -1, -3, (2,)])
@pytest.mark.parametrize("scale", [0.5, 1, 2.3, 0.01, [0.7]])
def test_rescale_by_one_factor(scale, channel_axis, backend):
    image = noise((5, 7, 9), "u1")
    assert_matches("rescale", image, scale, channel_axis=channel_axis, backend=backend)


@pytest.mark.parametrize("channel_axis", [0, 1, 2])
def test_rescale_by_a_factor_and_a_sigma_per_axis(channel_axis, backend):
    options = {"channel_axis": channel_axis, "anti_aliasing_sigma": (1, 2, 0), "order": 3}
    assert_matches("rescale", noise((10, 12, 14)), (0.5, 0.25), **options, backend=backend)


def test_rescale_returns_c_order(backend):
    assert rescale(noise((3, 8, 8)), 2, channel_axis=0, backend=backend).flags.c_contiguous


# Where scikit-image is wrong.


@pytest.mark.parametrize("dtype", ["i8", "u8"])
def test_wide_labels_survive(dtype, backend):
    labels = np.array([2**53 + 1, 5], dtype)
    assert resize(labels, (4,), 0, backend=backend).tolist() == labels.repeat(2).tolist()


@pytest.mark.parametrize("mode", ["reflect", "constant"])
@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_complex_numbers_lie_on_the_grid_of_their_parts(dtype, mode, backend):
    image = noise((20, 9), dtype)
    real, imaginary = (
        transform.resize(part, (5, 14), 0, mode, cval, clip=False)
        for part, cval in [(image.real, 1), (image.imag, -0.5)]
    )
    assert_close(resize(image, (5, 14), 0, mode, 1 - 0.5j, backend=backend), real + 1j * imaginary)


def test_blurred_integers_at_order_0_are_rounded_once(backend):
    image = noise((30, 30), "u2")
    actual = resize(image, (9, 9), 0, anti_aliasing=True, backend=backend)
    assert actual.dtype == image.dtype
    assert np.abs(actual - transform.resize(image.astype(float), (9, 9), 0)).max() < 0.6


@pytest.mark.parametrize("order", [1, 3, 5])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_nan_and_infinity_stay_near_and_in_their_channel(bad, order, backend):
    image = noise((200, 6, 3))
    clean = resize(image, (150, 6), order, clip=False, backend=backend)
    image[0, 2, 1] = bad
    actual = resize(image, (150, 6), order, clip=False, backend=backend)
    spoiled = ~np.isfinite(actual)
    assert spoiled[0, 2, 1]
    assert spoiled.sum() == spoiled[:40, 2, 1].sum()
    assert_close(actual[spoiled == 0][-2000:], clean[spoiled == 0][-2000:])


def test_nan_border_reaches_only_the_rim(backend):
    actual = resize(noise((4, 4, 3)), (8, 8), mode="constant", cval=np.nan, backend=backend)
    rim = np.pad(np.zeros((6, 6, 3), bool), [(1, 1), (1, 1), (0, 0)], constant_values=True)
    np.testing.assert_array_equal(np.isnan(actual), rim)


def test_symmetric_splines_do_not_mix_channels(backend):
    green = np.broadcast_to([0.0, 1.0, 0.0], (20, 20, 3))
    assert_close(resize(green, (9, 9), 5, "symmetric", backend=backend), green[:9, :9])
