"""Pillow's ``Image.resize``, with the results of the version that is installed."""

import math
from collections.abc import Sequence
from operator import index
from typing import Any

from numpy.typing import NDArray

from .._arguments._request import Request, interpret
from .._arrays._extras import needing
from .._conventions._pillow import EARLY_PILLOW, PILLOW, PILLOW12
from .._conventions._stages import single
from .._model._kernel import KERNELS
from .._running._backends import choose
from .._running._memo import prepared
from .._running._program import Program

with needing("pillow"):
    from PIL import Image

    from .._arrays._pillow_memory import PIXELS, VERSION, to_array, to_image, view

__all__ = ["resize"]

_Size = tuple[int, int]
_Box = tuple[float, float, float, float]

_pillow_resize: Any = Image.Image.resize
_LIKE = PILLOW if VERSION >= (13,) else PILLOW12 if VERSION >= (12, 2) else EARLY_PILLOW
_RADII = {method.name: (method.kernel or KERNELS[method.name]).radius for method in _LIKE.methods}
_KERNELS: dict[int | None, str] = {None: "cubic"} | {
    int(member): member.name.lower().removeprefix("bi") for member in Image.Resampling
}

_PREMULTIPLIED = {"LA": "La", "RGBA": "RGBa"}
_ONLY_PICKED = ("1", "P", "PA") if VERSION >= (13, 1) else ("1", "P")
_FEW_PIXELS = 2000  # Pillow picks so many in the time that it takes to reach NumPy and return.


def resize(
    image: Image.Image,
    size: Sequence[int] | NDArray[Any],
    resample: int | None = None,
    box: Sequence[float] | None = None,
    reducing_gap: float | None = None,
) -> Image.Image:
    """Return ``image.resize(size, resample, box, reducing_gap)``.

    The 8-bit modes give Pillow's very bits, "I" and "I;16" are within 1, and "F" is within
    rounding. Pillow itself raises the errors.

    Parameters
    ----------
    image : PIL.Image.Image
    size : (width, height)
    resample : PIL.Image.Resampling, optional
        The default is ``BICUBIC``. Modes "1", "P" and, from Pillow 13.1, "PA" always take
        ``NEAREST``.
    box : (left, upper, right, lower), optional
        The part of the image to resize.
    reducing_gap : float, optional
        First average whole blocks, as long as that leaves this many times `size`.

    Returns
    -------
    PIL.Image.Image

    Examples
    --------
    >>> from cyresample.compat.pillow import resize
    >>> from PIL import Image
    >>> small = resize(Image.new("RGB", (640, 480), "teal"), (64, 48), Image.Resampling.LANCZOS)
    >>> small.size, small.getpixel((0, 0))
    ((64, 48), (0, 128, 128))
    """
    image.load()
    checked = _checked(image, size, resample, box, reducing_gap)
    if checked is None:
        result: Image.Image = _pillow_resize(image, size, resample, box, reducing_gap)
        return result
    size, kernel, box = checked
    mode = image.mode
    if kernel == "nearest" or mode in _ONLY_PICKED:
        return _picked(image, size, box)
    blocks = None
    # Before Pillow 13, the gap was ignored for modes with alpha.
    if reducing_gap is not None and (VERSION >= (13,) or mode not in _PREMULTIPLIED):
        blocks = _blocks(size, box, reducing_gap)
    if mode not in _PREMULTIPLIED:
        return _filtered(image, size, kernel, box, blocks)
    if blocks is None and choose(None) != "reference":
        return _with_alpha(image, size, kernel, box)
    weighted = image.convert(_PREMULTIPLIED[mode])
    return _filtered(weighted, size, kernel, box, blocks).convert(mode)


def _checked(
    image: Image.Image, size: Any, resample: Any, box: Any, reducing_gap: Any
) -> tuple[_Size, str, _Box] | None:
    """None for a call that is wrong, has no pixels to work on, or only copies the image."""
    columns, rows = image.size
    whole = 0, 0, columns, rows
    try:
        width, height = size
        size = index(width), index(height)
        kernel = _KERNELS[resample if resample is None else index(resample)]
        left, upper, right, lower = box = whole if box is None else tuple(box)
        if box is not whole:
            left, upper, right, lower = (single(edge + 0.0) for edge in box)
        valid = 0 <= left < right <= columns and 0 <= upper < lower <= rows
        valid = valid and (reducing_gap is None or reducing_gap >= 1)
    except (TypeError, ValueError, KeyError):
        return None
    valid = valid and 0 < width < 2**31 and 0 < height < 2**31 and image.mode in PIXELS
    return (size, kernel, box) if valid and (size != (columns, rows) or box != whole) else None


def _blocks(size: _Size, box: _Box, reducing_gap: float) -> _Size | None:
    """The width and height of the blocks to average first, unless they are single pixels."""
    x0, y0, x1, y1 = box
    fx, fy = int((x1 - x0) / size[0] / reducing_gap), int((y1 - y0) / size[1] / reducing_gap)
    return (fx or 1, fy or 1) if fx > 1 or fy > 1 else None


def _filtered(
    image: Image.Image, size: _Size, kernel: str, box: _Box, blocks: _Size | None
) -> Image.Image:
    if blocks:
        (x0, y0, x1, y1), (fx, fy), reach = box, blocks, _RADII[kernel] - 0.5
        left, right = _widened(x0, x1, reach * ((x1 - x0) / size[0]), image.width)
        upper, lower = _widened(y0, y1, reach * ((y1 - y0) / size[1]), image.height)
        image = Image.Image.reduce(image, blocks, (left, upper, right, lower))
        box = (x0 - left) / fx, (y0 - upper) / fy, (x1 - left) / fx, (y1 - upper) / fy
    job = prepared(_Job, image.mode, image.size, size, kernel, box)
    return to_image(job.program.run(to_array(image, *job.rows)), image)


def _widened(start: float, stop: float, margin: float, length: int) -> tuple[int, int]:
    return max(int(start - margin), 0), min(math.ceil(stop + margin), length)


def _picked(image: Image.Image, size: _Size, box: _Box) -> Image.Image:
    """Pillow picks pixels sooner than it copies the image."""
    pixels = view(image) if size[0] * size[1] > _FEW_PIXELS else None
    if pixels is None:
        return image._new(image.im.resize(size, 0, box))
    job = prepared(_Job, image.mode, image.size, size, "nearest", box)
    return to_image(job.program.run(pixels), image)


def _with_alpha(image: Image.Image, size: _Size, kernel: str, box: _Box) -> Image.Image:
    """Colours are weighed by their alpha while they are resized."""
    from .._native._engine import premultiply, unpremultiply

    job = prepared(_Job, image.mode, image.size, size, kernel, box)
    pixels = to_array(image, *job.rows, copy=True)
    premultiply(pixels[slice(*job.rows)])
    unpremultiply(result := job.program.run(pixels))
    return to_image(result, image)


class _Job:
    def __init__(self, mode: str, source: _Size, size: _Size, kernel: str, box: _Box) -> None:
        (columns, rows), pixel = source, PIXELS[mode]
        spans = None
        if box != (0, 0, columns, rows):
            left, upper, right, lower = map(single, box)
            spans = (upper, lower), (left, right)
        shape = rows, columns, *pixel.shape
        request = Request(len(shape), pixel.base, size[::-1], kernel=kernel, like=_LIKE, box=spans)
        self.program = Program(interpret(request).recipe(shape, allocates=True), None)
        self.nbytes = self.program.nbytes
        reach = _RADII[kernel] * max((box[3] - box[1]) / size[1], 1)
        #: The rows that the program reads.
        self.rows = _widened(box[1], box[3], reach + 1, rows)
