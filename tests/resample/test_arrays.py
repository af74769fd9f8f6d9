"""Any layout and any type of array goes in, and comes out."""

import numpy as np
import pytest
from PIL import Image
from support import INTEGERS, REALS, assert_accurate, exact, noise

from cyresample import resample


def holding(view, array):
    view[...] = array
    return view


def unaligned(array):
    memory = np.zeros(array.nbytes + 1, np.uint8)
    return holding(memory[1:].view(array.dtype).reshape(array.shape), array)


def in_records(array):
    return holding(np.zeros(array.shape, [("flag", "u1"), ("value", array.dtype)])["value"], array)


#: Each gives a writeable array of the same values.
LAYOUTS = {
    "fortran": np.asfortranarray,
    "planar": lambda a: np.moveaxis(np.moveaxis(a, -1, 0).copy(), 0, -1),
    "upside down": lambda a: a[::-1].copy()[::-1],
    "mirrored": lambda a: a[:, ::-1].copy()[:, ::-1],
    "reversed channels": lambda a: a[..., ::-1].copy()[..., ::-1],
    "cropped": lambda a: np.pad(a, [(1, 2), (3, 4), (0, 0)])[1:-2, 3:-4],
    "dropped channel": lambda a: np.pad(a, [(0, 0), (0, 0), (0, 1)])[..., :-1],
    "every other": lambda a: a.repeat(2, 0).repeat(2, 1)[::2, ::2],
    "odd strides": in_records,
    "unaligned": unaligned,
    "swapped": lambda a: a.astype(a.dtype.newbyteorder()),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("dtype", ["u1", "u2", "i8", "f2", "f4", "f8", "c8"])
def test_layout_changes_no_value(dtype, layout, backend):
    array = noise((37, 70, 3), dtype)
    for kernel, size in [("cubic", (20, 101)), ("linear", (50, 70)), ("nearest", (50, 33))]:
        expected = resample(array, size, kernel=kernel, backend=backend)
        actual = resample(layout(array), size, kernel=kernel, backend=backend)
        assert actual.flags.c_contiguous
        np.testing.assert_array_equal(actual, expected, strict=True)
        out = layout(np.zeros_like(expected))
        assert resample(array, size, kernel=kernel, out=out, backend=backend) is out
        np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize("channels", [1, 2, 3, 4, 7, 70])
@pytest.mark.parametrize("dtype", ["u1", ">u2", "f4", "f8"])
def test_any_order_of_the_axes_in_memory_changes_no_value(dtype, channels, backend):
    array = noise((600 if channels < 5 else 45, 75, channels), dtype.lstrip(">")).astype(dtype)
    views = [np.rot90(np.rot90(array, turns).copy(), -turns) for turns in (1, 3)]
    views += [np.asfortranarray(array), LAYOUTS["planar"](array)]
    for options in [
        {"size": (130, 31), "border": "wrap"},
        {"size": (700, 90), "box": [(3, 40), (1, 70)]},
        {"size": (777, 50), "kernel": "nearest"},
    ]:
        expected = resample(array, **options, backend=backend)
        for view in views:
            np.testing.assert_array_equal(resample(view, **options, backend=backend), expected)


@pytest.mark.parametrize("shape", [(1, 70, 3), (37, 1, 3), (37, 70, 1), (1, 1, 1)])
@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_read_only_arrays_with_strides_of_0(dtype, shape, backend):
    array = np.broadcast_to(noise(shape, dtype), (37, 70, 3))
    expected = resample(array.copy(), (20, 101), backend=backend)
    np.testing.assert_array_equal(resample(array, (20, 101), backend=backend), expected)


def test_out_may_be_a_window_beside_the_input(backend):
    canvas = noise((40, 100, 3), "u1")
    expected = canvas.copy()
    expected[5:22, 61:92] = resample(canvas[:, :60], (17, 31), backend=backend)
    resample(canvas[:, :60], (17, 31), out=canvas[5:22, 61:92], backend=backend)
    np.testing.assert_array_equal(canvas, expected)


def test_array_likes(tmp_path):
    array = noise((6, 8, 3), "u1")
    mapped = holding(np.memmap(tmp_path / "image", "u1", "w+", shape=array.shape), array)
    forms = [
        list(array),
        Image.fromarray(array),
        array.data,
        mapped,
        np.ma.array(array, mask=False),
    ]
    for form in forms:
        actual = resample(form, (4, 9))
        kept = isinstance(form, Image.Image | np.ma.MaskedArray)
        assert type(actual) is (type(form) if kept else np.ndarray)
        np.testing.assert_array_equal(np.asarray(actual), resample(array, (4, 9)), strict=True)
    assert resample([[0, 100]], (1, 4)).tolist() == [[0, 25, 75, 100]]


def test_the_highest_rank(backend):
    array = noise((3, *[1] * 28, 4, 2))
    actual = resample(array, (5, 2), axes=(0, -2), backend=backend)
    np.testing.assert_allclose(actual.squeeze(), exact(array.squeeze(), (5, 2)), atol=1e-12)


@pytest.mark.parametrize("source", ["?", *REALS])
def test_any_type_converts_to_any_other(source, backend):
    array = (noise((19, 45, 2)) * 100).astype(source) if source != "?" else noise((19, 45, 2), "?")
    for size, kernel in [((30, 17), "cubic"), ((19, 17), "linear"), ((30, 17), "nearest")]:
        unrounded = exact(array, size, kernel=kernel)
        for target in [*REALS, "c8", "c16"]:
            actual = resample(array, size, kernel=kernel, dtype=target, backend=backend)
            assert actual.dtype == target
            assert_accurate(actual, unrounded, 100, byte_error=0.6)


@pytest.mark.parametrize("source", ["f2", "f4", "f8"])
@pytest.mark.parametrize("dtype", INTEGERS)
def test_floats_round_and_saturate_and_nan_is_0(dtype, source, backend):
    limits = np.iinfo(dtype)
    values = np.tile(np.array([-np.inf, np.inf, np.nan, 0.4, 0.6, 99.75], source), (20, 1))
    expected = [limits.min, limits.max, 0, 0, 1, 100]
    for rows in (20, 40):
        assert resample(values, (rows,), dtype=dtype, backend=backend).tolist() == [expected] * rows


@pytest.mark.parametrize("source", INTEGERS)
@pytest.mark.parametrize("target", INTEGERS)
def test_integers_saturate(source, target, backend):
    ends, limits = noise(2, source), np.iinfo(target)
    actual = resample(ends, 4, kernel="nearest", dtype=target, backend=backend)
    expected = [min(max(end, limits.min), limits.max) for end in ends.repeat(2).tolist()]
    assert actual.tolist() == pytest.approx(expected, rel=2**-53)


def test_every_float16_is_loaded_and_stored_exactly(backend):
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    singles = resample(halves, halves.shape, dtype="f4", backend=backend)
    np.testing.assert_array_equal(singles, halves)
    ties = (singles[:0x7BFF] + singles[1:0x7C00]) / 2
    for values in (ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf)):
        actual = resample(values, values.shape, dtype="f2", backend=backend)
        np.testing.assert_array_equal(actual, values.astype("f2"))


def test_large_64_bit_integers_keep_their_last_digits():
    times = 1_700_000_000_000_000_001 + np.array([0, 80, 160, 240])
    assert (resample(times, 8) - times[0]).tolist() == [0, 20, 60, 100, 140, 180, 220, 240]


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_complex_numbers_are_resized_as_their_parts(dtype, backend):
    array, options = noise((9, 14), dtype), {"size": (20, 5), "border": "constant"}
    expected = exact(array.real, **options, cval=1) + 1j * exact(array.imag, **options, cval=-0.5)
    assert_accurate(resample(array, **options, cval=1 - 0.5j, backend=backend), expected)


@pytest.mark.parametrize(
    "items",
    [
        np.array([True, False, True]),
        np.array(["cat", "dog", "aardvark"]),
        np.array(["cat", "dog", "aardvark"], ">U8"),
        np.array([b"x", b"yz", b""]),
        np.zeros(3, "V0"),
        np.array(["2020-01-01", "NaT", "1969-07-20"], "M8[s]"),
        np.array([1, 2, 3], ">m8[ns]"),
        np.array([1, 2, 3], np.longdouble) / 3,
        np.array([1j, 2, 3], np.clongdouble) / 3,
        np.array([(1, 2.5), (3, 4.5), (5, 6.5)], "u1,>f8"),
        np.array([None, "text", 10**30], object),
        np.array([(1, None), (2, "text"), (3, 10**30)], "u1,O"),
        # Strings of any length. Before NumPy 2, those are objects.
        np.array(["cat", "dog", "aardvark" * 9], "T" if np.__version__ >= "2" else object),
    ],
    ids=lambda items: str(items.dtype),
)
def test_nearest_takes_items_of_any_type(items, backend):
    actual = resample(items, 6, kernel="nearest", backend=backend)
    np.testing.assert_array_equal(actual, items.repeat(2), strict=True)
