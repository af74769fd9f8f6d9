"""From images as callers hold them to views of shape (rows, columns, channels)."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arguments._scalars import entries, finite, flag, refuse_empty
from .._arrays._extras import is_a
from .._model._dtypes import is_number
from ._memory import Host, Memory

Box = tuple[float, float, float, float]

#: The Pillow modes that are read where they lie.
_READ = ("1", "L", "LA", "RGB", "RGBX", "RGBA", "I", "F", "I;16", "I;16L", "I;16B", "I;16N")
#: What the other modes become, where that is not RGB. It keeps their transparency.
_CONVERTED = {"La": "LA", "RGBa": "RGBA", "P": "RGBA", "PA": "RGBA"}


def blamed(error: Exception, index: int) -> Exception:
    """An error of the same family that names the image."""
    for kind in TypeError, ValueError, MemoryError, OSError:
        if isinstance(error, kind):
            return kind(f"images[{index}]: {error}")
    return RuntimeError(f"images[{index}]: {type(error).__name__}: {error}")


def listed(images: Any) -> Any:
    """The images, as a list or as an array of four axes."""
    if isinstance(images, Iterator):
        images = list(images)
    if not isinstance(images, Sequence) or isinstance(images, str | bytes):
        if isinstance(images, np.ndarray) and images.dtype.hasobject and images.ndim == 1:
            return list(images)
        return images if len(getattr(images, "shape", ())) == 4 else [images]
    if _is_nested_numbers(images):  # The rows of one image must not pass for images.
        with contextlib.suppress(ValueError):
            return listed(np.array(images))
    return list(images)


def _is_nested_numbers(value: Any) -> bool:
    depth = 0
    while isinstance(value, list | tuple) and value:
        value, depth = value[0], depth + 1
    return depth > 1 and isinstance(value, int | float | np.number | np.bool_)


def as_pixels(image: Any, memory: Memory, channels: int, planar: bool) -> NDArray[Any]:
    """An image, with `channels` along its last axis."""
    if type(memory) is not Host or type(image) is not np.ndarray:
        if type(memory) is Host and is_a(image, "PIL.Image", "Image"):
            return with_channels(_from_pillow(image, channels), channels, False)
        image = memory.view("the image", image)
    return with_channels(image, channels, planar)


def with_channels(array: NDArray[Any], channels: int, planar: bool, rank: int = 3) -> NDArray[Any]:
    """A view of an image, or with a `rank` of 4 of a stack."""
    dtype, shape = array.dtype, array.shape
    if dtype.kind == "c" or not (is_number(dtype) or dtype.kind == "b"):
        raise TypeError(f"an image must hold real numbers, not dtype {dtype}")
    if len(shape) == 2:
        array = array[..., np.newaxis]
    elif len(shape) != rank:
        raise ValueError(f"an image must have 2 or 3 axes, not shape {shape}")
    elif planar:
        array = np.moveaxis(array, -3, -1)
    if not array.size:
        refuse_empty("the image", shape)

    given = array.shape[-1]
    if given == channels:
        return array
    if (given, channels) in ((4, 3), (2, 1)):
        return array[..., :channels]
    if given <= 2 and channels == 3:
        return np.broadcast_to(array[..., :1], (*array.shape[:-1], 3), subok=True)
    raise ValueError(
        f"the image of shape {shape[-3:]} has {given} channels with "
        f"input_layout={'CHW' if planar else 'HWC'!r}, which cannot become channels={channels}"
    )


def _from_pillow(image: Any, channels: int) -> NDArray[Any]:
    from .._arrays._pillow_memory import bands_of

    image.load()
    if image.mode not in _READ:
        image = image.convert(_CONVERTED.get(image.mode, "RGB"))
    if channels == 1 and image.mode.startswith("RGB"):
        image = image.convert("L")
    return bands_of(image)[..., :3] if image.mode == "RGBX" else bands_of(image)


def _one_each(name: str, value: Any, count: int) -> tuple[Any, ...]:
    given = entries(value.tolist() if hasattr(value, "tolist") else value)
    if given is None or len(given) != count:
        raise ValueError(f"{name} must have one entry for each of the {count} images: {value!r}")
    return given


def each_box(boxes: Any, count: int) -> list[Box | None]:
    if boxes is None:
        return [None] * count
    return [
        None if box is None else _box(f"boxes[{index}]", box)
        for index, box in enumerate(_one_each("boxes", boxes, count))
    ]


def _box(name: str, box: Any) -> Box:
    edges = entries(box)
    if edges is None or len(edges) != 4:
        raise ValueError(f"{name} must be (left, top, right, bottom) or None, not {box!r}")
    left, top, right, bottom = [finite(name, edge) for edge in edges]
    return left, top, right, bottom


def each_flip(flip: Any, count: int) -> list[bool]:
    if isinstance(flip, bool | np.bool_):
        return [bool(flip)] * count
    given = _one_each("flip", flip, count)
    return [bool(flag(f"flip[{index}]", entry)) for index, entry in enumerate(given)]
