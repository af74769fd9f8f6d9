"""A Dask array gives the result of the same array in memory, however it is cut."""

import numpy as np
import pytest
from chunked_support import agrees, assert_same, da, kinds_of_task, task_size
from hypothesis import given, settings
from hypothesis import strategies as st
from support import BORDERS, GRIDS, KERNELS, ON_HOST, REALS, noise

import cyresample
from cyresample import Kernel, Plan, resample, resample_labels, resize

UNEVEN = ((13, 1, 0, 26), (2, 30, 19), (2, 1))


def test_chunks_leave_no_seam():
    lazy = resample(da.from_array(np.array([0, 0, 80, 80], np.uint8), 2), 8)
    assert lazy.compute().tolist() == [0, 0, 0, 20, 60, 80, 80, 80]


@st.composite
def cuts(draw, length):
    edges = sorted(draw(st.lists(st.integers(0, length), max_size=3)))
    return tuple(np.diff([0, *edges, length]).tolist())


@st.composite
def jobs(draw):
    """A shape, its blocks, a size, the result's chunks, and the size of a task."""
    rank = draw(st.integers(1, 3))
    longest = (300, 90, 36)[rank - 1]
    shape = [draw(st.integers(1, longest) | st.just(longest)) for _ in range(rank)]
    size = [draw(st.integers(1, n // 2 + 1) | st.integers(1, 2 * n) | st.just(n)) for n in shape]
    chunks = draw(st.none() | st.tuples(*map(cuts, size)))
    budget = max(np.prod(np.maximum(shape, size)) // draw(st.sampled_from([1, 4])), 8)
    return shape, tuple(draw(cuts(n)) for n in shape), size, chunks, int(budget)


@given(
    jobs(),
    st.sampled_from(["u1", "u1", "i1", "u2", "f4", "f8"]),
    st.sampled_from(KERNELS),
    st.sampled_from(BORDERS),
    st.sampled_from(GRIDS),
    st.booleans(),
    st.sampled_from(ON_HOST),
)
def test_any_cut_of_any_resize(job, dtype, kernel, border, grid, antialias, backend):
    shape, blocks, size, chunks, budget = job
    options = {"kernel": kernel, "border": border, "grid": grid, "antialias": antialias}
    array = noise(shape, dtype)
    with task_size(budget * array.itemsize):
        agrees(resample, array, blocks, size, chunks=chunks, cval=7, backend=backend, **options)


@settings(max_examples=60)
@given(jobs(), st.sampled_from(["u1", "i8", "?"]), st.booleans(), st.sampled_from(ON_HOST))
def test_any_cut_of_labels(job, dtype, votes, backend):
    shape, blocks, size, chunks, budget = job
    labels = (noise(shape, "u1") % 3).astype(dtype)
    options = {"method": "majority" if votes else "nearest", "backend": backend}
    with task_size(budget * labels.itemsize):
        agrees(resample_labels, labels, blocks, size, chunks=chunks, **options)


@pytest.mark.parametrize("border", BORDERS)
def test_blocks_that_are_condensed(border, backend):
    options = {"border": border, "cval": 9, "backend": backend, "chunks": 50}
    with task_size("1 MB"):
        lazy = agrees(resample, noise((200, 230, 3), "u1"), (90, 90, 2), (80, 92), **options)
    assert "condense" in kinds_of_task(lazy)


@pytest.mark.parametrize("function", [resample, resample_labels])
def test_seams_that_cross_in_a_volume(function):
    with task_size("1 MB"):
        lazy = agrees(function, noise((100, 90, 110), "u1") % 99, 51, (40, 36, 44), chunks=30)
    assert "condense" in kinds_of_task(lazy)


@pytest.mark.parametrize("border", BORDERS)
def test_blocks_smaller_than_the_kernel(border):
    agrees(resample, noise((17, 12), "u1"), (1, 2), (4, 5), kernel="lanczos", border=border)


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "f4"])
@pytest.mark.parametrize("options", [{}, {"clamp": (0.49, 126)}, {"border": "constant", "cval": 3}])
def test_axes_that_take_turns(dtype, options):
    with task_size("20 kB"):
        lazy = agrees(resample, noise((60, 50, 70), dtype), 25, (3, 2, 4), **options)
    assert sum(name.startswith("resample") for name in lazy.dask.layers) == 3


@pytest.mark.parametrize("dtype", [*REALS, "c8", ">u2", ">f8"])
def test_every_type(dtype):
    array = noise((40, 51, 3), np.dtype(dtype).newbyteorder("=")).astype(dtype)
    array = array >> 40 if dtype in ("u8", "i8") else array
    agrees(resample, array, UNEVEN, (20, 70), kernel="cubic")


def test_wide_integers_round_alike_in_every_chunk():
    agrees(resample, np.arange(1, 61) // 2, 10, 30, kernel="area")
    agrees(resample, np.full(50, 2**62 + 1), 7, 21)


@pytest.mark.parametrize("dtype", [object, "U3", "M8[s]", bool])
def test_nearest_copies_anything(dtype):
    array = noise((20, 9), "u1").astype(dtype)
    agrees(resample, array, (6, 4), (7, 20), kernel="nearest")


@pytest.mark.parametrize(
    "options",
    [
        {"alpha": True, "chunks": (5, 9, 1)},
        {"alpha": True, "linear_light": True, "kernel": "lanczos"},
        {"linear_light": True},
        {"like": "pillow", "kernel": "lanczos"},
        {"like": "torch", "kernel": "cubic", "antialias": True},
        {"like": "opencv", "kernel": "area"},
        {"like": "onnx", "kernel": "nearest"},
        {"box": ((3.5, 30), (20, 50.25))},
        {"quantization": ([0.5, 1, 2], [3, 0, 128]), "out_quantization": (1.5, 10)},
        {"quantization": ([0.5, 1, 2], 7), "dtype": "f4"},
        {"bits": 5},
        {"dtype": "c16", "border": "constant", "cval": 1 + 2j},
        {"kernel": Kernel(lambda x: np.exp(-x * x), 2)},
        {"threads": 2},
    ],
    ids=lambda options: " ".join(options),
)
@pytest.mark.parametrize("backend", [ON_HOST[0], "reference"])
def test_options(options, backend):
    agrees(resample, noise((40, 51, 3), "u1"), UNEVEN, (16, 22), backend=backend, **options)


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_halving(dtype, backend):
    array = noise((24, 200, 4), dtype)
    agrees(resample, array, ((7, 17), (101, 99), 4), scale=0.5, kernel="area", backend=backend)


@pytest.mark.parametrize("nan", ["propagate", "omit"])
@pytest.mark.parametrize("kernel", ["linear", "lanczos"])
def test_nan(nan, kernel):
    array = noise((40, 51, 3), "f4")
    array[10:16, 28:35], array[30, 2] = np.nan, np.nan
    agrees(resample, array, UNEVEN, (55, 30), nan=nan, kernel=kernel)


def test_a_plan_takes_a_dask_array():
    array = noise((40, 51, 3), "u1")
    plan = Plan(array.shape, array.dtype, (9, 14), clamp=(100, 140))
    assert_same(plan(da.from_array(array, UNEVEN)).compute(), plan(array))
    with pytest.raises(ValueError, match="the plan is for"):
        plan(da.from_array(array[1:]))


@pytest.mark.parametrize("order", range(6))
@pytest.mark.parametrize("mode", ["reflect", "symmetric", "edge", "wrap", "constant"])
def test_resize(order, mode):
    agrees(resize, noise((40, 51), "u1"), UNEVEN[:2], (17, 80), order, mode, 0.3)


@pytest.mark.parametrize("dtype", [None, "u1"])
@pytest.mark.parametrize("border", [{}, *({"mode": "constant", "cval": x} for x in (0, 55, 500))])
def test_clip_is_to_the_range_of_the_whole_image(dtype, border):
    """The edge on the right overshoots its own chunk's range. Those on the left, the image's."""
    image = np.repeat(np.array([60, 200, 60, 100, 100, 140], np.uint8), 40)
    options = {"order": 3, "preserve_range": True, "dtype": dtype, **border}
    result = agrees(resize, image, 40, (500,), **options).compute()
    assert result[400:480].max() > 140
    assert result[20:-20].max() == 200


@pytest.mark.parametrize("size", ["1 MB", "4 kB"])
def test_rounding_never_leaves_the_range(size):
    image = da.full((70, 90), 0.1, chunks=30)
    with task_size(size):
        assert (resize(image, (3, 7)).compute() == 0.1).all()


def test_clip_takes_either_byte_order():
    agrees(resize, noise((60, 60), "u2").astype(">u2"), 20, (90, 90), order=3)


def test_nan_does_not_disturb_clip():
    image = noise((60, 60))
    image[:25, :25] = np.nan
    agrees(resize, image, 20, (90, 90))
    agrees(resize, image, 20, (90, 90), order=3)


@pytest.mark.parametrize("dtype", ["u1", "i2", ">u2", "f2", "?", "g"])
@pytest.mark.parametrize(
    ("name", "arguments", "options"),
    [
        ("resize", [(20, 30, 3, 2)], {}),
        ("rescale", [0.4], {"channel_axis": -1}),
        ("resize_local_mean", [(15, 60)], {}),
        ("resize_local_mean", [(15, 60)], {"grid_mode": False}),
        ("downscale_local_mean", [(3, 4, 1)], {"cval": 1}),
    ],
)
def test_the_other_functions_of_scikit_image(name, arguments, options, dtype):
    agrees(getattr(cyresample, name), noise((40, 51, 3), dtype), UNEVEN, *arguments, **options)


def test_means_of_integers_are_exact():
    image = np.repeat(np.arange(300, dtype=np.uint16), 7)
    means = cyresample.downscale_local_mean(da.from_array(image, 500), 7).compute()
    assert means.tolist() == list(range(300))
