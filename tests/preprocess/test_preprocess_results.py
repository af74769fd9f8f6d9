"""`preprocess` gives what resizing, cropping, padding and normalising give one after another."""

import numpy as np
import pytest
from support import COMPILED, KERNELS, exact, noise

from cyresample import preprocess, resample

MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
IMAGENET = {"mean": MEAN, "std": STD}
SHAPES = [(37, 53, 3), (60, 21, 3), (16, 24, 3), (5, 4, 3), (1, 1, 3), (16, 50, 3)]
IMAGES = [noise(shape, "u1", seed) for seed, shape in enumerate(SHAPES)]


def assert_normalised(frame, levels):
    """Float32's promised error on 0..1, divided by `STD`."""
    expected = ((levels / 255 - MEAN) / STD).transpose(2, 0, 1)
    np.testing.assert_allclose(frame, expected, rtol=0, atol=3e-6 / STD.min())


def test_the_defaults_stretch_to_planes_of_float32_from_0_to_1(backend):
    batch = preprocess(IMAGES, (16, 24), backend=backend)
    assert (batch.shape, batch.dtype, batch.flags.c_contiguous) == ((6, 3, 16, 24), "f4", True)
    for frame, image in zip(batch, IMAGES, strict=True):
        expected = exact(image, (16, 24)).transpose(2, 0, 1) / 255
        np.testing.assert_allclose(frame, expected, rtol=0, atol=3e-6)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("antialias", [True, False])
@pytest.mark.parametrize(
    ("shape", "size", "edge", "resized", "top", "left"),
    [
        ((37, 53), (16, 16), None, (16, 22), 0, 3),
        ((60, 21), (16, 24), None, (68, 24), 26, 0),
        ((37, 53), (16, 16), 19, (19, 27), 1, 5),
        ((9, 7), (20, 12), 21, (27, 21), 3, 4),
    ],
)
def test_cover_crops_the_centre(backend, kernel, antialias, shape, size, edge, resized, top, left):
    image, options = noise((*shape, 3), "u1"), {"kernel": kernel, "antialias": antialias}
    (frame,) = preprocess(
        image, size, fit="cover", shortest_edge=edge, **options, **IMAGENET, backend=backend
    )
    whole = exact(image, resized, **options)
    assert_normalised(frame, whole[top : top + size[0], left : left + size[1]])


def test_a_crop_computes_only_the_pixels_that_are_kept(backend):
    # The whole of the resized image would take a terabyte.
    ribbon = np.broadcast_to(np.uint8(51), (1, 20_000_000, 3))
    np.testing.assert_allclose(preprocess(ribbon, 64, fit="cover", backend=backend), 0.2, 1e-6)


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
@pytest.mark.parametrize(
    ("shape", "options", "resized", "top", "left"),
    [
        ((37, 53), {"fit": "pad"}, (14, 20), 1, 0),
        ((60, 21), {"fit": "pad"}, (17, 6), 0, 7),
        ((30, 36), {"fit": "cover", "shortest_edge": 10}, (10, 12), 4, 4),
    ],
)
def test_the_padding_is_a_pixel_of_the_image(backend, layout, shape, options, resized, top, left):
    image, fill = noise((*shape, 3), "u1"), (114, 0, 255)
    (frame,) = preprocess(
        image, (17, 20), fill=fill, layout=layout, **options, **IMAGENET, backend=backend
    )
    canvas = np.full((17, 20, 3), fill, float)
    canvas[top : top + resized[0], left : left + resized[1]] = exact(image, resized)
    assert_normalised(frame if layout == "NCHW" else frame.transpose(2, 0, 1), canvas)


def test_a_thin_side_never_rounds_to_0(backend):
    line = np.full((1, 100), 255, np.uint8)
    wide, tall = preprocess([line, line.T], 10, fit="pad", dtype="u1", backend=backend)
    expected = np.zeros((3, 10, 10))
    expected[:, 4] = 255
    np.testing.assert_array_equal(wide, expected)
    np.testing.assert_array_equal(tall, expected.transpose(0, 2, 1))


def test_boxes_are_those_of_resample(backend):
    boxes = [(3.5, 2, 40, 30.25), None]
    batch = preprocess(IMAGES[:2], (12, 9), boxes=boxes, **IMAGENET, backend=backend)
    assert_normalised(batch[0], exact(IMAGES[0], (12, 9), box=[(2, 30.25), (3.5, 40)]))
    assert_normalised(batch[1], exact(IMAGES[1], (12, 9)))


def test_a_fit_goes_by_the_sides_of_the_box():
    (frame,) = preprocess(IMAGES[0], 8, fit="cover", boxes=[(10, 0, 20, 30)], **IMAGENET)
    assert_normalised(frame, exact(IMAGES[0], (8, 8), box=[(10, 20), (10, 20)]))


@pytest.mark.parametrize("fit", ["stretch", "cover", "pad"])
@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
def test_a_flip_mirrors_the_frame(backend, fit, layout):
    options = {"fit": fit, "layout": layout, "fill": (1, 2, 3), "backend": backend, **IMAGENET}
    flips = np.arange(6) % 3 < 2
    expected = preprocess(IMAGES, (15, 17), **options)
    expected[flips] = np.flip(expected[flips], layout.index("W"))
    np.testing.assert_array_equal(preprocess(IMAGES, (15, 17), flip=flips, **options), expected)


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
def test_fill_comes_before_the_swap_and_mean_after_it(backend, layout):
    options = {"fit": "pad", "layout": layout, "backend": backend, **IMAGENET}
    swapped = preprocess(IMAGES, 20, swap_rb=True, fill=(9, 80, 200), **options)
    turned = [image[..., ::-1] for image in IMAGES]
    np.testing.assert_array_equal(swapped, preprocess(turned, 20, fill=(200, 80, 9), **options))


@pytest.mark.parametrize(
    ("dtype", "white"), [("u2", 65535), ("i1", 127), ("i2", 32767), ("f2", 1), ("f8", 1), ("?", 1)]
)
def test_each_type_has_its_own_white(backend, dtype, white):
    image = noise((20, 30, 3), dtype)
    frame, _ = preprocess([image, IMAGES[0]], 11, **IMAGENET, backend=backend)
    assert_normalised(frame, exact(image, (11, 11)) / white * 255)


@pytest.mark.parametrize("dtype", ["u2", "i4", "u8", "f4"])
def test_max_value_says_what_is_white(backend, dtype):
    (frame,) = preprocess(IMAGES[0].astype(dtype), 11, max_value=255, **IMAGENET, backend=backend)
    assert_normalised(frame, exact(IMAGES[0], (11, 11)))


@pytest.mark.parametrize(
    ("dtype", "relative", "absolute"), [("f2", 2**-11, 2e-5), ("f8", 0, 5e-12)]
)
def test_other_float_types(backend, dtype, relative, absolute):
    (frame,) = preprocess(IMAGES[0], 20, layout="NHWC", dtype=dtype, **IMAGENET, backend=backend)
    assert frame.dtype == dtype
    expected = (exact(IMAGES[0], (20, 20)) / 255 - MEAN) / STD
    np.testing.assert_allclose(frame, expected, relative, absolute)


@pytest.mark.parametrize(("dtype", "zero_point"), [("i1", -14), ("u1", (110, 114, 120))])
def test_quantised_codes_are_rounded_and_saturated(backend, dtype, zero_point):
    options = {"dtype": dtype, "out_quantization": (0.012, zero_point), "layout": "NHWC"}
    batch = preprocess(IMAGES, 20, **options, **IMAGENET, backend=backend)
    codes = [(exact(i, (20, 20)) / 255 - MEAN) / STD / 0.012 + zero_point for i in IMAGES]
    assert np.abs(batch - np.clip(codes, np.iinfo(dtype).min, np.iinfo(dtype).max)).max() < 1
    if backend in COMPILED:
        scalar = preprocess(IMAGES, 20, **options, **IMAGENET, backend="scalar")
        np.testing.assert_array_equal(batch, scalar)


def test_8_bit_batches_keep_the_levels_by_default(backend):
    expected = resample(IMAGES[0], (20, 20), backend=backend)
    options = {"layout": "NHWC", "backend": backend}
    np.testing.assert_array_equal(preprocess(IMAGES[0], 20, dtype="u1", **options)[0], expected)
    signed = preprocess(IMAGES[0], 20, dtype="i1", **options)[0]
    assert np.abs(signed + 128.0 - exact(IMAGES[0], (20, 20))).max() < 1


@pytest.mark.parametrize("like", ["torch", "opencv", "onnx", "pillow", "pillow12", "paddle"])
@pytest.mark.parametrize("kernel", ["nearest", "linear", "cubic"])
def test_conventions_are_cropped_too(backend, like, kernel):
    image = noise((37, 53, 3), "f4")
    options = {"kernel": kernel, "like": like}
    (frame,) = preprocess(image, 16, fit="cover", shortest_edge=19, **options, backend=backend)
    expected = exact(image, (19, 27), **options)[1:17, 5:21].transpose(2, 0, 1)
    np.testing.assert_allclose(frame, expected, rtol=0, atol=3e-6)


@pytest.mark.parametrize("fit", ["stretch", "cover", "pad"])
@pytest.mark.parametrize("flip", [False, True])
def test_maps_tell_where_each_pixel_came_from(fit, flip):
    # Each pixel holds its own row and column, which plain linear interpolation keeps.
    images = [np.dstack(np.indices(sides)).astype(float) for sides in [(90, 140), (120, 70)]]
    batch, maps = preprocess(
        images, (21, 24), fit=fit, flip=flip, boxes=[None, (5.5, 10, 60, 111)], fill=-1,
        antialias=False, channels=2, layout="NHWC", dtype=float, return_maps=True,
    )  # fmt: skip
    points = np.dstack(np.indices((21, 24)))
    for frame, where in zip(batch, maps, strict=True):
        inside = frame[..., 0] >= 0
        assert inside.sum() > 200
        np.testing.assert_allclose(where.to_input(points)[inside], frame[inside], atol=1e-9)
        np.testing.assert_allclose(where.to_output(frame[inside]), points[inside], atol=1e-9)


def test_maps_carry_boxes_through_a_flip():
    stack = np.zeros((2, 100, 200, 3), np.uint8)
    _, maps = preprocess(stack, 50, fit="pad", flip=True, return_maps=True)
    assert len(maps) == 2
    np.testing.assert_allclose(maps[1].boxes_to_output([[0, 0, 40, 20]]), [[40, 12, 50, 17]])
    np.testing.assert_allclose(maps[1].boxes_to_input([40, 12, 50, 17]), [0, 0, 40, 20])
    assert maps[0].boxes_to_input([]).shape == (0, 4)
    with pytest.raises(ValueError, match=r"points must have shape \(\.\.\., 2\)"):
        maps[0].to_input([1, 2, 3])
