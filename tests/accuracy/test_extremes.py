"""Accuracy at the ends of each range: of lengths, ratios, ranks and values."""

import math

import numpy as np
import pytest
from peers import peer
from support import COMPILED, KERNELS, assert_accurate, exact, magnitude, noise

from cyresample import Kernel, resample, resample_labels, resize

MILLION = 1_000_003


@pytest.mark.parametrize("kernel", ["linear", "area", "lanczos"])
def test_a_million_samples_to_one(kernel):
    distances = (np.arange(MILLION) + 0.5) / MILLION - 0.5
    weights = {
        "linear": 1 - np.abs(distances),
        "area": np.ones(MILLION),
        "lanczos": np.sinc(distances) * np.sinc(distances / 3),
    }[kernel]
    for dtype in "u1", "i2", "f4", "f8":
        row = np.sort(noise(MILLION, dtype))
        mean = np.array([math.fsum(weights * row) / math.fsum(weights)])
        scale = 100 if dtype == "f8" else magnitude(dtype)  # The limit for so many terms.
        assert_accurate(resample(row, 1, kernel=kernel), mean, scale, byte_error=0.6)


@pytest.mark.parametrize("dtype", ["u1", "f8"])
def test_one_step_to_a_million_samples(dtype):
    expected = np.linspace(0, 255, MILLION)
    actual = resample(np.array([0, 255], dtype), MILLION, grid="corners")
    assert_accurate(actual, expected, 255, byte_error=0.6)


def test_more_than_2_to_the_31_inputs_under_each_output():
    row = np.repeat(np.uint8([10, 250]), 2**15)
    wide = np.broadcast_to(row, (2**16 + 1, 2**16))
    assert resample(wide, (1, 2), kernel="area").tolist() == [[10, 250]]


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "i8"])
def test_samples_that_lie_a_long_way_apart(dtype):
    """What lies between them must need neither time nor scratch memory."""
    long = np.broadcast_to(np.array([5, 60, 120], dtype), (2**40, 3))
    for backend in COMPILED:
        actual = resample(long, (7,), kernel="cubic", antialias=False, dtype="f8", backend=backend)
        np.testing.assert_allclose(actual, long[:7], rtol=1e-12)


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_sparse_samples_are_the_right_ones(dtype, backend):
    for shape, size in [((3, 50_000, 3), (5, 9)), ((50_000, 70), (9, 70)), ((50_000,), (21,))]:
        array, options = noise(shape, dtype), {"kernel": "cubic", "antialias": False}
        actual = resample(array, size, **options, backend=backend)
        assert_accurate(actual, exact(array, size, **options), byte_error=0.6)


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_hundreds_of_channels(dtype, backend):
    array = noise((9, 11, 701), dtype)
    assert_accurate(resample(array, (14, 5), backend=backend), exact(array, (14, 5)))


@pytest.mark.parametrize("dtype", ["u1", "f4", "c8"])
def test_the_highest_rank_that_numpy_has(dtype):
    rank = 64 if np.__version__ >= "2" else 32
    image = noise((5, 4), dtype)
    array, axes = image.reshape(5, *[1] * (rank - 2), 4), (0, -1)
    np.testing.assert_array_equal(
        resample(array, (3, 7), axes=axes).squeeze(), resample(image, (3, 7))
    )
    if dtype == "u1":
        actual = resize(array, (3, *array.shape[1:-1], 7))
        np.testing.assert_allclose(actual.squeeze(), resize(image, (3, 7)), atol=1e-12)
        assert (resample_labels(array, 2, axes=axes).squeeze() == resample_labels(image, 2)).all()


def test_many_axes_at_once(backend):
    array = noise((3,) * 9, "u1")
    assert_accurate(resample(array, (2,) * 9, backend=backend), exact(array, (2,) * 9))


@pytest.mark.parametrize(
    "size", [np.array([4, 200], "u1"), [np.int8(4), np.uint64(200)], (4.0, 200)]
)
def test_sizes_of_any_type(size):
    array = noise((300, 9), "u1")
    np.testing.assert_array_equal(resample(array, size), resample(array, (4, 200)))


def test_subclasses_give_the_values_of_a_plain_array():
    class Spiteful(np.ndarray):
        def __array_ufunc__(self, *arguments, **options):
            raise AssertionError

    array = noise((6, 8), "i8")
    for kind in Spiteful, np.recarray:
        np.testing.assert_array_equal(resample(array.view(kind), 5), resample(array, 5))


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("dtype", ["f2", "f4"])
def test_the_largest_floats_stay_finite(dtype, kernel, backend):
    """Maps mark missing data with the lowest float32. Sums of it can overflow on their way."""
    for value in np.finfo(dtype).min, np.finfo(dtype).max:
        for size in (5, 7), (31, 47):
            actual = resample(np.full((13, 17), value), size, kernel=kernel, backend=backend)
            np.testing.assert_allclose(actual, value, rtol=3e-6)


def test_an_overflow_on_any_thread_is_noticed():
    array = np.zeros((900, 1000), "f4")
    array[-50:] = lowest = np.finfo("f4").min
    for layout in array, np.asfortranarray(array):
        for _ in range(10):
            assert (resample(layout, (700, 800), kernel="cubic", threads=4)[-30:] == lowest).all()
    assert (resize(array[-9:, :9], (15, 15), order=3) == lowest).all()


def test_an_overflow_in_a_chunk_is_noticed():
    chunked = peer("dask.array").full((40, 50), lowest := np.finfo("f4").min, dtype="f4", chunks=16)
    assert (resample(chunked, (61, 37), kernel="cubic").compute() == lowest).all()


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_denormals_are_not_flushed(dtype, backend):
    step = np.finfo(dtype).smallest_subnormal
    counts = np.floor(noise((13, 17)) * 1000)
    actual = resample(counts.astype(dtype) * step, (20, 9), kernel="cubic", backend=backend)
    with np.errstate(over="ignore"):  # NumPy 1.26 reports an overflow here, though none occurs.
        steps = actual / step
    np.testing.assert_allclose(steps, exact(counts, (20, 9), kernel="cubic"), atol=10)


@pytest.mark.parametrize("dtype", ["u1", "i1"])
@pytest.mark.parametrize("kernel", [Kernel.cubic(-40), Kernel.lanczos(200)], ids=["sharp", "wide"])
def test_weights_that_fixed_point_cannot_hold(kernel, dtype, backend):
    array = noise((40, 50), dtype) // 64
    actual = resample(array, (61, 37), kernel=kernel, backend=backend)
    assert_accurate(actual, exact(array, (61, 37), kernel=kernel))


@pytest.mark.parametrize("cval", [2**63 - 1, -(2**63) + 1, 2**53 + 1])
def test_a_border_far_from_zero_costs_no_digits(cval, backend):
    options = {"border": "constant", "cval": cval, "backend": backend}
    assert resample(np.array([7, 7, 7]), 6, **options)[1:-1].tolist() == [7] * 4
    if backend != "reference":  # It restores only what is flat.
        step = -40 if cval > 0 else 40
        actual = resample(np.array([cval + step, cval + 2 * step]), 4, **options)
        assert ((actual - cval) / step).tolist() == [0.75, 1.25, 1.75, 1.5]


def test_flat_64_bit_integers_stay_flat_at_any_ratio():
    assert resample(np.full(MILLION, 2**62 + 1), 1, kernel="area").tolist() == [2**62 + 1]


@pytest.mark.parametrize("order", [1, -1])
def test_a_vote_that_repeats_is_counted_once(order):
    """Counted for each output, it would read 10^12 ids."""
    ids = np.tile(np.uint8([5, 9, 9]), 333_333)
    result = resample_labels(ids.reshape((1, -1)[::order]), (ids.size, 1)[::order])
    assert result.size == ids.size
    assert (result == 9).all()


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_one_axis_shrinks_steeply_while_another_repeats(dtype, backend):
    """If the rows were repeated first, there would be 10^11 samples to shrink."""
    row = noise((1, 300_000), dtype)
    if backend == "reference":
        row = row[:, :300]
    actual = resample(row, (row.size, 2), backend=backend)
    assert_accurate(actual, exact(row, (1, 2)).repeat(row.size, 0))
