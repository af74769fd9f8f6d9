"""Images as callers hold them, bad input, and threads."""

import io
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from peers import peer
from support import noise, run_python

from cyresample import Kernel, preprocess

IMAGE = noise((30, 40, 3), "u1")
IMAGENET = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}


def same(images, clean, **options):
    shared = {"fit": "pad", "fill": 9, "backend": options.pop("backend", None), **IMAGENET}
    result, expected = preprocess(images, 17, **shared, **options), preprocess(clean, 17, **shared)
    np.testing.assert_array_equal(result, expected, strict=True)


def test_any_strides_and_byte_order(backend):
    wide = noise((60, 80, 3), "u2")
    locked = wide.copy()
    locked.flags.writeable = False
    held = [wide.astype(">u2"), np.asfortranarray(wide), wide[::-2, ::-1, ::-1], locked]
    same(held, [np.array(image, "u2", order="C") for image in held], backend=backend)


@pytest.mark.parametrize("flip", [False, True, [True, False, True]])
def test_a_stack_is_a_list_of_its_images(backend, flip):
    stack = noise((3, 30, 41, 4), "u1")
    options = {"fit": "pad", "flip": flip, "backend": backend, **IMAGENET}
    np.testing.assert_allclose(
        preprocess(stack, 17, **options), preprocess(list(stack), 17, **options), atol=2e-6
    )


def test_other_containers():
    same(IMAGE, [IMAGE])
    same((IMAGE, IMAGE[3:]), [IMAGE, IMAGE[3:]])
    same(iter([IMAGE, IMAGE[3:]]), [IMAGE, IMAGE[3:]])
    same(np.array([IMAGE, IMAGE[3:]], object), [IMAGE, IMAGE[3:]])
    floats = IMAGE / 255
    same(floats.tolist(), [floats])
    same([floats.tolist(), floats[3:].tolist()], [floats, floats[3:]])
    same(IMAGE.transpose(2, 0, 1).copy(), [IMAGE], input_layout="CHW")
    assert preprocess([], 5).shape == preprocess(np.zeros((0, 9, 9, 3)), 5).shape == (0, 3, 5, 5)


def test_grey_is_repeated_and_alpha_is_dropped(backend):
    rgba = noise((30, 40, 4), "u1")
    grey = np.repeat(rgba[..., :1], 3, axis=2)
    held = [rgba, rgba[..., 0], rgba[..., :1], rgba[..., :2]]
    same(held, [rgba[..., :3].copy(), grey, grey, grey], backend=backend)


@pytest.mark.parametrize("channels", [1, 2, 4, 13, 70])
def test_other_counts_of_channels(backend, channels):
    image, mean = noise((20, 30, channels), "u1"), np.arange(channels) / channels
    (frame,) = preprocess(image, 9, channels=channels, mean=mean, backend=backend)
    for c in 0, channels - 1:
        alone = preprocess(image[..., c], 9, channels=1, mean=mean[c], backend=backend)
        np.testing.assert_allclose(frame[c], alone[0, 0], atol=3e-6)


def test_tensors():
    torch = peer("torch")
    tensor = torch.from_numpy(IMAGE).permute(2, 0, 1).contiguous()
    same([tensor], [IMAGE], input_layout="CHW")
    same(tensor[None], IMAGE[None], input_layout="CHW")
    brain = (tensor / 255).bfloat16()
    same(brain, brain.float().permute(1, 2, 0).numpy(), input_layout="CHW")
    for dtype in torch.float32, torch.bfloat16:
        out = torch.empty((1, 3, 9, 9), dtype=dtype)
        assert preprocess(IMAGE, 9, dtype=dtype, out=out) is out
        torch.testing.assert_close(out, torch.from_numpy(preprocess(IMAGE, 9)).to(dtype))
    with pytest.raises(ValueError, match=r"images\[1\]: .* requires a gradient"):
        preprocess([IMAGE, torch.zeros(4, 4, requires_grad=True)], 9)


@pytest.mark.parametrize("sides", [(30, 40), (200, 300)])
@pytest.mark.parametrize(
    "mode", ["1", "L", "LA", "P", "PA", "RGB", "RGBA", "RGBa", "RGBX", "CMYK", "YCbCr", "HSV"]
)
def test_pillow_images_are_converted_as_pillow_does(mode, sides):
    source = peer("PIL.Image").fromarray(noise((*sides, 4), "u1"))
    image = (
        source.convert(mode) if mode != "PA" else source.convert("RGB").convert("P").convert(mode)
    )
    plain = image.convert("RGBA") if mode in ("P", "RGBa") else image
    same([image], [np.asarray(plain.convert("RGB"))])
    np.testing.assert_array_equal(
        preprocess(image, 9, channels=1),
        preprocess(np.asarray(plain.convert("RGB").convert("L")), 9, channels=1),
    )


@pytest.mark.parametrize(("mode", "dtype"), [("I;16", "<u2"), ("I;16B", ">u2"), ("F", "f4")])
def test_deep_pillow_images_keep_their_depth(mode, dtype):
    grey = noise((30, 40), dtype[-2:])
    same(peer("PIL.Image").frombytes(mode, (40, 30), grey.astype(dtype).tobytes()), grey)


def test_a_broken_file_is_named_by_its_index():
    pillow, file = peer("PIL.Image"), io.BytesIO()
    pillow.fromarray(IMAGE).save(file, "PNG")
    same(pillow.open(file), IMAGE)
    with pytest.raises(OSError, match=r"images\[1\]: .*truncated"):
        preprocess([IMAGE, pillow.open(io.BytesIO(file.getvalue()[:900]))], 9)


def test_out_may_be_a_view_in_either_byte_order(backend):
    room = np.full((4, 3, 20, 40), 7, ">f4")
    out = room[::2, :, 1:-1, ::-2]
    options = {"fit": "pad", "fill": 114, "backend": backend, **IMAGENET}
    assert preprocess([IMAGE, IMAGE[:, :9]], (18, 20), out=out, **options) is out
    np.testing.assert_array_equal(out, preprocess([IMAGE, IMAGE[:, :9]], (18, 20), **options))
    out[...] = 7
    assert (room == 7).all()


def _hollow(distances):
    return np.where(np.abs(distances) < 0.1, 1.0, 0.0)


@pytest.mark.parametrize(
    ("bad", "options", "error", "message"),
    [
        (None, {}, TypeError, "must hold real numbers"),
        ("cat.jpg", {}, TypeError, "must hold real numbers"),
        (np.zeros((4, 4), complex), {}, TypeError, "must hold real numbers"),
        (np.zeros((4, 4), np.int64), {}, TypeError, "give max_value"),
        (np.zeros(4), {}, ValueError, "2 or 3 axes"),
        (np.zeros((1, 4, 4, 3)), {}, ValueError, "2 or 3 axes"),
        (np.zeros((0, 4, 3)), {}, ValueError, "empty"),
        (np.zeros((3, 20, 20)), {}, ValueError, "20 channels with input_layout='HWC'"),
        (np.ma.masked_equal(IMAGE, 0), {}, TypeError, "masked"),
        ([[1.0, 2.0], [3.0]], {}, ValueError, "not an array"),
        (IMAGE, {"boxes": [None, None, (0, 0, 41, 30)]}, ValueError, "right <= 40"),
        (IMAGE, {"boxes": [None, None, (5, 0, 5, 30)]}, ValueError, "left < right"),
        (np.zeros((4, 4)), {"kernel": Kernel(_hollow, 1)}, ValueError, "sum to"),
    ],
)
def test_a_bad_image_is_named_before_anything_is_written(backend, bad, options, error, message):
    good, out = IMAGE[:4, :8], np.full((3, 3, 8, 8), 7, np.float32)
    with pytest.raises(error, match=rf"^images\[2\]: .*{message}"):
        preprocess([good, good, bad], 8, fit="pad", out=out, backend=backend, **options)
    assert (out == 7).all()


def test_an_image_inside_out_is_refused():
    out = np.full((2, 3, 8, 8), 7, np.float32)
    with pytest.raises(ValueError, match=r"images\[1\]: out overlaps"):
        preprocess([IMAGE, out[0, 0]], 8, out=out)
    assert (out == 7).all()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"size": 0}, ValueError, "size must be positive"),
        ({"size": (8, 8, 3)}, ValueError, r"size must be a number or \(rows, columns\)"),
        ({"size": 2**40}, ValueError, "size asks for a result that is too large"),
        ({"fit": "crop"}, ValueError, "fit must be one of"),
        ({"shortest_edge": 9}, ValueError, "shortest_edge needs fit='cover'"),
        ({"fit": "cover", "shortest_edge": 0}, ValueError, "shortest_edge must be positive"),
        ({"kernel": "bicubic"}, ValueError, "kernel must be one of"),
        ({"mean": (1, 2)}, ValueError, "mean must be one finite number"),
        ({"mean": "imagenet"}, TypeError, "mean must hold real numbers"),
        ({"std": (1, 0, 1)}, ValueError, "std must be positive"),
        ({"fill": np.nan}, ValueError, "fill must be one finite number"),
        ({"max_value": 0}, ValueError, "max_value must be positive"),
        ({"layout": "CHW"}, ValueError, "layout must be one of"),
        ({"dtype": "i4"}, TypeError, "dtype must be a float type"),
        ({"dtype": "u1", "mean": 0.5}, ValueError, "dtype uint8 .* needs out_quantization"),
        ({"out_quantization": (1, 0)}, TypeError, "out_quantization needs dtype"),
        ({"dtype": "i1", "out_quantization": 1}, ValueError, "out_quantization must be"),
        ({"dtype": "i1", "out_quantization": (0, 0)}, ValueError, "out_quantization needs a pos"),
        ({"swap_rb": True, "channels": 4}, ValueError, "swap_rb needs channels=3"),
        ({"flip": [True, False]}, ValueError, "flip must have one entry for each"),
        ({"flip": [0.5]}, TypeError, r"flip\[0\] must be True, False"),
        ({"boxes": (0, 0, 4, 4)}, ValueError, "boxes must have one entry for each"),
        ({"boxes": [((0, 4), (0, 4))]}, ValueError, r"boxes\[0\] must be \(left"),
        ({"boxes": [(0, 0, 4, np.nan)]}, ValueError, r"boxes\[0\] must be finite"),
        ({"out": np.zeros((3, 8, 8), "f4")}, ValueError, "out has shape"),
        ({"out": np.zeros((1, 3, 8, 8))}, TypeError, "out has dtype"),
        ({"out": []}, TypeError, "out must be"),
        ({"threads": 0}, ValueError, "threads must be"),
    ],
)
def test_a_bad_option_is_named(options, error, message):
    with pytest.raises(error, match=f"^{message}"):
        preprocess(IMAGE, **{"size": 8} | options)


def test_options_that_change_in_place_are_read_again():
    mean = [0.0, 0.0, 0.0]
    before = [preprocess(IMAGE, 8, mean=mean) for _ in range(3)][-1]
    mean[1] = 0.5
    np.testing.assert_allclose(preprocess(IMAGE, 8, mean=mean)[0, 1], before[0, 1] - 0.5, atol=1e-6)


def test_no_temporary_has_the_size_of_an_image():
    images = [noise((1000, 1200, 4), "u1"), noise((1200, 1000), "u1")]
    tracemalloc.start()
    preprocess(images, 32, fit="cover", flip=True, swap_rb=True, **IMAGENET)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200_000


def _mixed(seed):
    sides = np.random.default_rng(seed).integers(20, 300, (40, 2))
    return [noise((900, 1400, 3), "u1"), *(noise((*pair, 3), "u1") for pair in sides)]


@pytest.mark.parametrize("threads", [2, 3, 16])
def test_threads_change_no_bit(threads):
    images, options = _mixed(threads), {"fit": "cover", "kernel": "cubic", **IMAGENET}
    shared = preprocess(images, 96, threads=threads, **options)
    np.testing.assert_array_equal(shared, preprocess(images, 96, threads=1, **options))


def test_callers_on_several_threads_with_their_own_kernel():
    images, kernel = _mixed(0)[1:], Kernel(lambda x: np.maximum(1 - np.abs(x), 0), 1)
    with ThreadPoolExecutor(3) as pool:
        batches = list(
            pool.map(lambda n: preprocess(images, 48, kernel=kernel, threads=n), [2] * 6)
        )
    for batch in batches:
        np.testing.assert_allclose(batch, preprocess(images, 48), atol=3e-6)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_signal_stops_a_long_batch(threads):
    printed = run_python(f"""
        import signal
        import numpy as np
        from cyresample import preprocess

        out = np.full((20000, 3, 2, 2), -1, np.float32)
        images = [np.zeros((1500, 1500, 3), np.uint8)] * len(out)
        def stop_once_begun(*_):
            if (out[0] == 0).all():
                raise KeyboardInterrupt
            signal.setitimer(signal.ITIMER_REAL, 0.05)
        signal.signal(signal.SIGALRM, stop_once_begun)
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        try:
            preprocess(images, 2, out=out, threads={threads})
        except KeyboardInterrupt:
            print(out[-1].max())
    """)
    assert printed == "-1.0"
