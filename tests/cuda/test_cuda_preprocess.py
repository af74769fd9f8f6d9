"""`preprocess` on a device: the CPU's results, in one launch."""

import contextlib
import itertools

import numpy as np
import pytest
from support import noise

from cyresample import preprocess

IMAGENET = {"mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)}
#: Each side may be off by float32's promised error, divided by std.
TOLERANCE = 2 * 3e-6 / 0.224
SIZE = (17, 23)
# Tiles in both orders; grey; RGBA; one pass and none; one pixel; windows that no tile holds.
SHAPES = [(90, 30, 3), (9, 100, 3), (31, 40), (40, 33, 4), (17, 50, 3), (17, 23, 3), (1, 1, 2)]
IMAGES = [noise(shape, "u1", seed) for seed, shape in enumerate([*SHAPES, (1500, 1400, 3)])]
OTHER_TYPES = [noise((25, 31, 3), dtype) for dtype in ("i1", "i2", "f2", "f4", "f8", "?")]


def both(place, images, **options):
    batch = preprocess([place.put(image) for image in images], SIZE, **options)
    return place.get(batch), preprocess(images, SIZE, backend="scalar", **options)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"fit": "pad", "fill": (114, 0, 255), "swap_rb": True, "flip": True},
        {"fit": "cover", "shortest_edge": 12, "layout": "NHWC", "kernel": "cubic"},
        {"fit": "cover", "like": "pillow", "kernel": "lanczos", "flip": True},
        {"kernel": "nearest", "swap_rb": True, "layout": "NHWC"},
        {"antialias": False, "dtype": "f8"},
    ],
    ids=str,
)
def test_a_mixed_list_has_the_cpus_values(place, options):
    actual, expected = both(place, IMAGES[:-1] + OTHER_TYPES, **options, **IMAGENET)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(actual, expected, 0, TOLERANCE)


@pytest.mark.parametrize("like", [None, "pillow"])
@pytest.mark.parametrize(
    "options",
    [{"dtype": "u1"}, {"dtype": "i1", "out_quantization": (0.02, -9), **IMAGENET}],
    ids=["levels", "codes"],
)
def test_8_bit_batches_have_the_cpus_bits(place, like, options):
    boxes = [(2.5, 1, 28, 80), *[None] * 7]
    fitting = {"fit": "pad", "fill": 114, "boxes": boxes, "flip": [True, False] * 4}
    actual, expected = both(place, IMAGES, like=like, kernel="cubic", **fitting, **options)
    np.testing.assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize("flip", [False, [True, False, True]])
def test_a_stack_of_planes_into_out(place, flip):
    stack, out = noise((3, 3, 30, 21), "u1"), place.put(np.zeros((3, 3, *SIZE), "f2"))
    options = {"input_layout": "CHW", "fit": "pad", "flip": flip, "dtype": "f2"}
    result, maps = preprocess(place.put(stack), SIZE, out=out, return_maps=True, **options)
    expected, expected_maps = preprocess(stack, SIZE, return_maps=True, **options)
    assert result is out
    assert maps == expected_maps
    np.testing.assert_allclose(place.get(out), expected, 2**-10)


def test_padding_does_not_depend_on_the_image(place):
    actual, expected = both(place, [np.full((4, 40), np.nan, "f4")], fit="pad", fill=0.5)
    np.testing.assert_array_equal(actual, expected)
    assert (actual[0, :, 0] == 0.5).all()


def test_a_list_is_one_launch_and_one_upload(cupy):
    emulation, state = cupy.emulation, cupy.emulation.state
    images = [cupy.put(image, 1) for image in IMAGES + OTHER_TYPES]
    allocations, live = state.allocations, state.live_allocations
    launches = sum(state.launches)
    batch = preprocess(images, SIZE, fit="pad", **IMAGENET)
    actual = cupy.get(batch)
    assert sum(state.launches) == launches + 1
    assert (state.allocations, state.live_allocations) == (allocations + 1, live)
    assert len(cupy.allocated) == len(images) + 1
    assert (batch.device, emulation.current_device()) == (1, 0)
    expected = preprocess(IMAGES + OTHER_TYPES, SIZE, fit="pad", **IMAGENET)
    np.testing.assert_allclose(actual, expected, 0, TOLERANCE)


def test_a_captured_graph_keeps_the_batchs_tables(cupy):
    runtime, stream = cupy.emulation.runtime, cupy.streams[0]
    image = cupy.put(np.zeros_like(IMAGES[0]))
    runtime.emulated_capture(stream, True)
    try:
        batch = preprocess([image], SIZE, dtype="u1")
    finally:
        runtime.emulated_capture(stream, False)
    image.memory[:] = IMAGES[0]
    runtime.emulated_replay(stream)
    np.testing.assert_array_equal(batch.memory, preprocess(IMAGES[0], SIZE, dtype="u1"))


def test_images_on_the_host_take_a_round_trip(emulation):
    options = {"fit": "pad", "flip": True, "like": "pillow", **IMAGENET}
    actual = preprocess(IMAGES[:4], SIZE, backend="cuda", **options)
    np.testing.assert_allclose(actual, preprocess(IMAGES[:4], SIZE, **options), 0, 1e-6)


def test_bad_images_are_named_before_anything_is_queued(cupy):
    good, out = cupy.put(IMAGES[0]), cupy.put(np.full((2, 3, *SIZE), 7, "f4"))
    for bad, error, message in [
        (IMAGES[0], TypeError, "must be a CuPy array"),
        (cupy.put(IMAGES[0], 1), ValueError, "is on device 1"),
        (cupy.put(np.zeros((4, 4), "i8")), TypeError, "not resized on a GPU"),
        (cupy.put(np.zeros((0, 4), "u1")), ValueError, "empty"),
        (cupy.put(np.zeros(4, "u1")), ValueError, "2 or 3 axes"),
        (out[0, 0], ValueError, "out overlaps"),
    ]:
        with pytest.raises(error, match=rf"images\[1\]: .*{message}"):
            preprocess([good, bad], SIZE, fit="pad", out=out)
    assert (cupy.get(out) == 7).all()
    with pytest.raises(TypeError, match=r"images\[1\]: .*on a GPU, but images\[0\] is not"):
        preprocess([IMAGES[0], good], SIZE)
    with pytest.raises(TypeError, match="out is on a GPU"):
        preprocess([IMAGES[0]] * 2, SIZE, out=out)
    with pytest.raises(ValueError, match="backend 'scalar' cannot read"):
        preprocess([good], SIZE, backend="scalar")


def test_every_cuda_error_is_raised(cupy, monkeypatch):
    state, image = cupy.emulation.state, cupy.put(IMAGES[0])
    # The stand-in library's own calls are not to fail.
    monkeypatch.setattr(cupy.emulation, "current_device", lambda: 0)
    monkeypatch.setattr(cupy.cuda, "Device", contextlib.nullcontext)
    expected = cupy.get(preprocess([image], SIZE))
    for failing in itertools.count(1):
        state.calls_until_error, state.error = failing, 999
        with contextlib.suppress(RuntimeError):
            batch = preprocess([image], SIZE)
            break
    state.calls_until_error = 0
    assert failing > 5
    np.testing.assert_array_equal(cupy.get(batch), expected)
