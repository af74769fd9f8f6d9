"""Images to a normalised NCHW batch of float32"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

import cyresample

from ..expected import mismatch
from ..jobs import Array, Job, NewSizes
from ..options import Options
from ..peers import Peer
from ..results import OURS, Row
from ..timing import Call, Fresh, race

_MEAN, _STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_LEVEL = 1 / 255 / min(_STD)
_TARGET = 3


class _Batch(NamedTuple):
    job: Job
    count: int = 1  #: Several images all differ in size, and no call sees a size again.
    shortest_edge: int | None = None
    like: str | None = None

    def __str__(self) -> str:
        notes = [self.shortest_edge and f"edge {self.shortest_edge}", self.like]
        count = f"{self.count} near " if self.count > 1 else ""
        return ", ".join([f"{count}{self.job}", *filter(None, notes)])

    def framing(self, image: Array) -> tuple[tuple[int, ...], tuple[slice, ...]]:
        """The size that a peer resizes to, and the part of that which it keeps."""
        size = resized = self.job.size
        if self.shortest_edge:
            sides = image.shape[:2]
            resized = tuple(self.shortest_edge * side // min(sides) for side in sides)
        pairs = zip(resized, size, strict=True)
        return resized, tuple(slice((n - m) // 2, (n + m) // 2) for n, m in pairs)


_HD, _PHOTO = (1080, 1920, 3), (375, 500, 3)
_BATCHES = [
    _Batch(Job("uint8", _HD, (640, 640), "linear", antialias=False)),
    _Batch(Job("uint8", _HD, (640, 640), "linear")),
    _Batch(Job("uint8", _HD, (224, 224), "cubic")),
    _Batch(Job("uint8", (480, 640, 3), (640, 640), "linear", antialias=False)),
    _Batch(Job("uint8", _PHOTO, (224, 224), "linear", antialias=False)),
    _Batch(Job("uint8", _PHOTO, (224, 224), "linear", antialias=False), 16),
    _Batch(Job("uint8", _PHOTO, (224, 224), "linear"), 16),
    _Batch(Job("uint8", _PHOTO, (224, 224), "linear"), 16, like="pillow"),
    _Batch(Job("uint8", _PHOTO, (224, 224), "cubic"), 16, 256),
    _Batch(Job("uint8", _PHOTO, (224, 224), "cubic"), 16, 256, "pillow"),
]

# Each peer gives its calls for a batch. Like ours, they write to `out` where they can.


def _only_plain_linear(batch: _Batch) -> bool:
    job = batch.job
    return job.kernel == "linear" and job.suits(antialias=False) and not batch.shortest_edge


def _opencv(batch: _Batch, images: list[Array], out: Array, threads: int) -> Iterator[Call]:
    import cv2

    if _only_plain_linear(batch):
        cv2.setNumThreads(threads)
        scale, mean = tuple(1 / 255 / s for s in _STD), tuple(255 * m for m in _MEAN)
        parameters = cv2.dnn.Image2BlobParams(scale, batch.job.size[::-1], mean)
        yield partial(cv2.dnn.blobFromImagesWithParams, images, out, parameters)


def _kornia(batch: _Batch, images: list[Array], out: Array, threads: int) -> Iterator[Call]:
    from kornia_rs import pipeline

    if _only_plain_linear(batch):
        arguments = batch.job.size, _MEAN, _STD
        # Its result is a list, which is not charged for being stacked.
        yield partial(pipeline.resize_normalize_to_tensor_batch, images, *arguments)
        if len(images) == 1:
            fused = pipeline.Preprocessor(batch.job.sides, *arguments)
            yield lambda: [fused(images[0])]


def _pytorch(batch: _Batch, images: list[Array], out: Array, threads: int) -> Iterator[Call]:
    import torch

    torch.set_num_threads(threads)
    tensors = [torch.from_numpy(image).permute(2, 0, 1)[None] for image in images]
    framings, frames = [batch.framing(image) for image in images], torch.from_numpy(out)
    gain, offset = map(torch.from_numpy, _gain_and_offset())
    options = {"mode": f"bi{batch.job.kernel}", "antialias": batch.job.antialias}

    def call() -> Array:
        for frame, tensor, (size, kept) in zip(frames, tensors, framings, strict=True):
            resized = torch.nn.functional.interpolate(tensor, size, **options)
            frame.copy_(resized[0, :, *kept]).mul_(gain).add_(offset)
        return out

    yield call


def _pillow_simd(batch: _Batch, images: list[Array], out: Array, threads: int) -> Iterator[Call]:
    from PIL import Image

    pictures = [Image.fromarray(image) for image in images]
    framings, (gain, offset) = [batch.framing(image) for image in images], _gain_and_offset()
    method = Image.Resampling[f"BI{batch.job.kernel.upper()}"]

    def call() -> Array:
        for frame, picture, (size, kept) in zip(out, pictures, framings, strict=True):
            frame[...] = np.asarray(picture.resize(size[::-1], method))[kept].transpose(2, 0, 1)
            frame *= gain
            frame += offset
        return out

    if batch.job.suits(antialias=True):
        yield call


def _gain_and_offset() -> tuple[Array, Array]:
    mean, std = np.array([_MEAN, _STD], np.float32).reshape(2, 3, 1, 1)
    return 1 / (255 * std), -mean / std


_CALLS = {
    Peer("OpenCV", "opencv"): _opencv,
    Peer("kornia-rs", "kornia"): _kornia,
    Peer("PyTorch", "pytorch"): _pytorch,
    Peer("Pillow-SIMD", "pillow_simd"): _pillow_simd,
}
PEERS = list(_CALLS)


def mean_target(options: Options) -> None:
    return None


def rows(options: Options) -> Iterator[Row]:
    for listed in _BATCHES:
        batch = listed._replace(job=listed.job.drawn(options.random))
        if options.wants(str(listed), str(batch)):
            yield _row(batch, options)


def _row(batch: _Batch, options: Options) -> Row:
    job, sizes = batch.job, NewSizes()
    out = np.empty((batch.count, 3, *job.size), np.float32)
    # More sizes than the cache of plans remembers, in turn.
    shapes = [job.shape] if batch.count == 1 else [sizes.near(job).shape for _ in range(1600)]
    noise = np.resize(job.noise(), (batch.count, max(map(np.prod, shapes))))

    def next_images() -> list[Array]:
        taken = shapes[: batch.count]
        shapes[:] = shapes[batch.count :] + taken
        return [row[: np.prod(s)].reshape(s) for row, s in zip(noise, taken, strict=True)]

    def ours(images: list[Array]) -> Call:
        return partial(
            cyresample.preprocess, images, job.size, kernel=job.kernel, antialias=job.antialias,
            fit="cover" if batch.shortest_edge else "stretch", shortest_edge=batch.shortest_edge,
            like=batch.like, mean=_MEAN, std=_STD, out=out, threads=options.threads,
        )  # fmt: skip

    images = next_images()
    expected = _expected(batch, images)
    if fault := mismatch(ours(images)(), expected, np.float32, 3e-6 / min(_STD)):
        return Row(str(batch), None, faults=[f"{OURS} {fault}"])
    contenders: dict[tuple[str, int], Call | Fresh] = {
        (OURS, 0): ours(images) if batch.count == 1 else Fresh(lambda: ours(next_images()))
    }
    faults = []
    for peer, calls in _CALLS.items():
        for i, call in enumerate(
            () if peer.missing else calls(batch, images, out, options.threads)
        ):
            out[...] = np.nan
            # Most peers round to 8 bits, some after each pass.
            if fault := mismatch(np.asarray(call()), expected, np.float32, 2 * _LEVEL):
                faults.append(f"{peer.name} {fault}")
            else:
                contenders[peer.name, i] = call
    times: dict[str, float] = {}
    for (name, _), seconds in race(contenders, options).items():
        times[name] = min(seconds, times.get(name, seconds))
    return Row(str(batch), times.pop(OURS), times, _TARGET, faults=faults)


def _expected(batch: _Batch, images: list[Array]) -> Array:
    """One step after another, on the reference backend."""
    job, frames = batch.job, []
    for image in images:
        size, kept = batch.framing(image)
        resized = cyresample.resample(
            image, size, kernel=job.kernel, antialias=job.antialias, like=batch.like,
            dtype=None if batch.like else np.float64, backend="reference",
        )  # fmt: skip
        frames.append(((resized[kept] / 255 - _MEAN) / _STD).transpose(2, 0, 1))
    return np.array(frames)
