"""What `resample_labels` computes."""

import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import COMPILED, INTEGERS, noise

from cyresample import resample, resample_labels
from cyresample._native import _engine

TYPES = (*INTEGERS, "?")


def scattered(shape, dtype, ids=4, seed=0):
    """Noise of a few ids from all over the type's range, both ends included."""
    return np.random.default_rng(seed).choice(noise(ids, dtype, seed), shape)


def patches(shape, dtype, seed=0):
    coarse = scattered([-(-side // 7) for side in shape], dtype, 5, seed)
    return resample(coarse, shape, kernel="nearest")


def assert_as_reference(labels, size, **options):
    expected = resample_labels(labels, size, backend="reference")
    for backend in COMPILED:
        actual = resample_labels(labels, size, backend=backend, **options)
        np.testing.assert_array_equal(actual, expected, backend, strict=True)


@pytest.mark.parametrize(
    ("labels", "size", "expected"),
    [
        ([[3, 3], [3, 8]], (1, 1), [[3]]),
        ([[8, 8], [3, 8]], (1, 1), [[8]]),
        ([9, 4], 1, [4]),  # A tie goes to the smallest,
        ([4, -9], 1, [-9]),  # as a signed number.
        ([True, False], 1, [False]),
        ([5, 1, 5], 2, [5, 5]),  # A whole cell outweighs half of one.
        ([6, 2, 9], 4, [6, 2, 2, 9]),
        ([6, 2], 3, [6, 2, 2]),
        ([[6]], (1, 1), [[6]]),
        ([1, 1, 7, 7, 7, 2, 2], 1, [7]),  # The most, though less than half.
        ([2**53 + 1, 2**53 + 1, 2**53], 1, [2**53 + 1]),
        ([2**53 + 1, 5], 4, [2**53 + 1, 2**53 + 1, 5, 5]),
    ],
)
def test_known_values(labels, size, expected, backend):
    assert resample_labels(labels, size, backend=backend).tolist() == expected


@pytest.mark.parametrize(("shape", "size"), [((7, 5), (3, 4)), ((5, 3, 4), (2, 7, 3))])
def test_it_is_the_mode_on_a_common_finer_grid(shape, size, backend):
    labels = fine = scattered(shape, "i2")
    for axis, length in enumerate(size):
        fine = fine.repeat(length, axis)
    result = resample_labels(labels, size, backend=backend)
    for index in np.ndindex(size):
        block = fine[tuple(slice(i * n, (i + 1) * n) for i, n in zip(index, shape, strict=True))]
        votes = Counter(block.ravel().tolist())
        assert result[index] == max(sorted(votes), key=votes.get)


@pytest.mark.parametrize("size", [(9, 14), (50, 33), (13, 40)])
def test_a_mask_lines_up_with_its_image(size, backend):
    mask = patches((31, 23), "?")
    share = resample(mask.astype(float), size, kernel="area")
    result = resample_labels(mask, size, backend=backend)
    np.testing.assert_array_equal(result, share > 0.5 + 1e-9)


@pytest.mark.parametrize("dtype", TYPES)
def test_nearest_is_that_of_resample(dtype, backend):
    labels = np.asfortranarray(noise((9, 20, 7), dtype))
    options = {"scale": (0.4, 1.7), "axes": (-1, 1), "backend": backend}
    np.testing.assert_array_equal(
        resample_labels(labels, method="nearest", **options),
        resample(labels, kernel="nearest", **options),
        strict=True,
    )


@given(st.data())
def test_any_shape_type_and_ratio(data):
    rank = data.draw(st.integers(1, 5))
    sides = st.lists(st.integers(1, (300, 60, 20, 9, 5)[rank - 1]), min_size=rank, max_size=rank)
    make = data.draw(st.sampled_from([scattered, patches, noise]))
    labels = make(data.draw(sides), data.draw(st.sampled_from(TYPES)))
    assert_as_reference(labels, data.draw(sides))


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("width", [1, 9, 64, 75])
def test_halving_any_of_the_axes(dtype, width):
    size = (2, 3, 2, width)
    for steps in itertools.product((1, 2), repeat=4):
        shape = np.multiply(size, steps)
        assert_as_reference(scattered(shape, dtype, ids=6), size)
        assert_as_reference(patches(shape, dtype), size)


@pytest.mark.parametrize("dtype", ["u8", "i8"])
@pytest.mark.parametrize("size", [(2, 3, 75), (4, 3, 75), (2, 3, 150)])
def test_halving_wide_ids_that_mostly_share_their_high_half(dtype, size):
    high = patches((4, 6, 150), "u4").astype("u8")
    high[..., :100] = 2**31 + 5
    assert_as_reference((high << 32 | scattered(high.shape, "u4")).view(dtype), size)


@pytest.mark.parametrize("dtype", ["u1", "i8"])
def test_every_block_of_eight_from_four_ids(dtype):
    blocks = noise(4, dtype)[np.indices((4,) * 8).reshape(2, 2, 2, -1)]
    assert_as_reference(blocks, (1, 1, 1, 4**8))


@pytest.mark.parametrize("make", [scattered, patches])
@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ((4, 9000), (2, 4500)),  # Rows of several strips.
        ((3, 9001), (2, 5003)),
        ((3, 3001), (2, 9000)),
        ((3, 20_001), (2, 2)),  # Blocks wider than a strip,
        ((2501, 21), (2, 9)),  # with more rows than are listed at once,
        ((41, 83, 9), (1, 2, 1)),
        ((700, 800), (1, 1)),  # and with too many cells for the table to be sure of room.
        ((90, 120, 3), (45, 60, 3)),  # Channels.
        ((90, 120, 3), (31, 50, 3)),
    ],
)
def test_long_rows_and_large_blocks(make, shape, size):
    assert_as_reference(make(shape, "i4"), size)


@pytest.mark.parametrize("dtype", ["i1", "u2"])
def test_one_output_over_every_id_of_a_type(dtype):
    assert_as_reference(noise((600, 1000), dtype), (1, 1))


@pytest.mark.parametrize(("count", "dtype"), [(1_000_000, "i8"), (13_500_000, "u4")])
def test_one_output_over_millions_of_ids(count, dtype):
    """They fill the table, which is then used for a part of them at a time."""
    labels = np.arange(count, 0, -1, dtype)
    labels[:2], labels[-2:] = (777_777, 900_000), (900_000, 777_777)
    assert resample_labels(labels, 1).tolist() == [777_777]


def test_a_block_is_not_taken_for_its_first_cell(backend):
    for width in (2, 9, 10, 19):
        labels = np.ones((3, 20 * width), "u2")
        labels[0, ::width] = 0
        assert (resample_labels(labels, (1, 20), backend=backend) == 1).all()


@pytest.mark.parametrize("size", [(40, 45, 64), (33, 50, 47)])
def test_threads_change_nothing(size):
    labels = scattered((80, 90, 128), "u2")
    expected = resample_labels(labels, size, threads=1)
    np.testing.assert_array_equal(resample_labels(labels, size, threads=3), expected)


def test_threads_share_a_few_huge_blocks():
    labels = np.broadcast_to(np.array([[5], [9], [2]], "u1"), (3, 5_000_000))
    assert resample_labels(labels, (3, 1), threads=2).tolist() == [[5], [9], [2]]


@pytest.mark.parametrize("size", [(15, 80), (13, 71), (47, 200)])
def test_a_window_needs_only_the_cells_that_it_overlaps(size):
    labels, starts, stops = scattered((30, 160), "u4"), (4, 9), (11, 70)
    axes = tuple(zip(labels.shape, size, starts, strict=True))
    cells = [slice(a * n // m, -(-b * n // m)) for (n, m, a), b in zip(axes, stops, strict=True)]
    window = np.empty(np.subtract(stops, starts), "u4")
    _engine.vote(labels[tuple(cells)].copy(), window, axes, 1, COMPILED[0])
    expected = resample_labels(labels, size, backend="reference")
    np.testing.assert_array_equal(window, expected[tuple(map(slice, starts, stops))])


def test_overlaps_are_exact_on_the_longest_axes():
    """Near the middle, two overlaps of about 2**61 differ by one unit, and then swap places."""
    source = 2**62 - 1  # This also makes the running total of the votes start over.
    axes = ((source, source + 1, 2**61 - 20),)
    labels, window = np.arange(41, dtype="u2"), np.empty(40, "u2")
    _engine.vote(labels, window, axes, 1, COMPILED[0])
    assert window.tolist() == [*range(1, 21), *range(20, 40)]
