"""The public functions on device arrays, against the scalar backend."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import BORDERS, KERNELS, assert_accurate, exact, magnitude, noise

from cyresample import Plan, resample, rescale, resize, resize_local_mean

TYPES = ("u1", "i1", "u2", "i2", "i4", "f2", "f4", "f8")


def check(place, array, *arguments, view=None, **options):
    """8-bit results have the CPU's bits, and others the promised accuracy."""
    there = place.put(array)
    if view:
        there, array = view(place, there), view(np, array)
    result = resample(there, *arguments, **options)
    assert type(result) is type(there)
    actual, scalar = place.get(result), resample(array, *arguments, backend="scalar", **options)
    assert actual.dtype == scalar.dtype
    if actual.itemsize == 1 or options.get("kernel") == "nearest":
        np.testing.assert_array_equal(actual, scalar)
    else:
        assert_accurate(actual, exact(array, *arguments, **options), magnitude(array.dtype))


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(
    ("shape", "size", "axes"),
    [
        ((67, 83, 3), (29, 37), (0, 1)),
        ((2, 90, 200, 4), (11, 19), (1, 2)),
        ((2, 3, 21, 26), (50, 47), (2, 3)),
        ((12, 14, 16), (7, 19, 9), (0, 1, 2)),
    ],
    ids=["image", "interleaved", "planar", "volume"],
)
def test_types_and_layouts(place, dtype, shape, size, axes):
    check(place, noise(shape, dtype), size, axes=axes, kernel="cubic")


@pytest.mark.parametrize(
    "options",
    [
        *({"kernel": kernel} for kernel in KERNELS),
        *({"border": border, "cval": 200} for border in BORDERS),
        *({"like": like, "kernel": "cubic"} for like in ("pillow", "torch", "opencv", "onnx")),
        {"antialias": False},
        {"box": [(3.5, 40), (7, 51.25)]},
        {"dtype": "f4"},
        {"dtype": "f8"},
        {"clamp": (60, 190)},
        {"bits": 6},
        {"quantization": (0.5, 3), "out_quantization": (0.75, 9)},
        {"quantization": ([0.5, 0.4, 0.3], 3), "out_quantization": (0.6, [1, 2, 30])},
        {"quantization": ([0.5, 0.4, 0.3], 3), "out_quantization": (0.6, 0), "dtype": "i1"},
    ],
    ids=str,
)
@pytest.mark.parametrize("size", [(13, 17), (70, 90)], ids=["shrinking", "enlarging"])
def test_options(place, options, size):
    check(place, noise((48, 61, 3), "u1"), size, **options)


@pytest.mark.parametrize(
    ("view", "axes"),
    [
        (lambda library, a: library.transpose(a, (2, 0, 1)), (1, 2)),
        (lambda library, a: library.transpose(a, (1, 0, 2)), (0, 1)),
        (lambda library, a: a[3:, 1:-2], (0, 1)),
        (lambda library, a: a[::2, ::3, 1:], (0, 1)),
    ],
    ids=["channels first", "transposed", "cropped", "strided"],
)
@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_views(place, view, axes, dtype):
    check(place, noise((50, 64, 3), dtype), (21, 30), axes=axes, view=view)


@pytest.mark.parametrize("dtype", ["u1", "f4"])
@pytest.mark.parametrize("size", [1, (1, 2)], ids=["one pass", "two passes"])
def test_a_window_far_wider_than_shared_memory(place, dtype, size):
    check(place, noise((100_000, 3), dtype), size, axes=(0, 1)[: np.size(size)])


@pytest.mark.parametrize("dtype", ["?", "i8", "u8"])
def test_nearest_copies_any_item(place, dtype):
    check(place, noise((9, 14, 2), dtype), (20, 5), kernel="nearest")


def test_nan_reaches_only_the_outputs_that_weigh_it(place):
    array = noise((21, 21, 2), "f4")
    array[9, 9, 0] = np.nan
    options = {"kernel": "cubic", "grid": "corners"}  # Every other output has weights of zero.
    actual = place.get(resample(place.put(array), (41, 41), **options))
    np.testing.assert_array_equal(np.isnan(actual), np.isnan(resample(array, (41, 41), **options)))
    assert np.isnan(actual).sum() == 25


def test_out_may_be_a_view(place):
    array, canvas = noise((30, 40, 3), "u1"), place.put(np.zeros((20, 30, 3), np.uint8))
    out = canvas[2:14, 5:21]
    assert resample(place.put(array), (12, 16), out=out) is out
    expected = np.pad(resample(array, (12, 16)), [(2, 6), (5, 9), (0, 0)])
    np.testing.assert_array_equal(place.get(canvas), expected)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_one_plan_serves_the_host_the_device_and_the_backward_pass(place, dtype):
    array, gradient = noise((2, 3, 40, 30), dtype), noise((2, 3, 17, 45), dtype, seed=1)
    there = place.put(array)
    plan = Plan(there.shape, there.dtype, (17, 45), axes=(2, 3), kernel="lanczos")
    for copy in plan, pickle.loads(pickle.dumps(plan)):
        assert_accurate(place.get(copy(there)), plan(array), 2)
        assert_accurate(place.get(copy.adjoint(place.put(gradient))), plan.adjoint(gradient), 2)


def test_work_follows_the_current_stream(place):
    array = noise((60, 70, 3), "u1")
    with place.new_stream():
        chain, expected = place.put(array), array
        for size in (90, 100), (31, 47), (20, 20):
            chain, expected = resample(chain, size), resample(expected, size)
        np.testing.assert_array_equal(place.get(chain), expected)


def test_threads_share_a_plan(place):
    arrays = [noise((30, 40), "u1", seed) for seed in range(8)]
    plan = Plan((30, 40), "u1", (11, 13))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(plan, [place.put(array) for array in arrays]))
    np.testing.assert_array_equal([*map(place.get, results)], [*map(plan, arrays)])


@pytest.mark.parametrize("dtype", ["u1", "i1", "f4", "f8"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"order": 0},
        {"order": 3},
        {"order": 3, "clip": False},
        {"order": 3, "dtype": "u1"},
        {"order": 3, "mode": "constant", "cval": -2},
        {"mode": "constant", "cval": 0.5},
    ],
    ids=str,
)
def test_scikit_images_functions(place, dtype, options):
    blocks = noise((5, 6, 3), dtype) if dtype != "u1" else noise((5, 6, 3), dtype) // 2 + 60
    array = blocks.repeat(4, 0).repeat(4, 1)
    for function, *arguments in (resize, (31, 13)), (resize, (9, 30, 3, 2)), (rescale, 1.5):
        actual = place.get(function(place.put(array), *arguments, **options))
        expected = function(array, *arguments, **options)
        assert actual.dtype == expected.dtype
        if actual.itemsize == 1:
            np.testing.assert_array_equal(actual, expected)
        else:
            assert_accurate(actual, expected, 2)


def test_clip_passes_over_nan(place):
    array = np.kron(noise((4, 4), "f4"), np.ones((8, 8), "f4"))
    array[0, 0] = np.nan
    actual = place.get(resize(place.put(array), (40, 40), mode="constant", cval=-1))
    np.testing.assert_allclose(actual, resize(array, (40, 40), mode="constant", cval=-1), 0, 3e-6)


@pytest.mark.parametrize("dtype", ["u1", ">u2", "f4", "c8", "U3"])
def test_the_backend_takes_host_arrays(place, dtype):
    array = noise((20, 30, 3), "u1" if dtype == "U3" else np.dtype(dtype).name).astype(dtype)
    options = {"size": (9, 41), "kernel": "nearest" if dtype == "U3" else "cubic"}
    expected = resample(array[::-1], **options)
    out = np.zeros_like(expected, order="F")
    assert resample(array[::-1], out=out, backend="cuda", **options) is out
    for actual in out, resample(array[::-1], backend="cuda", **options):
        if dtype in ("u1", "U3"):
            np.testing.assert_array_equal(actual, expected)
        else:
            assert_accurate(actual, exact(array[::-1], **options), magnitude(dtype))


def test_what_the_gpu_lacks_is_refused_by_name(place):
    image, wide = place.put(noise((6, 8), "f4")), place.put(noise((6, 8), "i8"))
    with pytest.raises(TypeError, match="dtype int64 is only copied on a GPU"):
        resample(wide, 4)
    with pytest.raises(TypeError, match="dtype int64 is only copied on a GPU"):
        resample(image, 4, dtype="i8")
    with pytest.raises(TypeError, match=r"array has dtype .*complex64.* not supported on a GPU"):
        resample(place.put(noise((6, 8), "c8")), 4)
    with pytest.raises(TypeError, match="dtype complex64 is not supported on a GPU"):
        resample(image, 4, dtype="c8")
    with pytest.raises(ValueError, match="array is on a GPU, which backend 'scalar' cannot read"):
        resample(image, 4, backend="scalar")
    with pytest.raises(ValueError, match="array is on a GPU, which backend 'scalar' cannot read"):
        Plan((6, 8), "f4", 4, backend="scalar")(image)
    with pytest.raises(TypeError, match="image is on a GPU, and this function takes only"):
        resize_local_mean(image, (3, 4))
    with pytest.raises(ValueError, match="array is empty"):
        resample(image[:0], 4)


def test_a_bad_out_is_refused_before_anything_is_written(place):
    array = noise((8, 8), "f4")
    there = place.put(array)
    for out, error, message in [
        (np.zeros((4, 4), "f4"), TypeError, "out must be a (CuPy array|CUDA tensor)"),
        (place.put(np.zeros((4, 5), "f4")), ValueError, "out has shape"),
        (place.put(np.zeros((4, 4), "f8")), TypeError, "out has dtype float64"),
        (there[4:, 4:], ValueError, "out overlaps the input"),
    ]:
        with pytest.raises(error, match=message):
            resample(there, 4, out=out)
    with pytest.raises(TypeError, match="out must be a NumPy array"):
        resample(array, 4, out=there[:4, :4], backend="cuda")
    np.testing.assert_array_equal(place.get(there), array)
