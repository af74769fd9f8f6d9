"""The quickest ways between a Pillow image and an array in Pillow's own layout.

``numpy.asarray`` and ``Image.fromarray`` repack every pixel, and can take longer than the resize.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import PIL
from numpy.typing import NDArray
from PIL import Image

from .._arguments._scalars import refuse_empty
from .._running._backends import choose

VERSION = tuple(map(int, PIL.__version__.split(".")[:2]))

#: How a pixel of each mode is stored. Two or three bands take four bytes too.
PIXELS = {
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

_THREE_BANDS = ("RGB", "YCbCr", "LAB", "HSV")
#: Their bands lie so far apart that repacking them pays.
_TWO_BANDS = ("LA", "La", "PA")

# In earlier versions the Arrow export of an image on someone else's memory crashes.
_SHARES_MEMORY = VERSION >= (13,) and choose(None) != "reference"
if _SHARES_MEMORY:
    from .._native._engine import arrow_matrix

_map_buffer = Image.core.map_buffer  # type: ignore[attr-defined]


def view(image: Image.Image) -> NDArray[Any] | None:
    """A loaded image's pixels where they lie, read-only, if they can be had."""
    if not _SHARES_MEMORY:
        return None
    try:
        capsule = image.im.__arrow_c_array__()
    except ValueError:  # A large image lies in several blocks.
        return None
    columns, rows = image.size
    return arrow_matrix(capsule, rows, columns, PIXELS[image.mode])


def to_array(image: Image.Image, first: int, last: int, copy: bool = False) -> NDArray[Any]:
    """A loaded image's pixels, read-only unless `copy`. Rows beyond ``first:last`` may be unset."""
    if not copy and (pixels := view(image)) is not None:
        return pixels
    (columns, rows), pixel = image.size, PIXELS[image.mode]
    pixels = np.empty((rows, columns), pixel)
    _mapped(pixels[first:last], image.mode).paste(image.im, (0, -first, columns, rows - first))
    return pixels


def bands_of(image: Image.Image) -> NDArray[Any]:
    """Any image's pixels, with one channel for each band."""
    image.load()
    if not (image.width and image.height):
        refuse_empty("the image", image.size[::-1])
    if image.mode in _TWO_BANDS:
        return np.asarray(image)
    pixels = to_array(image, 0, image.height)
    return pixels[..., :3] if image.mode in _THREE_BANDS else pixels


def filled(
    fill: Callable[[NDArray[Any] | None], NDArray[Any]], shape: tuple[int, ...], like: Image.Image
) -> Image.Image:
    """A new image whose bands are what ``fill(out)`` writes into `out`, or returns for None."""
    if like.mode in _TWO_BANDS:
        return like._new(Image.frombytes(like.mode, (shape[1], shape[0]), fill(None).data).im)
    if like.mode not in _THREE_BANDS:
        return to_image(fill(None), like)
    pixels = np.full((*shape[:2], 4), 255, np.uint8)
    fill(pixels[..., :3])
    return to_image(pixels, like)


def to_image(pixels: NDArray[Any], like: Image.Image) -> Image.Image:
    """A writable image with the mode, palette and info of another. It may keep `pixels`."""
    mode = like.mode
    core = _mapped(pixels.astype(PIXELS[mode], copy=False) if ";" in mode else pixels, mode)
    if mode in ("1", "P", "PA"):
        box = 0, 0, *core.size
        core, indices = like.im.crop(box), core
        core.paste(indices, box)
    return like._new(core if _SHARES_MEMORY else core.copy())


def _mapped(pixels: NDArray[Any], mode: str) -> Any:
    """A core image on an array's memory, as ``Image.frombuffer`` makes for a few modes."""
    shape = pixels.shape
    layout = "L" if mode == "1" else mode, pixels.nbytes // shape[0], 1
    return _map_buffer(pixels, (shape[1], shape[0]), "raw", 0, layout)
