"""Results worked out by hand. Most are inputs that some other resizer gets wrong."""

import numpy as np
import pytest
from PIL import Image
from support import BORDERS, KERNELS, noise

from cyresample import Kernel, Plan, resample

RAMP = [0, 80, 160, 240]

ROWS = {
    "nearest samples the centre": (range(9), 3, {"kernel": "nearest"}, [1, 4, 7]),
    "ties are exact": ([0, 1], 7, {"kernel": "nearest"}, [0, 0, 0, 1, 1, 1, 1]),
    "enlarging stays centred": (RAMP, 8, {}, [0, 20, 60, 100, 140, 180, 220, 240]),
    "shrinking filters first": ([0, 90, 0] * 4, 4, {}, [33.75, 30, 30, 33.75]),
    "unless asked not to": ([0, 90, 0] * 4, 4, {"antialias": False}, [90] * 4),
    "one output is the mean": ([[0, 4], [8, 12]], (1, 1), {}, [[6]]),
    "one column": ([[0], [10], [20], [30]], (2, 1), {}, [[50 / 7], [160 / 7]]),
    "corners": (RAMP, 7, {"grid": "corners"}, [0, 40, 80, 120, 160, 200, 240]),
    "top left": (RAMP, 8, {"grid": "top_left"}, [0, 40, 80, 120, 160, 200, 240, 240]),
    "top left nearest": (range(5), 3, {"grid": "top_left", "kernel": "nearest"}, [0, 1, 3]),
    "area weighs overlaps": ([0, 30, 90], 2, {"kernel": "area"}, [10, 70]),
    "box weighs centres": ([0, 30, 90, 10], 2, {"kernel": "box"}, [15, 50]),
    "a whole box crops": (RAMP, 2, {"box": [(1, 3)]}, [80, 160]),
    "a box reads past its ends": (RAMP, 4, {"box": [(1, 3)]}, [60, 100, 140, 180]),
    "a fractional box": (RAMP, 2, {"box": [(0.25, 2.25)]}, [20, 100]),
    "constant": ([40, 80], 4, {"border": "constant", "cval": 8}, [32, 50, 70, 62]),
}


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8"])
@pytest.mark.parametrize(("values", "size", "options", "expected"), ROWS.values(), ids=ROWS)
def test_values(values, size, options, expected, dtype, backend):
    actual = resample(np.array(values, dtype), size, **options, backend=backend)
    np.testing.assert_allclose(actual, expected if "f" in dtype else np.rint(expected), rtol=1e-6)


def test_integers_round(backend):
    assert resample(np.uint8([10, 11]), 4, backend=backend).tolist() == [10, 10, 11, 11]
    assert np.all(resample(np.full((5, 5), 255, np.uint8), (7, 9), backend=backend) == 255)


def test_wide_ids_survive(backend):
    ids = np.array([2**53 + 1, 5])
    assert resample(ids, 4, kernel="nearest", backend=backend).tolist() == ids.repeat(2).tolist()


def test_a_zero_weight_spreads_nothing(backend):
    array = np.ones((3, 4))
    array[1] = np.nan
    np.testing.assert_allclose(resample(array, (3, 8), backend=backend), array.repeat(2, axis=1))


def test_nan_stays_local(backend):
    array = np.ones((16, 16), np.float32)
    array[7, 9] = np.nan
    assert np.isnan(resample(array, (32, 32), kernel="cubic", backend=backend)).sum() == 64


def test_byte_order(backend):
    array = np.array([[0, 1000]], ">u2")
    for form in (array, Image.frombytes("I;16B", (2, 1), array.tobytes())):
        assert np.asarray(resample(form, (1, 4), backend=backend)).tolist() == [[0, 250, 750, 1000]]


def test_a_palette_image_holds_colours(backend):
    board = Image.fromarray(np.uint8([[0, 1], [1, 0]]))
    board.putpalette([0, 0, 0, 250, 240, 230])
    assert resample(board, (1, 1), backend=backend).getpixel((0, 0)) == (125, 120, 115)
    board.info["transparency"] = 0
    assert np.asarray(resample(board, (2, 2), backend=backend))[..., 3].tolist() == [
        [0, 255],
        [255, 0],
    ]


@pytest.mark.parametrize(
    ("shape", "scale", "expected"),
    [((1, 100), 0.1, (1, 10)), ((5, 7, 3), 0.5, (2, 4, 3)), ((5, 7, 3), (2, 1, 1 / 3), (10, 7, 1))],
)
def test_a_scale_rounds_to_nearest_and_never_to_0(shape, scale, expected):
    assert resample(np.ones(shape), scale=scale).shape == expected


def test_more_than_2_to_the_31_items():
    side = 46341
    large = resample(np.full((2, 2), 7, np.uint8), (side, side))
    assert large.min() == large.max() == 7
    large[-1, -2:] = 11, 31
    corner = [(side - 1, side), (side - 2, side)]
    assert resample(large, (1, 2), box=corner, kernel="nearest").tolist() == [[11, 31]]
    assert resample(large, (1, 1), box=corner, kernel="area") == 21


@pytest.mark.parametrize("border", sorted(set(BORDERS) - {"renormalize"}))
@pytest.mark.parametrize(("old", "new"), [(1, 3), (2, 9), (3, 1), (11, 4)])
def test_borders_are_those_of_numpy_pad(old, new, border, backend):
    row, margin = noise(old), 16
    padded = np.pad(row, margin, border)
    expected = resample(padded, new, box=[(margin, margin + old)], kernel="lanczos")
    actual = resample(row, new, kernel="lanczos", border=border, backend=backend)
    np.testing.assert_allclose(actual, expected, atol=1e-12)


PILLOWS = {
    "linear": Image.Resampling.BILINEAR,
    "cubic": Image.Resampling.BICUBIC,
    "lanczos": Image.Resampling.LANCZOS,
    "box": Image.Resampling.BOX,
    "hamming": Image.Resampling.HAMMING,
}


@pytest.mark.parametrize("kernel", PILLOWS)
@pytest.mark.parametrize("size", [(9, 13), (53, 79)])
def test_the_defaults_give_pillows_floats(size, kernel, backend):
    array = noise((31, 23), "f4")
    expected = Image.fromarray(array).resize(size[::-1], PILLOWS[kernel])
    actual = resample(array, size, kernel=kernel, backend=backend)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=3e-6)


@pytest.mark.parametrize(
    ("kernel", "weights"),
    [
        ("cubic", np.array([-1, 9, 9, -1]) / 16),
        ("mitchell", np.array([-5, 77, 77, -5]) / 144),
        (Kernel.cubic(-0.75), np.array([-3, 19, 19, -3]) / 32),
        (Kernel.bspline(3), np.array([1, 23, 23, 1]) / 48),
        (Kernel.lanczos(2), np.array([-1, 9, 9, -1]) / 16),
        (Kernel(lambda x: x + 2, radius=2), np.array([1, 3, 5, 7]) / 16),
    ],
)
def test_weights_halfway_between_samples(kernel, weights, backend):
    plan = Plan((4,), float, 1, kernel=kernel, antialias=False, backend=backend)
    np.testing.assert_allclose(plan.matrix(0), [weights], atol=1e-15)


def test_a_callers_function_gets_its_parameters(backend):
    kernel = Kernel(lambda x, slope: 1 + slope * x, radius=0.5, parameters=(2,))
    assert resample([0.0, 8.0], 1, kernel=kernel, backend=backend) == 6


def test_a_callers_function_is_asked_anew_on_each_call(backend):
    slope = [0]
    kernel = Kernel(lambda x: 1 + slope[0] * x, radius=0.5)
    assert resample([0.0, 8.0], 1, kernel=kernel, backend=backend) == 4
    slope[0] = 2
    assert resample([0.0, 8.0], 1, kernel=kernel, backend=backend) == 6


@pytest.mark.parametrize("kernel", KERNELS)
def test_axes_may_come_in_any_order(kernel, backend):
    array = noise((5, 6, 7, 8))
    actual = resample(array, (3, 11), axes=(-1, 1), kernel=kernel, backend=backend)
    expected = resample(array.transpose(3, 1, 0, 2), (3, 11), kernel=kernel, backend=backend)
    np.testing.assert_allclose(actual, expected.transpose(2, 1, 3, 0), atol=1e-12)
