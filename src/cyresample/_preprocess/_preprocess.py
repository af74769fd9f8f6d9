"""`preprocess`: images of any sizes in, one batch for a model out."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._model._kernel import Kernel
from .._running._memo import prepared
from .._running._out import check_out
from . import _batch
from ._batch import Item
from ._images import as_pixels, blamed, each_box, each_flip, listed, with_channels
from ._memory import Memory, memory_of
from ._settings import Settings

_NOTHING = np.empty(0)


def preprocess(
    images: Any,
    size: int | Sequence[int],
    *,
    fit: Literal["stretch", "cover", "pad"] = "stretch",
    shortest_edge: int | None = None,
    fill: ArrayLike = 0,
    boxes: Sequence[Sequence[float] | None] | NDArray[Any] | None = None,
    flip: bool | Sequence[bool] | NDArray[Any] = False,
    kernel: str | Kernel = "linear",
    antialias: bool | None = None,
    like: str | None = None,
    channels: int = 3,
    swap_rb: bool = False,
    max_value: float | None = None,
    mean: ArrayLike = 0,
    std: ArrayLike = 1,
    input_layout: Literal["HWC", "CHW"] = "HWC",
    layout: Literal["NCHW", "NHWC"] = "NCHW",
    dtype: DTypeLike = np.float32,
    out_quantization: Sequence[ArrayLike] | None = None,
    out: Any = None,
    return_maps: bool = False,
    threads: int | None = None,
    backend: str | None = None,
) -> Any:
    """Resize, crop and normalise images into one batch for a model.

    Each value of the batch is ``(resized / max_value - mean) / std``. An error about an image
    gives its index, and comes before anything is written.

    Parameters
    ----------
    images : image, stack or sequence of images
        An image is an array or tensor of two axes (grey) or three, or a Pillow image. A stack has
        four axes. The images of a sequence may differ in size, type and channels. CuPy arrays
        or CUDA tensors become a batch on their GPU, in one launch.
    size : int or (rows, columns)
        Of each frame of the batch.
    fit : {"stretch", "cover", "pad"}
        Resize to `size`; or keep the aspect ratio, and crop the centre or pad around it.
    shortest_edge : int, optional
        With "cover", resize the shorter side to this before cropping.
    fill : float or sequence of float
        The padding, as a pixel of the image: 114 is grey for uint8. It is normalised too.
    boxes : sequence of (left, top, right, bottom), optional
        The part of each image to use, or None for all of it. Edges may be fractional.
    flip : bool or sequence of bool
        Mirror left and right in all frames, or in each.
    kernel, antialias, like
        As in `resample`. ``like="pillow"`` gives the result of Pillow's resize, then the crop,
        then normalising.
    channels : int
        Of the batch. For 3, grey is repeated. For 1 and 3, alpha is dropped.
    swap_rb : bool
        Turn RGB into BGR, or BGR into RGB.
    max_value : float, optional
        The value that becomes 1. The default is the largest of an 8-bit or 16-bit integer type,
        and 1 for floats and bool. Wider integers have no default.
    mean, std : float or sequence of float
        One for all channels, or one for each in the batch's order.
    input_layout : {"HWC", "CHW"}
        Whether arrays and tensors have their channels last or first.
    layout : {"NCHW", "NHWC"}
        The axes of the batch.
    dtype : data-type
        Of the batch: a float type, uint8 or int8.
    out_quantization : (scale, zero_point), optional
        An 8-bit batch holds codes for ``(code - zero_point) * scale``. Without `mean` and `std`,
        the default spreads 0..1 over the type's range.
    out : numpy.ndarray or tensor, optional
        Takes the batch. It must have its shape and type, and not overlap an image.
    return_maps : bool
        Also return each image's `CoordinateMap`.
    threads, backend
        As in `resample`.

    Returns
    -------
    batch : numpy.ndarray
        `out`, or a new C-ordered array. It has four axes, even for one image. For images on a GPU,
        it is of their library.
    maps : list of CoordinateMap
        Only with `return_maps`.

    Examples
    --------
    >>> photos = [np.full((480, 640, 3), 255, np.uint8), np.zeros((100, 80), np.uint8)]
    >>> batch = preprocess(photos, 224, fit="cover", shortest_edge=256, mean=0.5, std=0.5)
    >>> batch.shape, batch.dtype
    ((2, 3, 224, 224), dtype('float32'))
    >>> batch[:, 0, 0, 0].round(4)
    array([ 1., -1.], dtype=float32)
    """
    settings = prepared(
        Settings, size, fit, shortest_edge, fill, (kernel, antialias, like), channels, swap_rb,
        (max_value, mean, std), (input_layout, layout), dtype, out_quantization,
    )  # fmt: skip
    images = listed(images)
    memory = memory_of(images, backend, threads)
    items = _items(images, boxes, flip, settings, memory)
    shape = settings.batch_shape(len(images) if type(images) is list else images.shape[0])
    result, batch = memory.output(out, shape, settings.dtype)
    if out is not None:
        _check_out(batch, items, shape, settings.dtype)
    jobs = _batch.jobs_for(items, settings, memory)
    _batch.fill(settings.frames_of(batch), items, jobs, memory)
    return (result, _batch.maps(items, jobs)) if return_maps else result


def _items(images: Any, boxes: Any, flip: Any, settings: Settings, memory: Memory) -> list[Item]:
    is_stack = type(images) is not list
    if is_stack:
        images = memory.view("images", images)
    count, channels, planar = len(images), settings.channels, settings.reads_planes
    each = list(zip(each_box(boxes, count), each_flip(flip, count), strict=True))
    items, index = [], 0
    try:
        if is_stack and count:
            stack = with_channels(images, channels, planar, rank=4)
            if len(set(each)) == 1:
                return [Item(slice(None), stack, *each[0])]
            return [Item(index, stack[index], *each[index]) for index in range(count)]
        for index, image in enumerate(images):
            items.append(Item(index, as_pixels(image, memory, channels, planar), *each[index]))
    except Exception as error:
        raise blamed(error, index) from error
    return items


def _check_out(out: Any, items: list[Item], shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    check_out(out, _NOTHING, shape, dtype)
    for index, item in enumerate(items):
        try:
            check_out(out, item.pixels, shape, dtype)
        except ValueError as error:
            raise blamed(error, index) from None
