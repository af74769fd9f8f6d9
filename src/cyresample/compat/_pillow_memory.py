"""The quickest ways between a Pillow image and an array in Pillow's own layout.

``numpy.asarray`` and ``Image.fromarray`` repack every pixel, and can take longer than the resize.
"""

import ctypes
from typing import Any

import numpy as np
import PIL
from numpy.typing import NDArray
from PIL import Image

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

# In earlier versions the Arrow export of an image on someone else's memory crashes.
_SHARES_MEMORY = VERSION >= (13,)
_FEW_PIXELS = 1 << 15  # Copying these is quicker than asking where they are.

_map_buffer = Image.core.map_buffer  # type: ignore[attr-defined]


def to_array(image: Image.Image, first: int, last: int, copy: bool = False) -> NDArray[Any]:
    """A loaded image's pixels, read-only unless `copy`. Rows beyond ``first:last`` may be unset."""
    (columns, rows), pixel = image.size, PIXELS[image.mode]
    if _SHARES_MEMORY and columns * rows > _FEW_PIXELS and not copy:
        try:
            return np.asarray(_Exported(image, pixel))
        except ValueError:  # A large image lies in several blocks.
            pass
    pixels = np.empty((rows, columns), pixel)
    _mapped(pixels[first:last], image.mode).paste(image.im, (0, -first, columns, rows - first))
    return pixels


def to_image(pixels: NDArray[Any], like: Image.Image) -> Image.Image:
    """A writable image with the mode, palette and info of another. It may keep `pixels`."""
    mode = like.mode
    core = _mapped(pixels.astype(PIXELS[mode].base, copy=False), mode)
    if mode in ("1", "P", "PA"):
        box = 0, 0, *core.size
        core, indices = like.im.crop(box), core
        core.paste(indices, box)
    return like._new(core if _SHARES_MEMORY else core.copy())


def _mapped(pixels: NDArray[Any], mode: str) -> Any:
    """A core image on an array's memory, as ``Image.frombuffer`` makes for a few modes."""
    rows, columns = pixels.shape[:2]
    layout = "L" if mode == "1" else mode, pixels.nbytes // rows, 1
    return _map_buffer(pixels, (columns, rows), "raw", 0, layout)


class _ArrowArray(ctypes.Structure):
    """The first fields of this struct of Arrow's C data interface."""


_ArrowArray._fields_ = [
    *[(n, ctypes.c_int64) for n in ("length", "null_count", "offset", "n_buffers", "n_children")],
    ("buffers", ctypes.POINTER(ctypes.c_void_p)),
    ("children", ctypes.POINTER(ctypes.POINTER(_ArrowArray))),
]
_open_capsule = ctypes.PYFUNCTYPE(ctypes.POINTER(_ArrowArray), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Exported:
    """Shows NumPy an image's memory, and keeps that alive."""

    def __init__(self, image: Image.Image, pixel: np.dtype[Any]) -> None:
        self._capsule = image.__arrow_c_array__()[1]
        exported = _open_capsule(self._capsule, b"arrow_array")[0]
        values = exported.children[0][0] if exported.n_children else exported
        self.__array_interface__ = {
            "version": 3,
            "shape": (image.height, image.width, *pixel.shape),
            "typestr": pixel.base.str,
            "data": (values.buffers[1], True),
        }
