"""What scikit-image's functions accept, what they add, and how they refuse the rest."""

import inspect

import numpy as np
import pytest
from PIL import Image
from skimage import transform
from skimage_support import assert_close
from support import noise

import cyresample
from cyresample import _skimage, resize
from cyresample._running._cache import cache

#: A call of each function that returns one array, and of each route within it.
CALLS = [
    ("resize", {"output_shape": (5, 13)}),
    ("resize", {"output_shape": (5, 13), "order": 3, "mode": "constant"}),
    ("rescale", {"scale": 0.6, "channel_axis": -1}),
    ("resize_local_mean", {"output_shape": (5, 13)}),
    ("downscale_local_mean", {"factors": (2, 3, 1)}),
    ("pyramid_reduce", {"channel_axis": -1}),
    ("pyramid_reduce", {"channel_axis": -1, "order": 3}),
    ("pyramid_expand", {"channel_axis": -1}),
    ("pyramid_expand", {"channel_axis": -1, "mode": "constant"}),
]
every_call = pytest.mark.parametrize(("name", "options"), CALLS)


@pytest.mark.parametrize("name", _skimage.__all__)
def test_signature_is_scikit_images_plus_keywords(name):
    ours, theirs = (
        [(p.name, p.kind, p.default) for p in inspect.signature(f).parameters.values()]
        for f in (getattr(cyresample, name), getattr(transform, name))
    )
    yields = inspect.isgeneratorfunction(getattr(transform, name))
    added = ["dtype", "threads", "backend"] if yields else ["dtype", "out", "threads", "backend"]
    if not name.startswith("pyramid"):
        added.insert(2, "chunks")
    assert ours == theirs + [(word, inspect.Parameter.KEYWORD_ONLY, None) for word in added]


@every_call
def test_every_form_of_input_gives_the_same_result(name, options, backend):
    image = noise((11, 8, 3), "i2")
    read_only = image.copy()
    read_only.flags.writeable = False
    forms = [
        read_only,
        image.astype(">i2"),
        np.asfortranarray(image),
        image[::-1, ::-1].copy()[::-1, ::-1],
        image.repeat(2, axis=2)[..., ::2],
        list(image),
        np.ma.masked_array(image, False),
    ]
    expected = getattr(transform, name)(image, **options)
    for form in forms:
        actual = getattr(cyresample, name)(form, **options, threads=2, backend=backend)
        assert type(actual) is np.ndarray
        assert actual.flags.c_contiguous
        assert_close(actual, expected)


@every_call
def test_dtype_sets_the_type_and_an_integer_keeps_the_range(name, options, backend):
    image, function = noise((11, 8, 3), "u1"), getattr(cyresample, name)
    expected = getattr(transform, name)(image, **options)
    single = function(image, **options, dtype=np.float32, backend=backend)
    assert_close(single, expected.astype(np.float32), scale=expected.max())
    unrounded = getattr(transform, name)(image.astype(float), **options)
    for dtype in (np.uint8, np.int16, np.uint64):
        actual = function(image, **options, dtype=dtype, backend=backend)
        assert actual.dtype == dtype
        assert np.abs(actual - unrounded).max() < 0.6


def test_order_0_keeps_the_range_in_any_dtype(backend):
    actual = resize(np.array([7, 255], np.uint8), (4,), 0, dtype=np.float32, backend=backend)
    assert_close(actual, np.array([7, 7, 255, 255], np.float32))


@every_call
def test_out_takes_the_result(name, options, backend):
    image = noise((11, 8, 3)) + 1
    expected = getattr(transform, name)(image, **options)
    out = np.empty(expected.shape[::-1]).T
    assert getattr(cyresample, name)(image, **options, out=out, backend=backend) is out
    assert_close(out, expected)


@every_call
def test_a_refused_call_leaves_out_untouched(name, options):
    function, memory = getattr(cyresample, name), np.full(2000, 7.0)
    image = memory[:264].reshape(11, 8, 3)
    like = function(image, **options)
    with pytest.raises(ValueError, match="out overlaps"):
        function(image, **options, out=memory[: like.size].reshape(like.shape))
    out = np.zeros_like(like)
    for error, word, bad in [
        (ValueError, "out", {"out": out[1:]}),
        (TypeError, "out", {"out": out, "dtype": np.float32}),
        (ValueError, "threads", {"out": out, "threads": 0}),
        (ValueError, "backend", {"out": out, "backend": "abacus"}),
        (TypeError, "dtype", {"out": out, "dtype": "abacus"}),
    ]:
        with pytest.raises(error, match=word):
            function(image, **options, **bad)
    assert not out.any()


def test_pillow_images():
    pixels = noise((6, 8, 3), "u1")
    assert_close(resize(Image.fromarray(pixels), (4, 4)), transform.resize(pixels, (4, 4)))
    wide = Image.frombytes("I;16B", (2, 1), np.array([0, 1000], ">u2").tobytes())
    assert resize(wide, (1, 4), mode="edge", dtype="u2").tolist() == [[0, 250, 750, 1000]]


def test_a_palette_image_holds_colours():
    board = Image.fromarray(np.array([[0, 1], [1, 0]], np.uint8))
    board.putpalette([0, 0, 0, 255, 255, 255])
    assert_close(cyresample.resize_local_mean(board, (1, 1)), np.full((1, 1, 3), 0.5))


@pytest.mark.parametrize("dtype", [np.longdouble, object])
def test_other_real_numbers_are_computed_in_float64(dtype):
    image = noise((5, 4))
    actual = resize(image.astype(dtype), (3, 7), preserve_range=True)
    assert_close(actual, transform.resize(image, (3, 7)))


@every_call
def test_a_repeated_call_compiles_nothing(name, options, monkeypatch):
    image = noise((11, 8, 3), "u1")
    listed = {key: list(value) if type(value) is tuple else value for key, value in options.items()}
    getattr(cyresample, name)(image, **options)
    monkeypatch.setattr(cache, "put", lambda *arguments: pytest.fail("compiled again"))
    getattr(cyresample, name)(image, **listed)


def test_arguments_may_change_between_calls():
    image, scale = noise((8, 8)), np.array([0.5, 0.5])
    assert cyresample.rescale(image, scale).shape == (4, 4)
    scale[1] = 2
    assert cyresample.rescale(image, scale).shape == (4, 16)
    assert resize(image, iter([2, 3])).shape == (2, 3)


IMAGE = noise((6, 8, 3))
REQUIRED = dict(CALLS[::-1]) | {"pyramid_gaussian": {}, "pyramid_laplacian": {}}


def call(module, name, image=IMAGE, **changes):
    """A valid call but for `changes`, with a generator run to its end."""
    list(getattr(module, name)(image, **REQUIRED[name] | changes))


# The first changed argument is the one at fault.
SHARED_ERRORS = [
    ("resize", ValueError, {"order": 6}),
    ("resize", ValueError, {"order": -1}),
    ("resize", TypeError, {"order": 1.0}),
    ("resize", ValueError, {"mode": "nearest"}),
    ("resize", TypeError, {"cval": "1"}),
    ("resize", TypeError, {"cval": None}),
    ("resize", TypeError, {"output_shape": 4}),
    ("resize", ValueError, {"output_shape": (4,)}),
    ("resize", ValueError, {"output_shape": (-4, 4)}),
    ("resize", ValueError, {"output_shape": (np.nan, 4)}),
    ("resize", TypeError, {"output_shape": (None, 4)}),
    ("resize", ValueError, {"anti_aliasing_sigma": -1}),
    ("resize", ValueError, {"anti_aliasing_sigma": (1, 1)}),
    ("resize", ValueError, {"order": 1, "image": IMAGE > 0.5}),
    ("resize", ValueError, {"anti_aliasing": True, "image": IMAGE > 0.5}),
    ("resize", ValueError, {"image": IMAGE + 1j}),
    ("resize", ValueError, {"image": IMAGE.astype(str)}),
    ("rescale", ValueError, {"scale": (2, 2, 2)}),
    ("rescale", ValueError, {"scale": (2, 2), "channel_axis": None}),
    ("rescale", ValueError, {"scale": np.nan}),
    ("rescale", np.exceptions.AxisError, {"channel_axis": 3}),
    ("rescale", ValueError, {"channel_axis": (0, 1)}),
    ("rescale", TypeError, {"channel_axis": 1.0}),
    ("resize_local_mean", TypeError, {"output_shape": (5.0, 13.0)}),
    ("resize_local_mean", ValueError, {"output_shape": (4,)}),
    ("resize_local_mean", ValueError, {"output_shape": (-4, 4)}),
    ("resize_local_mean", ValueError, {"output_shape": (4, 4, 2), "channel_axis": -1}),
    ("resize_local_mean", ValueError, {"output_shape": (4, 4, 3, 1), "channel_axis": 2}),
    ("resize_local_mean", ValueError, {"channel_axis": -4}),
    ("downscale_local_mean", ValueError, {"factors": (2, 2)}),
    ("downscale_local_mean", ValueError, {"factors": 0}),
    ("downscale_local_mean", TypeError, {"factors": (2.0, 3, 1)}),
    ("pyramid_reduce", ValueError, {"downscale": 1}),
    ("pyramid_reduce", ValueError, {"sigma": -1}),
    ("pyramid_reduce", ValueError, {"mode": "mirror"}),
    ("pyramid_expand", ValueError, {"upscale": 0.5}),
    ("pyramid_expand", ValueError, {"order": 6}),
    ("pyramid_gaussian", ValueError, {"downscale": np.nan}),
    ("pyramid_laplacian", ValueError, {"downscale": -2}),
    ("pyramid_laplacian", TypeError, {"max_layer": 1.5}),
]

# scikit-image accepts these, fails on them by accident, or lacks the argument.
OWN_ERRORS = [
    ("resize", ValueError, {"output_shape": (0, 4)}),
    ("resize", ValueError, {"output_shape": (0.5, 4)}),
    ("resize", ValueError, {"output_shape": (np.inf, 4)}),
    ("resize", ValueError, {"output_shape": (10**400, 4)}),
    ("resize", MemoryError, {"output_shape": (10**9, 10**9)}),
    ("resize", ValueError, {"anti_aliasing_sigma": np.nan}),
    ("resize", ValueError, {"anti_aliasing_sigma": 1e308}),
    (
        "resize",
        ValueError,
        {"anti_aliasing_sigma": 1e5, "image": np.zeros(10**6), "output_shape": (10**5,)},
    ),
    ("resize", ValueError, {"image": 1.0, "output_shape": ()}),
    ("resize", ValueError, {"image": [[1, 2], [3]]}),
    ("resize", TypeError, {"dtype": bool}),
    ("resize", TypeError, {"dtype": complex}),
    ("resize", TypeError, {"dtype": float, "image": IMAGE + 1j, "order": 0}),
    ("rescale", ValueError, {"scale": 0}),
    ("rescale", ValueError, {"scale": -2}),
    ("rescale", ValueError, {"scale": 1e308}),
    ("resize_local_mean", ValueError, {"output_shape": (0, 4)}),
    ("downscale_local_mean", ValueError, {"cval": np.nan, "image": noise((5, 5, 5), "u1")}),
    ("downscale_local_mean", ValueError, {"cval": 256, "image": noise((5, 5, 5), "u1")}),
    ("pyramid_reduce", ValueError, {"channel_axis": 3}),
    ("pyramid_reduce", ValueError, {"sigma": 1e12}),
    ("pyramid_expand", ValueError, {"upscale": 1e308}),
    ("pyramid_expand", MemoryError, {"upscale": 1e8}),
    ("pyramid_gaussian", TypeError, {"max_layer": "2"}),
    ("pyramid_laplacian", TypeError, {"dtype": np.uint8}),
    *[(name, ValueError, {"image": IMAGE[:0]}) for name in REQUIRED],
    *[(name, TypeError, {"image": np.ma.masked_less(IMAGE, 0.5)}) for name in REQUIRED],
    ("resize", TypeError, {"image": list(np.ma.masked_less(IMAGE, 0.5))}),
]


@pytest.mark.parametrize(("name", "error", "changes"), SHARED_ERRORS + OWN_ERRORS)
def test_an_error_names_its_argument(name, error, changes):
    call(cyresample, name)  # A cached job must not let a near miss through.
    with pytest.raises(error, match=next(iter(changes))):
        call(cyresample, name, **changes)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("name", "error", "changes"), SHARED_ERRORS)
def test_scikit_image_raises_the_same_type(name, error, changes):
    with pytest.raises(error):
        call(transform, name, **changes)
