"""The arguments that scikit-image's functions share, checked and made plain."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arguments._scalars import axis_index, entries, integer, one_of, real, refuse_empty
from .._arrays._admission import admit, as_array
from .._chunked import PLAIN_OUT, Chunks, Source, as_source
from .._model._limits import check_result

Shape = tuple[int, ...]

_MODES = ("constant", "edge", "symmetric", "reflect", "wrap")
_MAX_LENGTH = 2**31 - 1


def as_image(image: Any) -> NDArray[Any]:
    array = image if type(image) is np.ndarray else as_array("image", image)
    return array if array.size else refuse_empty("image", array.shape)


def admit_image(
    image: Any, out: object, chunks: Chunks, backend: str | None, takes_gpu: bool = True
) -> tuple[NDArray[Any] | Source, str | None]:
    """`as_image` for the functions that also take one in chunks or on a GPU, and its backend."""
    if type(image) is not np.ndarray or chunks is not None or type(out) not in PLAIN_OUT:
        if source := as_source("image", image, out, chunks):
            image = source
        else:
            image, backend = (
                admit("image", image, backend) if takes_gpu else (as_image(image), backend)
            )
    return image if image.size else refuse_empty("image", image.shape), backend


def as_tuple(name: str, values: Any) -> tuple[Any, ...]:
    items = entries(values)
    if items is None:
        raise TypeError(f"{name} must have one entry per axis, not be {values!r}")
    return items


def integers(name: str, values: Any) -> Shape:
    return tuple([integer(name, value) for value in as_tuple(name, values)])


def number(name: str, value: Any, dtype: np.dtype[Any]) -> complex:
    """A value for an array of `dtype`: complex only if that is."""
    if dtype.kind == "c" and isinstance(value, complex | np.complexfloating):
        return complex(value)
    return real(name, value)


def amounts(name: str, value: Any, count: int, axes: str = "axis") -> list[float]:
    """`count` finite numbers that are not negative, from one each or from one for all."""
    values = [real(name, entry) for entry in (value if np.iterable(value) else [value])]
    if len(values) not in (1, count):
        raise ValueError(f"{name} must be one number or one per {axes} ({count}), not {value!r}")
    if not all(0 <= entry < math.inf for entry in values):
        raise ValueError(f"{name} must be finite and not negative, not {value!r}")
    return values * count if len(values) == 1 else values


def spline_order(order: Any) -> int | None:
    if order is None:
        return None
    degree = integer("order", order)
    if not 0 <= degree <= 5:
        raise ValueError(f"order must be in the range 0-5, not {degree}")
    return degree


def check_mode(mode: object) -> None:
    one_of("mode", mode, _MODES)


def channel_index(channel_axis: Any, ndim: int) -> int | None:
    if channel_axis is None:
        return None
    if isinstance(channel_axis, tuple | list):
        if len(channel_axis) != 1:
            raise ValueError(f"channel_axis must be a single axis, not {channel_axis!r}")
        (channel_axis,) = channel_axis
    return axis_index("channel_axis", integer("channel_axis", channel_axis), ndim)


def with_channel(values: list[Any], channel_axis: int | None, entry: object) -> list[Any]:
    """One entry per axis, from one per spatial axis and the `entry` of the channels, if any."""
    if channel_axis is None:
        return values
    return [*values[:channel_axis], entry, *values[channel_axis:]]


def matched(shape: Shape, sizes: tuple[Any, ...]) -> tuple[Shape, tuple[Any, ...]]:
    """The input's and the output's shape at one rank: new axes go last, and so do channels."""
    if len(sizes) == len(shape) - 1:
        return shape, (*sizes, shape[-1])
    if len(sizes) < len(shape):
        raise ValueError(
            f"output_shape {sizes} is too short for an image of shape {shape}: "
            "it may leave out only the last axis"
        )
    return shape + (1,) * (len(sizes) - len(shape)), sizes


def check_rank(shape: tuple[float, ...]) -> None:
    if not shape:
        raise ValueError("image must have at least one axis")


def check_sizes(name: str, sizes: tuple[float, ...], allocated: np.dtype[Any] | None) -> None:
    """Refuse an impossible result at once. `allocated` is its type, unless `out` takes it."""
    check_rank(sizes)
    if not all(0.5 < size <= _MAX_LENGTH for size in sizes):
        raise ValueError(f"{name} gives the shape {sizes}; lengths must be 1 to {_MAX_LENGTH}")
    if allocated is not None:
        check_result(name, sizes, allocated)
