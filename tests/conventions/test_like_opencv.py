"""``compat.opencv.resize`` and ``like="opencv"`` against OpenCV."""

import sys

import numpy as np
import pytest
from peers import peer
from support import noise

from cyresample import resample
from cyresample.compat import opencv

cv2 = peer("cv2")

NEAREST = ["NEAREST", "NEAREST_EXACT"]
FILTERS = ["LINEAR", "LINEAR_EXACT", "CUBIC", "AREA", "LANCZOS4"]


def calls(name, dtype, count):
    rng = np.random.default_rng(list(f"{name}{dtype}".encode()))
    for seed in range(count):
        longest = [(6, 6), (40, 40), (130, 70), (9, 3000)][seed % 4]
        sides, size = rng.integers(1, longest), rng.integers(1, longest)
        if seed % 5 == 0:
            size = np.maximum(sides // rng.integers(1, 4), 1)
        options = {"dsize": tuple(size[::-1]), "interpolation": getattr(cv2, f"INTER_{name}")}
        if rng.random() < 0.3:
            options["dsize"] = None
            options["fy"], options["fx"] = (size + rng.uniform(-0.4, 0.4, 2)) / sides
        channels = [(), (1,), (2,), (3,), (4,)][rng.integers(5)]
        yield noise((*sides, *channels), dtype, seed), options


def assert_same(src, options, atol):
    result, expected = opencv.resize(src, **options), cv2.resize(src, **options)
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    assert np.abs(result.astype(float) - expected).max() <= atol, (src.shape, options)


@pytest.mark.parametrize("name", NEAREST)
@pytest.mark.parametrize("dtype", ["?", "u1", "i1", "u2", "u4", "f2", "f8"])
def test_nearest_is_exact(name, dtype):
    for src, options in calls(name, dtype, 80):
        assert_same(src, options, 0)


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("dtype", ["u1", "u2", "i2", "f4", "f8"])
def test_filters(name, dtype):
    for src, options in calls(name, dtype, 120):
        assert_same(src, options, 3e-6 if dtype[0] == "f" else 1)


@pytest.mark.parametrize("dtype", ["i1", "i4"])
def test_linear_exact_takes_more_integers(dtype):
    for src, options in calls("LINEAR_EXACT", dtype, 60):
        # OpenCV passes an exact halving on to INTER_AREA, which refuses these types.
        if options["dsize"] != (src.shape[1] / 2, src.shape[0] / 2):
            assert_same(src, options, 1)


@pytest.mark.parametrize("name", NEAREST + FILTERS)
def test_flags_are_opencvs(name):
    assert getattr(opencv, f"INTER_{name}") == getattr(cv2, f"INTER_{name}")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("NEAREST", {"kernel": "nearest"}),
        ("NEAREST_EXACT", {"kernel": "nearest", "grid": "centers"}),
        ("LINEAR", {}),
        ("LINEAR_EXACT", {"kernel": "linear_exact"}),
        ("CUBIC", {"kernel": "cubic"}),
        ("AREA", {"kernel": "area"}),
        ("LANCZOS4", {"kernel": "lanczos"}),
    ],
)
def test_like_opencv_on_every_backend(name, options, backend):
    src = noise((23, 31, 3), "u2")
    for fy, fx in (0.45, 0.7), (1.3, 0.4), (2.15, 3):
        expected = cv2.resize(src, None, fx=fx, fy=fy, interpolation=getattr(cv2, f"INTER_{name}"))
        result = resample(src, scale=(fy, fx), like="opencv", backend=backend, **options)
        np.testing.assert_allclose(result.astype(int), expected, atol=1, rtol=0)


def test_dst_takes_the_result_if_it_fits():
    src = noise((8, 9), "u1")
    expected = opencv.resize(src, (5, 4))
    for dst in np.zeros((4, 5), "u1"), np.zeros((4, 5, 1), "u1"), src[:4, :5]:
        assert opencv.resize(src, (5, 4), dst) is dst
        np.testing.assert_array_equal(dst.reshape(4, 5), expected)
    for dst in np.zeros((5, 4), "u1"), np.zeros((4, 5), "f4"):
        assert opencv.resize(src, (5, 4), dst).shape == (4, 5)
        assert not dst.any()


def test_input_as_users_hold_it():
    src = noise((8, 9), "f8")
    expected = opencv.resize(src, (5, 4))
    for held in src.astype(">f8"), np.asfortranarray(src), src.tolist():
        np.testing.assert_array_equal(opencv.resize(held, [5, 4]), expected)
    assert_same(src[0], {"dsize": np.array([5, 4])}, 3e-6)
    assert_same(src, {"dsize": (0, 0), "fx": 2, "fy": 0.5}, 3e-6)


def test_wide_integers_keep_their_type():
    ids = np.array([[2**53 + 1, 5]])
    assert opencv.resize(ids, (3, 1), interpolation=cv2.INTER_NEAREST).tolist() == [
        [2**53 + 1] * 2 + [5]
    ]


@pytest.mark.parametrize(
    ("options", "argument"),
    [
        ({"dsize": (3.0, 2.0)}, "dsize"),
        ({"dsize": (3, 2, 1)}, "dsize"),
        ({"dsize": (-3, 2)}, "dsize"),
        ({"dsize": None, "fx": 2}, "fy"),
        ({"dsize": None, "fx": 0.01, "fy": 1}, "fx"),
        ({"interpolation": 9}, "interpolation"),
        ({"src": None}, "src"),
        ({"src": np.zeros((0, 4), "u1")}, "src"),
        ({"src": np.zeros((2, 2, 2, 2), "u1")}, "src"),
        ({"src": np.zeros((4, 4), "i4")}, "src"),
        ({"dst": np.broadcast_to(np.uint8(0), (2, 3))}, "dst"),
    ],
)
def test_errors(options, argument, monkeypatch):
    options = {"src": np.zeros((4, 6), "u1"), "dsize": (3, 2)} | options
    with pytest.raises(cv2.error):
        cv2.resize(**options)
    with pytest.raises(cv2.error, match=argument):
        opencv.resize(**options)
    monkeypatch.setitem(sys.modules, "cv2", None)
    with pytest.raises(ValueError, match=argument):
        opencv.resize(**options)
