"""Pillow's ``Image.resize``, with the results of the version that is installed."""

import math
from collections.abc import Sequence
from operator import index
from typing import Any

import numpy as np
import PIL
from numpy.typing import NDArray
from PIL import Image

from .._conventions._pillow import EARLY_PILLOW, PILLOW, PILLOW12
from .._conventions._stages import single
from .._kernel import KERNELS
from .._memo import prepared
from .._program import Program
from .._request import Request, interpret

__all__ = ["resize"]

_Size = tuple[int, int]
_Box = tuple[float, float, float, float]

_pillow_resize: Any = Image.Image.resize
_core: Any = Image.core  # type: ignore[attr-defined]

_VERSION = tuple(map(int, PIL.__version__.split(".")[:2]))
_LIKE = PILLOW if _VERSION >= (13,) else PILLOW12 if _VERSION >= (12, 2) else EARLY_PILLOW
_RADII = {method.name: (method.kernel or KERNELS[method.name]).radius for method in _LIKE.methods}
_KERNELS: dict[int | None, str] = {None: "cubic"} | {
    int(member): member.name.lower().removeprefix("bi") for member in Image.Resampling
}

#: How Pillow stores a pixel of each mode. Two or three bands take four bytes too.
_PIXELS = {
    mode: np.dtype(pixel)
    for pixel, modes in {
        "u1": "1 L P",
        "4u1": "LA La PA RGB RGBA RGBa RGBX CMYK YCbCr LAB HSV",
        "<u2": "I;16 I;16L",
        ">u2": "I;16B",
        "=u2": "I;16N",
        "i4": "I",
        "f4": "F",
    }.items()
    for mode in modes.split()
}
_PREMULTIPLIED = {"LA": "La", "RGBA": "RGBa"}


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
        The default is ``BICUBIC``. Modes "1" and "P" always take ``NEAREST``.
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
    if kernel == "nearest" or mode in ("1", "P"):
        return _resized(image, _pixels(image, size, "nearest", box), size, "nearest", box)
    if mode not in _PREMULTIPLIED:
        return _filtered(image, size, kernel, box, reducing_gap)
    if reducing_gap is None or _VERSION < (13,):  # Earlier versions ignore it for these modes.
        reducing_gap, pixels = None, _pixels(image)
        if pixels.view("<u4").min() >= 0xFF000000:  # Opaque.
            return _resized(image, pixels, size, kernel, box)
    weighted = image.convert(_PREMULTIPLIED[mode])
    return _filtered(weighted, size, kernel, box, reducing_gap).convert(mode)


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
    valid = valid and 0 < width < 2**31 and 0 < height < 2**31 and image.mode in _PIXELS
    return (size, kernel, box) if valid and (size != (columns, rows) or box != whole) else None


def _filtered(
    image: Image.Image, size: _Size, kernel: str, box: _Box, reducing_gap: float | None
) -> Image.Image:
    if reducing_gap is not None:
        steps = [(box[i + 2] - box[i]) / size[i] for i in (0, 1)]
        across, down = (int(step / reducing_gap) or 1 for step in steps)
        if across > 1 or down > 1:
            (left, right), (upper, lower) = (
                _widened(box[i], box[i + 2], (_RADII[kernel] - 0.5) * steps[i], image.size[i])
                for i in (0, 1)
            )
            image = Image.Image.reduce(image, (across, down), (left, upper, right, lower))
            x0, y0, x1, y1 = box
            box = (
                (x0 - left) / across,
                (y0 - upper) / down,
                (x1 - left) / across,
                (y1 - upper) / down,
            )
    return _resized(image, _pixels(image, size, kernel, box), size, kernel, box)


def _widened(start: float, stop: float, margin: float, length: int) -> tuple[int, int]:
    return max(int(start - margin), 0), min(math.ceil(stop + margin), length)


def _resized(
    image: Image.Image, pixels: NDArray[Any], size: _Size, kernel: str, box: _Box
) -> Image.Image:
    result = prepared(_compile, pixels.shape, pixels.dtype, size, kernel, box)(pixels)
    mapped = _mapped(result.astype(pixels.dtype, copy=False), image.mode)
    # A copy is an ordinary image, which owns its memory and may be changed.
    if image.mode not in ("1", "P", "PA"):
        return image._new(mapped.copy())
    with_palette = image.im.crop((0, 0, *size))
    with_palette.paste(mapped, (0, 0, *size))
    return image._new(with_palette)


def _compile(
    shape: tuple[int, ...], dtype: np.dtype[Any], size: _Size, kernel: str, box: _Box
) -> Program:
    spans = None
    if box != (0, 0, shape[1], shape[0]):
        spans = tuple((single(box[i]), min(single(box[i + 2]), shape[1 - i])) for i in (1, 0))
    request = Request(len(shape), dtype, size[::-1], kernel=kernel, like=_LIKE, box=spans)
    return Program(interpret(request).recipe(shape), None)


def _pixels(
    image: Image.Image, size: _Size | None = None, kernel: str = "", box: _Box | None = None
) -> NDArray[Any]:
    """The image in Pillow's own layout. Rows that the given resize does not read are not set.

    Pasting copies rows whole, at the speed of memory. ``numpy.asarray`` repacks every pixel and
    copies twice, and Pillow's Arrow export does not take large or memory-mapped images.
    """
    columns, rows = image.size
    pixels = np.empty((rows, columns), _PIXELS[image.mode])
    upper, lower = 0, rows
    if size and box and box[3] - box[1] < rows:
        reach = _RADII[kernel] * max((box[3] - box[1]) / size[1], 1)
        upper, lower = _widened(box[1], box[3], reach + 1, rows)
    _mapped(pixels[upper:lower], image.mode).paste(image.im, (0, -upper, columns, rows - upper))
    return pixels


def _mapped(pixels: NDArray[Any], mode: str) -> Any:
    """A core image on the array's memory, as ``Image.frombuffer`` makes for a few modes."""
    rows, columns = pixels.shape[:2]
    layout = "L" if mode == "1" else mode, pixels.nbytes // rows, 1
    return _core.map_buffer(pixels, (columns, rows), "raw", 0, layout)
