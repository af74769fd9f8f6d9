"""The drop-ins, each with the types and layouts that its library takes."""

import functools
import random
from typing import Any

import numpy as np

from cyresample import compat

from ..peers import Peer
from .own import TORCH
from .parts import LAYOUTS, Calls, Draw, channels, draw_job, layout, samples, titled

OPENCV, PILLOW = Peer("OpenCV", "opencv"), Peer("Pillow", "pillow")
ONNX_RUNTIME = Peer("ONNX Runtime", "onnx_runtime")

_NATIVE = [name for name in LAYOUTS if name != "big-endian"]
_MODES = {
    "L": ("uint8", ()),
    "LA": ("uint8", (2,)),
    "RGB": ("uint8", (3,)),
    "RGBA": ("uint8", (4,)),
    "I;16": ("uint16", ()),
    "I": ("int32", ()),
    "F": ("float32", ()),
}


def _opencv(rng: random.Random) -> Draw:
    dtype = rng.choice(["uint8"] * 4 + ["float32", "float32", "uint16", "int16", "float64"])
    kernel = rng.choice(["linear", "linear", "cubic", "area", "lanczos4", "nearest"])
    after = channels(rng)
    after = (4,) if kernel == "area" and after > (4,) else tuple(min(n, 128) for n in after)
    job, arrangement = draw_job(rng, dtype, kernel, after=after), layout(rng, _NATIVE)

    def make() -> Calls:
        import cv2

        cv2.setNumThreads(1)
        array, flag = samples(job, arrangement), getattr(cv2, f"INTER_{kernel.upper()}")
        ours, theirs = (
            functools.partial(resize, array, job.size[::-1], interpolation=flag)
            for resize in (compat.opencv.resize, cv2.resize)
        )
        return Calls(ours, theirs)

    return Draw(titled("cv2", job, arrangement), job, make, OPENCV)


def _pillow(rng: random.Random) -> Draw:
    mode = rng.choice([*_MODES, "RGB", "RGB", "L"])
    kernel = rng.choice(["nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"])
    job = draw_job(rng, _MODES[mode][0], kernel, after=_MODES[mode][1], most=3e7)
    gap = None if mode == "I;16" else rng.choice([None, None, None, 2.0])

    def make() -> Calls:
        from PIL import Image

        image, method = Image.fromarray(samples(job)).copy(), Image.Resampling[kernel.upper()]
        ours, theirs = (
            functools.partial(resize, image, job.size[::-1], method, None, gap)
            for resize in (compat.pillow.resize, Image.Image.resize)
        )
        return Calls(ours, theirs)

    return Draw(titled("PIL", job, mode, gap=gap), job, make, PILLOW)


def _batch(rng: random.Random) -> tuple[int, int]:
    return rng.choice([1, 1, rng.randint(2, 16)]), rng.choice([1, 3, 3, 4, 21, 64, 256])


def _torch(rng: random.Random) -> Draw:
    rank = rng.choice([1, 2, 2, 2, 2, 3])
    linear = ("linear", "bilinear", "trilinear")[rank - 1]
    mode = rng.choice(["nearest", "nearest-exact", "area", linear, linear])
    mode = "bicubic" if rank == 2 and rng.random() < 0.25 else mode
    filters = mode in ("bilinear", "bicubic")
    antialias = filters and rng.random() < 0.5
    dtype = rng.choice(["float32"] * 3 + ["float64"] + ["uint8"] * 2 * filters)
    before = _batch(rng)
    most = 2e7 / before[0] / before[1]
    job = draw_job(rng, dtype, mode, rank, before, most=min(most, 1e4**rank), antialias=antialias)
    last, backward = rank > 1 and rng.random() < 0.4, dtype != "uint8" and rng.random() < 0.2

    def make() -> Calls:
        import torch

        torch.set_num_threads(1)
        memory = torch.channels_last if rank == 2 else torch.channels_last_3d
        tensor = torch.from_numpy(samples(job))
        tensor = tensor.clone(memory_format=memory if last else torch.contiguous_format)
        tensor.requires_grad_(backward)

        def call(interpolate: Any) -> Any:
            result = interpolate(tensor, job.size, mode=mode, antialias=antialias)
            return torch.autograd.grad(result, tensor, result.detach())[0] if backward else result

        ours, theirs = compat.torch.interpolate, torch.nn.functional.interpolate
        calls = Calls(functools.partial(call, ours), functools.partial(call, theirs))
        # PyTorch has wrong values in some outputs that are one column wide.
        return calls._replace(expected=calls.ours) if filters and job.size[-1] == 1 else calls

    notes = ["channels last"] * last + ["and backward"] * backward
    return Draw(titled("torch", job, *notes), job, make, TORCH)


def _onnx(rng: random.Random) -> Draw:
    mode, before = rng.choice(["nearest", "linear", "cubic"]), _batch(rng)
    antialias = mode != "nearest" and rng.random() < 0.3
    most = 1e7 / before[0] / before[1]
    job = draw_job(rng, "float32", mode, before=before, most=most, antialias=antialias)

    def make() -> Calls:
        from ..peers.onnx_runtime import resize_call

        array, sizes = samples(job), np.array(job.out_shape)
        attributes: dict[str, Any] = {"mode": mode, "antialias": int(antialias)}
        ours = functools.partial(compat.onnx.resize, array, sizes=sizes, **attributes)
        # The runtime's float32 coordinates break ties in their own way.
        expected = ours if mode == "nearest" else None
        return Calls(ours, resize_call(array, sizes, attributes), expected)

    return Draw(titled("onnx", job), job, make, ONNX_RUNTIME)


KINDS = [*[_opencv] * 4, *[_pillow] * 3, *[_torch] * 4, _onnx]
