"""Pillow images and tensors come back as they came."""

import numpy as np
import pytest
from peers import peer
from PIL import Image, ImageCms
from support import noise

from cyresample import Plan, preprocess, resample, resample_labels, resize, window_mean

MODES = {"L": "u1", "RGB": "3u1", "CMYK": "4u1", "RGBa": "4u1", "LA": "2u1", "RGBA": "4u1"}
MODES |= {"I;16": "<u2", "I;16B": ">u2", "I": "i4", "F": "f4"}


@pytest.mark.parametrize(("mode", "pixel"), MODES.items())
def test_an_image_keeps_its_mode(mode, pixel):
    pixel = np.dtype(pixel)
    array = noise((20, 30, *pixel.shape), pixel.base.newbyteorder("=")).astype(pixel.base)
    result = resample(Image.frombytes(mode, (30, 20), array), (9, 41))
    assert (result.mode, result.size) == (mode, (41, 9))
    np.testing.assert_array_equal(result, resample(array, (9, 41), alpha=mode in ("LA", "RGBA")))


def test_colours_on_either_side_of_grey_in_lab_average_to_grey():
    image = Image.new("LAB", (2, 1), (100, 120, 140))
    image.putpixel((1, 0), (100, 136, 116))
    assert resample(image, (1, 1)).getpixel((0, 0)) == (100, 128, 128)


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "F"])
def test_a_resized_image_can_be_drawn_on(mode):
    image = Image.new(mode, (8, 8), "white")
    result = resample(image, (4, 4))
    result.paste("black", (0, 0, 1, 1))
    assert sorted(result.convert("RGBA").getcolors()) == [(1, (0, 0, 0, 255)), (15, (255,) * 4)]
    assert image == Image.new(mode, (8, 8), "white")


def test_alpha_can_be_turned_off():
    image = Image.fromarray(np.uint8([[[200, 0, 0, 254], [0, 200, 0, 0]]]))
    assert resample(image, (1, 1)).getpixel((0, 0)) == (200, 0, 0, 127)
    assert resample(image, (1, 1), alpha=False).getpixel((0, 0)) == (100, 100, 0, 127)
    with pytest.raises(TypeError, match="alpha"):
        Plan((1, 2, 4), "u1", (1, 1))(image)
    assert Plan((1, 2, 4), "u1", (1, 1), alpha=True)(image) == resample(image, (1, 1))


def test_a_palettes_clear_entry_is_alpha():
    image = Image.fromarray(np.uint8([[0, 1]]))
    image.putpalette([0, 255, 0, 250, 0, 0])
    image.info["transparency"] = 0
    assert resample(image, (1, 1)).getpixel((0, 0)) == (250, 0, 0, 128)


def test_a_bilevel_image_becomes_grey():
    result = resample(Image.fromarray(np.array([[True, False, False, False]])), 1, kernel="area")
    assert (result.mode, result.getpixel((0, 0))) == ("L", 64)


def test_the_colour_profile_is_kept(tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.new("RGB", (8, 8), "teal").save(tmp_path / "in.png", icc_profile=profile)
    with Image.open(tmp_path / "in.png") as image:
        resample(image, (3, 5)).save(tmp_path / "out.png")
    with Image.open(tmp_path / "out.png") as saved:
        assert saved.info["icc_profile"] == profile


def test_what_is_no_image_of_the_mode_is_an_array():
    image = Image.new("RGB", (8, 8), "teal")
    assert resample(image, 2, dtype=np.int16)[0, 0].tolist() == [0, 128, 128]
    assert resample(image, (2, 2, 1)).shape == (2, 2, 1)


@pytest.mark.parametrize("dtype", ["uint8", "int32", "float16", "bfloat16", "float32"])
def test_a_tensor_comes_back_a_tensor(dtype):
    torch = peer("torch")
    tensor = torch.tensor([[0, 0], [80, 160]]).to(getattr(torch, dtype)).T
    result = resample(tensor, (2, 4))
    assert result.dtype == tensor.dtype
    assert result.tolist() == [[0, 20, 60, 80], [0, 40, 120, 160]]
    out = torch.zeros_like(result)
    assert Plan((2, 2), tensor.dtype, (2, 4))(tensor, out) is out
    assert out.tolist() == result.tolist()


@pytest.mark.parametrize("dtype", ["bfloat16", "float32"])
def test_the_adjoint_of_a_tensor_is_a_tensor(dtype):
    torch = peer("torch")
    gradient = torch.tensor([2, 4], dtype=getattr(torch, dtype))
    plan = Plan((4,), gradient.dtype, 2, kernel="area")
    assert torch.equal(plan.adjoint(gradient), torch.tensor([1, 1, 2, 2], dtype=gradient.dtype))
    out = torch.zeros(4, dtype=gradient.dtype)
    assert plan.adjoint(gradient, out) is out
    assert out.tolist() == [1, 1, 2, 2]


@pytest.mark.parametrize(
    ("function", "dtype", "expected"),
    [
        (window_mean, "float32", [3, 4, 5]),
        (window_mean, "bfloat16", [3, 4, 5]),
        (resample_labels, "int64", [2, 4]),
    ],
)
def test_means_and_labels_of_a_tensor_are_tensors(function, dtype, expected):
    torch = peer("torch")
    tensor = torch.tensor([2, 4, 4, 6], dtype=getattr(torch, dtype))
    result = function(tensor, 2)
    assert (result.dtype, result.tolist()) == (tensor.dtype, expected)
    out = torch.zeros_like(result)
    assert function(tensor, 2, out=out) is out
    assert out.tolist() == expected


def test_scikit_images_functions_give_float32_arrays_for_bfloat16():
    torch = peer("torch")
    tensor = torch.tensor([0.5, 2, 8], dtype=torch.bfloat16)
    np.testing.assert_array_equal(
        resize(tensor, (5,)), resize(np.float32([0.5, 2, 8]), (5,)), strict=True
    )


@pytest.mark.parametrize("function", [resample, resize, window_mean, preprocess])
def test_a_gradient_is_not_dropped_silently(function):
    torch = peer("torch")
    with pytest.raises(ValueError, match="requires a gradient"):
        function(torch.zeros(4, 4, requires_grad=True), (2, 2))
