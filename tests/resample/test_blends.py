"""Gaps, transparency and linear light."""

import itertools

import numpy as np
import pytest
from skimage import data
from support import BORDERS, COMPILED, KERNELS, assert_accurate, exact, magnitude, noise

from cyresample import Plan, resample

SHAPES = [
    ((37, 150, 4), (20, 61)),
    ((9, 11, 2), (25, 30)),
    ((40, 30, 5), (40, 7)),
    ((300, 4), (77,)),
]


def with_gaps(shape, share=0.3, dtype="f8"):
    array = noise(shape, dtype)
    array[noise(shape, seed=1) < share] = np.nan
    array[2:8, 3:12] = np.nan
    return array


def test_hidden_colour_stays_hidden(backend):
    pixels = np.uint8([[255, 0, 0, 255], [0, 255, 0, 0]])
    assert resample(pixels, (1,), alpha=True, backend=backend).tolist() == [[255, 0, 0, 128]]


def test_light_is_averaged_as_light(backend):
    board = np.uint8([[0, 255], [255, 0]])
    assert resample(board, 1, kernel="area", linear_light=True, backend=backend) == 188


def test_a_mask_is_never_dropped(backend):
    result = resample(np.ma.array([10, 999], mask=[False, True]), 1, backend=backend)
    assert result.tolist() == [10]


@pytest.mark.parametrize("linear_light", [False, True])
@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("size", [(2, 2), (9, 7)])
def test_a_flat_colour_of_any_alpha_is_unchanged(backend, size, dtype, linear_light):
    colours = noise((256, 1, 1, 4), dtype)
    colours[:, 0, 0, 0] = np.linspace(0, magnitude(dtype), 256)
    colours[:, 0, 0, 3] = np.geomspace(1, magnitude(dtype), 256).round()
    options = {"axes": (1, 2), "kernel": "lanczos", "linear_light": linear_light}
    result = resample(np.tile(colours, (1, 4, 4, 1)), size, alpha=True, backend=backend, **options)
    np.testing.assert_array_equal(result, np.broadcast_to(colours, result.shape))


def test_alpha_is_the_ratio_of_two_plain_resizes(backend):
    pixels = noise((20, 30, 4))
    alpha = resample(pixels[..., 3:], (13, 41))
    expected = np.dstack([resample(pixels[..., :3] * pixels[..., 3:], (13, 41)) / alpha, alpha])
    assert_accurate(resample(pixels, (13, 41), alpha=True, backend=backend), expected)


def test_a_clear_pixel_hides_even_nan(backend):
    pixels = np.array([[0.25, 1], [np.nan, 0], [np.inf, 0], [7, 0]])
    result = resample(pixels, (2,), kernel="area", alpha=True, backend=backend)
    assert result.tolist() == [[0.25, 0.5], [0, 0]]


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("dtype", ["u1", "u2", ">u2", "f2", "f4", "f8"])
@pytest.mark.parametrize(("alpha", "linear_light"), [(True, False), (False, True), (True, True)])
def test_colours_agree_with_the_reference(alpha, linear_light, dtype, border):
    for shape, size in SHAPES:
        array = noise(shape, np.dtype(dtype).newbyteorder("=")).astype(dtype)
        options = {"alpha": alpha, "linear_light": linear_light, "border": border}
        options["cval"] = 0.75 * magnitude(dtype)
        expected = exact(array, size, **options)
        results = [resample(array, size, **options, backend=name) for name in COMPILED]
        for result in results:
            assert_accurate(result, expected, magnitude(dtype), byte_error=0.6)
            assert dtype != "u1" or np.array_equal(result, results[0])


@pytest.mark.parametrize("kernel", ["cubic", "lanczos"])
@pytest.mark.parametrize("size", [(40, 101), (200, 333)])
@pytest.mark.parametrize(("alpha", "linear_light"), [(True, False), (False, True), (True, True)])
def test_bytes_that_overshoot_are_accurate(backend, alpha, linear_light, size, kernel):
    array = noise((130, 257, 4), "u1")
    array[..., 3] |= 64
    options = {"alpha": alpha, "linear_light": linear_light, "kernel": kernel}
    actual = resample(array, size, **options, backend=backend)
    assert_accurate(actual, exact(array, size, **options), byte_error=0.6)


@pytest.mark.parametrize("size", [(9, 16), (20, 67), (53, 67), (70, 131)])
@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("u1", {"alpha": True}),
        ("u1", {"linear_light": True}),
        ("u1", {"alpha": True, "linear_light": True}),
        ("f4", {"nan": "omit"}),
        ("f8", {"nan": "omit"}),
    ],
)
def test_the_layout_changes_no_bit(backend, dtype, options, size):
    """Passes load and store dense rows themselves, and leave other layouts to a buffer."""
    array = noise((47, 67, 4), dtype) if dtype == "u1" else with_gaps((47, 67, 4), dtype=dtype)
    dense = resample(array, size, **options, backend=backend)
    out = np.empty_like(dense, order="F")
    resample(np.asfortranarray(array), size, out=out, **options, backend=backend)
    np.testing.assert_array_equal(out, dense)
    turned = array.transpose(1, 0, 2).copy().transpose(1, 0, 2)
    np.testing.assert_array_equal(resample(turned, size, **options, backend=backend), dense)


@pytest.mark.parametrize("linear_light", [False, True])
def test_colour_is_accurate_where_negative_lobes_leave_little_alpha(backend, linear_light):
    pixels = np.dstack([data.hubble_deep_field()[:400, :400], data.camera()[:400, :400] | 1])
    for kernel, size in itertools.product(["cubic", "lanczos"], [(131, 131), (517, 517)]):
        options = {"alpha": True, "linear_light": linear_light, "kernel": kernel}
        actual = resample(pixels, size, **options, backend=backend)
        assert_accurate(actual, exact(pixels, size, **options), byte_error=0.6)


def test_every_level_of_light_comes_back(backend):
    levels = np.tile(np.arange(256, dtype="u1"), (3, 1))
    assert resample(levels, (1,), linear_light=True, backend=backend).tolist() == [list(range(256))]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_light_beyond_black_and_white_comes_back(backend, dtype):
    values = np.array([-3, -0.01, 0, 0.04, 0.041, 1, 1.5, 1e4, np.inf, np.nan], dtype)
    result = resample(np.stack([values] * 2), (1,), linear_light=True, backend=backend)
    np.testing.assert_allclose(result[0], values, 3e-6 if dtype == "f4" else 1e-12)


def test_bits_set_the_white_of_linear_light(backend):
    board = np.uint16([0, 1023])
    assert resample(board, 1, linear_light=True, bits=10, backend=backend) == 752


@pytest.mark.parametrize("kernel", ["linear", "area", "hamming"])
def test_omitting_renormalises_the_rest(backend, kernel):
    array, options = with_gaps((30, 40)), {"size": (41, 17), "kernel": kernel}
    with np.errstate(invalid="ignore"):
        expected = resample(np.nan_to_num(array), **options) / resample(
            1.0 * np.isfinite(array), **options
        )
    assert np.isnan(expected).any()
    assert_accurate(resample(array, **options, nan="omit", backend=backend), expected)


@pytest.mark.parametrize("share", [0.05, 0.5, 0.95])
@pytest.mark.parametrize("size", [(23, 31), (150, 170)])
@pytest.mark.parametrize("kernel", ["cubic", "lanczos"])
def test_negative_lobes_stay_tame_beside_gaps(backend, kernel, size, share):
    array = with_gaps((60, 70), share)
    result = resample(array, size, kernel=kernel, nan="omit", backend=backend)
    assert -0.8 < np.nanmin(result) < np.nanmax(result) < 1.8
    plan = Plan(array.shape, array.dtype, size, kernel=kernel)
    support = abs(plan.matrix(0)) @ np.isfinite(array) @ abs(plan.matrix(1)).T
    np.testing.assert_array_equal(np.isnan(result), support == 0)


@pytest.mark.parametrize(
    ("border", "cval"), [("wrap", 0), ("reflect", 0), *[("constant", c) for c in (0, -2, np.nan)]]
)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("kernel", KERNELS)
def test_gaps_agree_with_the_reference(kernel, dtype, border, cval):
    for shape, size in [((37, 150), (20, 61)), ((9, 14, 3), (25, 31)), ((12, 13, 90), (7, 19, 43))]:
        array = with_gaps(shape, dtype=dtype)[::-1]
        options = {"kernel": kernel, "nan": "omit", "border": border, "cval": cval}
        expected = exact(array, size, **options)
        for name in COMPILED:
            assert_accurate(resample(array, size, **options, backend=name), expected, 3)


def test_zeros_stay_zero_beside_a_border_of_zero(backend):
    array = np.float32([0, np.nan, 0, 0])
    assert not resample(array, 9, nan="omit", border="constant", backend=backend)[[0, -1]].any()


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4"])
@pytest.mark.parametrize("kernel", ["nearest", "linear", "cubic"])
@pytest.mark.parametrize("size", [(17, 411), (40, 300)])
def test_a_masked_array_comes_back_masked(backend, size, kernel, dtype):
    mask = np.asfortranarray(np.isnan(with_gaps((40, 300, 2), 0.6)))
    array = np.ma.array(noise(mask.shape, dtype), mask=mask, fill_value=9)
    result = resample(array, size, kernel=kernel, backend=backend)
    expected = exact(array.astype("f8").filled(np.nan), size, kernel=kernel, nan="omit")
    assert (result.dtype, result.fill_value) == (dtype, 9)
    np.testing.assert_array_equal(result.mask, np.isnan(expected))
    assert_accurate(result.compressed(), expected[~result.mask], magnitude(dtype))


def test_a_masked_array_fills_only_a_masked_out():
    array = np.ma.array([2.0, 4, 6, 8], mask=[False, False, True, True])
    out = np.ma.array([0.0, 0], mask=[True, False])
    assert resample(array, 2, kernel="area", out=out) is out
    assert out.tolist() == [3, None]
    plain = np.zeros(2)
    with pytest.raises(TypeError, match="out"):
        resample(array, 2, out=plain)
    assert not plain.any()


def test_a_plan_takes_masks_only_if_it_omits():
    array = np.ma.array([10.0, 999], mask=[False, True])
    assert Plan(2, "f8", 1, nan="omit")(array).tolist() == [10]
    with pytest.raises(TypeError, match="omit"):
        Plan(2, "f8", 1)(array)


def test_threads_change_nothing():
    pixels = noise((700, 900, 4), "u1")
    array = np.ma.array(pixels, mask=pixels < 100)
    for given, options in [(pixels, {"alpha": True, "linear_light": True}), (array, {})]:
        one, two = (resample(given, (333, 444), threads=n, **options) for n in (1, 2))
        assert one.tolist() == two.tolist()


@pytest.mark.parametrize(
    ("shape", "dtype", "options", "named"),
    [
        ((4, 4), "f4", {"nan": "skip"}, "nan"),
        ((4, 4), "c8", {"nan": "omit"}, "nan"),
        ((4, 4), "u1", {"alpha": True}, "alpha"),
        ((4, 4, 1), "u1", {"alpha": True}, "alpha"),
        ((4, 4, 4), "u1", {"alpha": "yes"}, "alpha"),
        ((4, 4, 4), "f4", {"alpha": True, "nan": "omit"}, "alpha"),
        ((4, 4, 4), "u1", {"alpha": True, "quantization": (2, 0), "dtype": "f4"}, "quantization"),
        ((4, 4), "i2", {"linear_light": True}, "linear_light"),
        ((4, 4), "f4", {"linear_light": True, "border": "constant", "cval": np.inf}, "cval"),
    ],
)
def test_what_does_not_fit_is_named(shape, dtype, options, named):
    with pytest.raises((TypeError, ValueError), match=named):
        resample(np.zeros(shape, dtype), (3, 3), **options)


def test_a_blend_has_no_adjoint():
    with pytest.raises(ValueError, match="adjoint"):
        Plan((4, 4), "f4", (2,), alpha=True).adjoint(np.zeros((2, 4)))
