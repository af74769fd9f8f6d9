"""Routes that the engine takes only for speed give what the long way gives."""

import numpy as np
import pytest
from support import COMPILED, assert_accurate, exact, magnitude, noise

from cyresample import resample
from cyresample._running._cache import Cache

HALVED = [
    ((300,), (0,)),
    ((6, 134), (0, 1)),
    ((6, 256), (1,)),
    ((4, 90, 3), (0, 1)),
    ((4, 70, 2), (0, 1)),
    ((2, 66, 4), (0, 1)),
    ((4, 6, 202), (0, 1, 2)),
    ((4, 3, 130), (0, 2)),
    ((3, 4, 2, 150, 3), (1, 2, 3)),
]


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "f4", "f8"])
@pytest.mark.parametrize(("shape", "axes"), HALVED)
@pytest.mark.parametrize("backend", COMPILED)
def test_halving_has_the_same_bits_in_any_layout(backend, shape, axes, dtype):
    array = noise(shape, dtype)
    options = {"scale": 0.5, "axes": axes, "kernel": "area"}
    actual = resample(array, **options, backend=backend)
    assert_accurate(actual, exact(array, **options), magnitude(dtype), byte_error=0.51)
    scattered = np.repeat(array, 2, -1)[..., ::2]
    np.testing.assert_array_equal(resample(scattered, **options, backend=backend), actual)


@pytest.mark.parametrize("dtype", ["u1", "i4", "f4"])
@pytest.mark.parametrize(
    ("shape", "size"), [((474, 132), (7, 44)), ((9, 5000), (9, 6)), ((700, 400, 3), (4, 380))]
)
@pytest.mark.parametrize("backend", COMPILED)
def test_a_load_skips_only_inputs_that_go_unread(backend, shape, size, dtype):
    array, options = noise(shape, dtype), {"size": size, "antialias": False}
    actual = resample(array, **options, backend=backend)
    assert_accurate(actual, exact(array, **options), magnitude(dtype))
    for view in array[..., ::-1].copy()[..., ::-1], np.asfortranarray(array):
        np.testing.assert_array_equal(resample(view, **options, backend=backend), actual)


@pytest.mark.parametrize("dtype", ["u2", "i2", "f2"])
@pytest.mark.parametrize("backend", COMPILED)
def test_a_pass_narrows_to_16_bits_as_the_store_does(backend, dtype):
    array = np.round((noise((20, 333), "f4") - 0.5) * 2e5) / np.float32([[1], [4096]] * 10)
    array[3, 5:8] = np.nan, np.inf, -np.inf
    options = {"size": (39, 333), "grid": "corners", "dtype": dtype, "backend": backend}
    scattered = resample(array, **options, out=np.empty((39, 666), dtype)[:, ::2])
    np.testing.assert_array_equal(resample(array, **options), scattered)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("backend", COMPILED)
def test_halving_keeps_extreme_floats_where_they_are(backend, dtype):
    array = np.full((4, 200), np.finfo(dtype).max, dtype)
    array[0, 5], array[3, 150] = np.nan, -np.inf
    expected = np.full((2, 100), np.finfo(dtype).max, dtype)
    expected[0, 2], expected[1, 75] = np.nan, -np.inf
    actual = resample(array, (2, 100), kernel="area", backend=backend)
    np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("size", [(70, 150), (9, 13)])
@pytest.mark.parametrize("backend", COMPILED)
def test_clamped_floats_are_the_clipped_result(backend, size, dtype):
    array = noise((30, 70), dtype)
    array[0, 0] = np.nan
    options = {"kernel": "cubic", "backend": backend}
    np.testing.assert_array_equal(
        resample(array, size, clamp=(0.4, 0.55), **options),
        np.clip(resample(array, size, **options), 0.4, 0.55),
    )


@pytest.mark.parametrize("largest_gain", [0.3, 1.2, 3, 40])
@pytest.mark.parametrize("types", [("u1", "u1"), ("i1", "u1"), ("u1", "i1")])
@pytest.mark.parametrize(
    ("shape", "axes"), [((40, 300, 3), (0, 1)), ((5, 40, 90), (1, 2)), ((9, 8, 900), (0, 1))]
)
def test_requantising_per_channel_is_accurate_and_the_same_everywhere(
    shape, axes, types, largest_gain
):
    array = noise(shape, types[0])
    channels = shape[3 - sum(axes)]
    scales = np.linspace(largest_gain / 4, largest_gain, channels)
    options = {"axes": axes, "kernel": "cubic", "quantization": (scales, np.arange(channels) % 90)}
    results = [
        resample(array, (23, 131), **options, out_quantization=(1, 7), dtype=types[1], backend=name)
        for name in COMPILED
    ]
    assert_accurate(results[0], exact(array, (23, 131), **options) + 7, byte_error=0.6)
    for result in results[1:]:
        np.testing.assert_array_equal(result, results[0])


def test_sizes_that_come_once_leave_the_usual_ones_in_the_cache():
    cache = Cache(max_count=8, max_newcomers=2)
    for key in ["usual", 0, 1, "usual", *range(2, 100)]:
        if cache.get(key) is None:
            cache.put(key, [key], 1)
    assert [key for key in ["usual", *range(100)] if cache.get(key)] == ["usual", 98, 99]
    assert cache.nbytes == 3


def test_the_cache_stays_within_its_bytes():
    cache, rng = Cache(max_count=8, max_bytes=100), np.random.default_rng(0)
    sizes = rng.integers(1, 130, 20).tolist()
    for key in rng.integers(0, 20, 1000).tolist():
        cache.put(key, [key], sizes[key])
        assert (cache.get(key) is not None) == (sizes[key] <= 100)
        assert cache.nbytes == sum(sizes[k] for k in range(20) if cache.get(k)) <= 100
