"""What every result promises, on drawn shapes and options. The harness checks memory."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data
from support import (
    BORDERS,
    COMPILED,
    GRIDS,
    INTEGERS,
    KERNELS,
    ON_HOST,
    REALS,
    assert_accurate,
    exact,
    magnitude,
    noise,
)

from cyresample import Plan, resample

MOST_ITEMS = 60_000

lengths = st.one_of(st.integers(1, 9), st.integers(10, 150), st.integers(151, 3000))
channels = st.one_of(st.sampled_from([(), (3,), (4,)]), st.tuples(st.integers(1, 70)))
seeds = st.integers(0, 2**32)


def fitted(shape, other_items):
    """`shape`, with its longest axes halved until the array is small."""
    shape = list(shape)
    while math.prod(shape) * other_items > MOST_ITEMS:
        shape[np.argmax(shape)] //= 2
    return shape


@st.composite
def jobs(draw, borders=BORDERS):
    """An input shape, and options for `resample`: a batch, 1 to 4 resized axes, then channels."""
    batch, pixel = draw(st.sampled_from([(), (), (3,)])), draw(channels)
    rank, others = draw(st.sampled_from([2, 2, 1, 3, 4])), math.prod(batch + pixel)
    old = fitted([draw(lengths) for _ in range(rank)], others)
    new = [
        draw(st.one_of(st.integers(n // 4 + 1, 2 * n), st.sampled_from([n // 2 or 1, n]), lengths))
        for n in old
    ]
    options = {
        "size": tuple(fitted(new, others)),
        "axes": tuple(range(len(batch), len(batch) + rank)),
        "kernel": draw(st.sampled_from(KERNELS[::-1])),
        "antialias": draw(st.sampled_from([True, True, False])),
        "grid": draw(st.sampled_from(("centers", *GRIDS))),
        "border": draw(st.sampled_from(borders)),
        "cval": draw(st.sampled_from([0, 1])),
    }
    if draw(st.integers(0, 3)) == 3:  # In 64ths, so that both backends see the same ties.
        ends = [(draw(st.integers(0, 31)), draw(st.integers(32, 64))) for _ in old]
        options["box"] = [(n * a / 64, n * b / 64) for n, (a, b) in zip(old, ends, strict=True)]
    return (*batch, *old, *pixel), options


def two_levels(shape, dtype, seed):
    """Only the type's two extremes, which make the most of any error in the weights."""
    limits = np.iinfo(dtype)
    return np.array([limits.min, limits.max], dtype)[noise(shape, bool, seed).astype(int)]


@pytest.mark.parametrize("dtype", [*REALS, "c8", "c16"])
@given(job=jobs(), seed=seeds)
def test_every_backend_is_accurate_on_noise(dtype, job, seed):
    shape, options = job
    array = noise(shape, dtype, seed)
    unrounded = exact(array, **options)
    for backend in ON_HOST:
        actual = resample(array, **options, backend=backend)
        assert actual.dtype == dtype
        assert_accurate(actual, unrounded, magnitude(dtype), byte_error=0.6)


@pytest.mark.parametrize("dtype", ["u1", "i1"])
@given(job=jobs(), seed=seeds)
def test_bytes_are_the_same_bits_everywhere_and_within_1(dtype, job, seed):
    shape, options = job
    array = two_levels(shape, dtype, seed)
    first = resample(array, **options, backend="scalar", threads=1)
    assert_accurate(first, exact(array, **options))
    for backend in COMPILED:
        np.testing.assert_array_equal(resample(array, **options, backend=backend, threads=3), first)


@given(job=jobs(), seed=seeds, source=st.sampled_from(["f4", "i2", "f2", "f8", "i4", "i1"]))
def test_bytes_from_other_types_are_the_same_bits_everywhere(job, seed, source):
    shape, options = job
    array = (noise(shape, seed=seed) * 150 - 23).astype(source)
    first = resample(array, **options, dtype="u1", backend="scalar")
    assert_accurate(first, exact(array, **options), byte_error=0.6)
    for backend in COMPILED:
        actual = resample(array, **options, dtype="u1", backend=backend)
        np.testing.assert_array_equal(actual, first)


@pytest.mark.parametrize("kernel", KERNELS[1:])
@pytest.mark.parametrize(("old", "new"), [(7, 61), (90, 47), (700, 31), (3001, 7), (30011, 3)])
def test_the_worst_input_for_an_output_is_within_1(old, new, kernel):
    """Each row is white where one output's weights are positive, or where they are negative."""
    weights = Plan((old,), "u1", new, kernel=kernel, backend="reference").matrix(0)
    rows = np.uint8(200) * np.vstack([weights > 0, weights < 0, weights > weights.max() / 9])
    for array, axis in [(rows + 20, 1), (np.ascontiguousarray(rows.T) + 55, 0)]:
        unrounded = exact(array, new, axes=axis, kernel=kernel)
        for backend in COMPILED:
            assert_accurate(
                resample(array, new, axes=axis, kernel=kernel, backend=backend), unrounded
            )


@pytest.mark.parametrize("kernel", KERNELS[1:])
@pytest.mark.parametrize("size", [(7, 9), (64, 96), (150, 225), (224, 224), (431, 700)])
@pytest.mark.parametrize("name", ["chelsea", "camera"])
def test_photographs_are_within_0_6(name, size, kernel):
    photo = getattr(data, name)()
    unrounded = exact(photo, size, kernel=kernel)
    for backend in COMPILED:
        actual = resample(photo, size, kernel=kernel, backend=backend)
        assert_accurate(actual, unrounded, byte_error=0.6)


def test_nothing_is_clamped_between_passes(backend):
    board = two_levels((24, 24), "u1", 0)
    rows_first = resample(
        resample(board, 61, axes=0, kernel="lanczos"), 61, axes=1, kernel="lanczos"
    )
    actual = resample(board, 61, kernel="lanczos", backend=backend)
    assert np.abs(actual - rows_first.astype(int)).max() > 20
    assert_accurate(actual, exact(board, 61, kernel="lanczos"))


@given(job=jobs(), dtype=st.sampled_from(INTEGERS), seed=seeds, position=st.integers(0, 2))
def test_flat_integers_stay_exactly_flat(job, dtype, seed, position):
    shape, options = job
    value = noise(3, dtype, seed)[position]  # The lowest, any, or the highest.
    options["cval"] = int(value)
    for backend in ON_HOST:
        actual = resample(np.full(shape, value), **options, backend=backend)
        np.testing.assert_array_equal(actual, value)


@given(job=jobs(), dtype=st.sampled_from(["f4", "f8", "f2"]), seed=seeds, infinite=st.booleans())
def test_nan_and_infinity_reach_only_outputs_that_weigh_them(job, dtype, seed, infinite):
    shape, options = job
    array = noise(shape, dtype, seed)
    spot = tuple(np.random.default_rng(seed).integers(shape))
    array[spot] = np.inf if infinite else np.nan
    unrounded = exact(array, **options)
    for backend in COMPILED:
        actual = resample(array, **options, backend=backend)
        np.testing.assert_array_equal(np.isfinite(actual), np.isfinite(unrounded))
        assert_accurate(actual, unrounded)
        for axis in set(range(len(shape))) - set(options["axes"]):
            assert np.isfinite(np.delete(actual, spot[axis], axis)).all()


@given(job=jobs(borders=BORDERS[:1]), item_bytes=st.integers(1, 33), seed=seeds)
def test_nearest_copies_items_of_any_size(job, item_bytes, seed):
    shape, options = job
    array = noise((*shape, item_bytes), "u1", seed).view(f"V{item_bytes}")[..., 0]
    expected = array
    for axis, m in zip(options["axes"], options["size"], strict=True):
        expected = expected.take((2 * np.arange(m) + 1) * shape[axis] // (2 * m), axis)
    for backend in ON_HOST:
        actual = resample(
            array, options["size"], axes=options["axes"], kernel="nearest", backend=backend
        )
        assert actual.tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    "kernel", ["nearest", "linear", "cubic", "lanczos", "area", "box", "hamming"]
)
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i8"])
def test_an_unchanged_size_copies_the_bits(dtype, kernel, backend):
    array = noise((40, 24), "u8").view(dtype)
    assert resample(array, array.shape, kernel=kernel, backend=backend).tobytes() == array.tobytes()


@given(job=jobs(), seed=seeds)
def test_the_adjoint_is_the_transpose(job, seed):
    shape, options = job
    for backend in ON_HOST:
        plan = Plan(shape, "f8", **options | {"cval": 0}, backend=backend)
        x, y = noise(shape, seed=seed), noise(plan.output_shape, seed=seed + 1)
        assert np.vdot(x, plan.adjoint(y)) == pytest.approx(np.vdot(plan(x), y), rel=1e-11)


LARGE = [
    ((540, 960, 3), (224, 224), "linear"),
    ((540, 960, 4), (270, 480), "area"),
    ((360, 640, 3), (720, 1280), "cubic"),
    ((1080, 1920), (9, 16), "lanczos"),
    ((5, 200_003), (3, 70_001), "cubic"),
    ((100_003, 2, 3), (33_335, 5), "linear"),
    ((3, 500_009), (2, 2), "lanczos"),
    ((500_009, 3), (2, 2), "cubic"),
    ((2, 3), (700, 1501), "lanczos"),
    ((90, 110, 70), (41, 173), "cubic"),
    ((9, 8, 20_000), (5, 11), "linear"),
    ((96, 100, 104), (41, 150, 52), "cubic"),
    ((20, 24, 28, 32, 2), (31, 11, 40, 9), "linear"),
    ((500, 700, 3), (811, 1013), "nearest"),
]


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8"])
@pytest.mark.parametrize(("shape", "size", "kernel"), LARGE, ids=str)
def test_jobs_of_many_tiles_on_any_number_of_threads(shape, size, kernel, dtype):
    array = noise(shape, dtype)
    unrounded = exact(array, size, kernel=kernel)
    results = [resample(array, size, kernel=kernel, backend=name, threads=1) for name in COMPILED]
    for backend, alone in zip(COMPILED, results, strict=True):
        assert_accurate(alone, unrounded, magnitude(dtype), byte_error=0.6)
        for threads in (2, 7):
            shared = resample(array, size, kernel=kernel, backend=backend, threads=threads)
            assert np.array_equal(shared, results[0] if dtype == "u1" else alone)
