"""``compat.pillow.resize`` and ``like="pillow"`` against the Pillow that is installed."""

import inspect
import io

import numpy as np
import PIL
import pytest
from PIL import Image
from support import noise

from cyresample import resample
from cyresample.compat import pillow

FILTERS = list(Image.Resampling)
BYTE_MODES = [
    "1",
    "L",
    "P",
    "PA",
    "LA",
    "La",
    "RGB",
    "RGBA",
    "RGBa",
    "RGBX",
    "CMYK",
    "YCbCr",
    "LAB",
    "HSV",
]
LIKE = "pillow" if int(PIL.__version__.partition(".")[0]) >= 13 else "pillow12"


@pytest.fixture(autouse=True)
def engine_picks_small_images_too(monkeypatch):
    monkeypatch.setattr(pillow, "_FEW_PIXELS", 0)


def picture(mode, size, seed=0):
    if mode in ("I", "F"):
        return Image.fromarray(
            ((noise(size[::-1], seed=seed) - 0.5) * 2e5).astype(f"{mode.lower()}4")
        )
    return Image.frombytes(mode, size, noise(4 * size[0] * size[1], "u1", seed).tobytes())


def calls(mode, resample, count, gaps=(None, None, 1.0, 1.5, 3)):
    rng = np.random.default_rng([resample, *mode.encode()])
    for seed in range(count):
        sides, size = (rng.integers(1, rng.choice([6, 30, 130]), 2) for _ in range(2))
        box = None
        if rng.random() < 0.5:
            ends = np.sort(rng.random((2, 2)), axis=0) * sides
            if rng.random() < 0.5:
                ends = np.array([np.floor(ends[0]), np.ceil(ends[1])], int)
                size = np.where(rng.random(2) < 0.5, ends[1] - ends[0], size)
            box = tuple(ends.ravel().tolist())
        image = picture(mode, tuple(sides.tolist()), seed)
        yield image, (tuple(size.tolist()), resample, box, rng.choice(gaps))


def assert_same(image, arguments, atol=0):
    result, expected = pillow.resize(image, *arguments), image.resize(*arguments)
    assert (result.mode, result.size) == (expected.mode, expected.size)
    distance = np.abs(np.asarray(result, float) - np.asarray(expected, float)).max()
    assert distance <= atol, (image, arguments)


@pytest.mark.parametrize("resample", FILTERS, ids=lambda member: member.name)
@pytest.mark.parametrize("mode", BYTE_MODES)
def test_8_bit_modes_are_bit_for_bit(mode, resample):
    for image, arguments in calls(mode, resample, 200 if mode == "L" else 20):
        assert_same(image, arguments)


@pytest.mark.parametrize("resample", FILTERS, ids=lambda member: member.name)
@pytest.mark.parametrize(("mode", "atol"), [("I", 1), ("I;16", 1), ("F", 0.06)])  # Values to 1e5.
def test_wide_modes(mode, atol, resample):
    gaps = [None] if mode == "I;16" else [None, 2.0]
    for image, arguments in calls(mode, resample, 50, gaps):
        assert_same(image, arguments, 0 if resample == Image.Resampling.NEAREST else atol)


@pytest.mark.parametrize("mode", ["I;16B", "I;16L", "I;16N"])
def test_byte_order(mode):
    order = {"B": ">", "L": "<", "N": "="}[mode[-1]]
    image = Image.frombytes(mode, (2, 1), np.array([0, 1000], f"{order}u2").tobytes())
    result = pillow.resize(image, (4, 1), Image.Resampling.BILINEAR)
    assert result.mode == mode
    assert np.frombuffer(result.tobytes(), f"{order}u2").tolist() == [0, 250, 750, 1000]


@pytest.mark.parametrize("resample", FILTERS, ids=lambda member: member.name)
def test_larger_and_very_tall_images(resample):
    for sides, size in ((500, 375), (224, 224)), ((3, 700), (5, 90)), ((2, 300), (9, 299)):
        assert_same(picture("RGB", sides), (size, resample))


@pytest.mark.parametrize("resample", FILTERS, ids=lambda member: member.name)
def test_weights_that_round_on_a_tie(resample):
    """One unit in a weight's 22nd bit changes about one pixel in 30,000."""
    for source, length in (183, 768), (437, 768), (100, 384), (480, 224), (300, 100):
        assert_same(picture("L", (source, 2000)), ((length, 2000), resample))


@pytest.mark.parametrize("mode", ["LA", "RGBA"])
def test_every_colour_at_every_alpha(mode):
    colour, alpha = np.indices((256, 256), np.uint8)
    image = Image.fromarray(np.dstack([colour] * (len(mode) - 1) + [alpha]))
    before = image.tobytes()
    for member in Image.Resampling.BOX, Image.Resampling.LANCZOS:
        assert_same(image, ((512, 300), member))
    assert image.tobytes() == before


@pytest.mark.parametrize("mode", [*BYTE_MODES, "I", "I;16", "I;16B", "F"])
def test_images_that_are_read_in_place(mode):
    assert_same(picture(mode, (231, 190)), ((50, 40), Image.Resampling.NEAREST))


@pytest.mark.parametrize("mode", [*BYTE_MODES, "I", "I;16", "I;16B", "F"])
def test_a_few_pixels_are_picked_by_pillow(mode, monkeypatch):
    monkeypatch.undo()
    monkeypatch.setattr(pillow, "_Job", None)
    assert_same(picture(mode, (231, 190)), ((20, 30), Image.Resampling.NEAREST, (1.5, 2, 90, 99)))


def test_an_image_in_several_blocks_of_memory():
    image = picture("L", (2100, 2100)).convert("RGB")
    assert_same(image, ((50, 40), Image.Resampling.BOX))
    assert_same(image, ((50, 40), Image.Resampling.NEAREST, (5, 1900.5, 300, 2050)))
    assert_same(image, ((50, 40), Image.Resampling.LANCZOS, (5, 1900.5, 300, 2050)))


def test_a_mapped_image_and_one_that_is_not_yet_loaded():
    mapped = Image.fromarray(noise((200, 300), "u1"))
    assert_same(mapped, ((9, 8),))
    assert_same(Image.frombuffer("L", (290, 200), mapped.tobytes(), "raw", "L", 300, -1), ((9, 8),))
    mapped.save(file := io.BytesIO(), "png")
    assert_same(Image.open(file), ([9, 8],))


@pytest.mark.parametrize("mode", ["L", "P"])
def test_the_result_is_an_ordinary_image(mode):
    image = picture("RGB", (20, 20)).convert(mode, palette=Image.Palette.ADAPTIVE)
    image.info["dpi"] = (72, 72)
    result = pillow.resize(image, np.array([9, 8]))
    assert result == image.resize((9, 8))  # The palette and the info too.
    result.load()[0, 0] = 5
    assert result.getpixel((0, 0)) == 5


def test_the_engine_serves_ordinary_calls(monkeypatch):
    monkeypatch.setattr(pillow, "_pillow_resize", None)
    for mode in (*BYTE_MODES, "I", "F"):
        assert pillow.resize(picture(mode, (30, 20)), (7, 5), None, (1, 2, 29.5, 18), 2).size == (
            7,
            5,
        )


def test_calls_without_pixels_to_work_on():
    image = picture("L", (6, 5))
    assert_same(image, ((6, 5),))
    assert_same(image, ((3, 3), None, (2, 2, 2, 4)))


@pytest.mark.parametrize(
    "arguments",
    [
        ((0, 3),),
        ((3.0, 3),),
        ((3, 3, 3),),
        (3,),
        ((3, 3), 9),
        ((3, 3), "lanczos"),
        ((3, 3), None, (-1, 0, 4, 4)),
        ((3, 3), None, (0, 0, 7, 4)),
        ((3, 3), None, (3, 0, 2, 4)),
        ((3, 3), None, (0, 0, 4)),
        ((3, 3), None, ("0", 0, 4, 4)),
        ((3, 3), None, None, 0.5),
    ],
    ids=str,
)
def test_errors_are_pillows(arguments):
    image = picture("L", (6, 5))
    with pytest.raises((ValueError, TypeError)) as expected:
        image.resize(*arguments)
    with pytest.raises(expected.type) as raised:
        pillow.resize(image, *arguments)
    assert str(raised.value) == str(expected.value)


def test_signature():
    def listed(function):
        return [(p.name, p.default) for p in inspect.signature(function).parameters.values()][1:]

    assert listed(pillow.resize) == listed(Image.Image.resize)


@pytest.mark.parametrize("member", FILTERS, ids=lambda member: member.name)
def test_like_pillow_on_every_backend(member, backend):
    kernel = member.name.lower().removeprefix("bi")
    for image, (size, _, box, _) in calls("RGB", member, 12):
        spans = box and (box[1::2], box[::2])
        result = resample(image, size[::-1], kernel=kernel, box=spans, like=LIKE, backend=backend)
        np.testing.assert_array_equal(result, image.resize(size, member, box))


@pytest.mark.parametrize(("shape", "first"), [((90, 20), 1), ((401, 4), 0), ((400, 4), 1)])
def test_pillow12_resizes_the_width_first_unless_the_image_is_very_tall(shape, first):
    array, size = noise(shape, "u1"), (11, 13)
    between = (size[0], shape[1]) if first == 0 else (shape[0], size[1])
    expected = Image.fromarray(array).resize(between[::-1]).resize(size[::-1])
    np.testing.assert_array_equal(resample(array, size, kernel="cubic", like="pillow12"), expected)
