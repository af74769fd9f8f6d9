"""OpenCV's ``cv2.resize``."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from .._model._geometry import Axis
from .._model._kernel import KERNELS, Kernel
from .._model._recipe import Stage, Taps
from ._record import Convention, Method, Place, Style, on_exact_grid
from ._stages import (
    counted,
    pick_below,
    ratio,
    running_sum,
    singles,
    stepped,
    unless_same_shape,
    weigh_at,
)

_SLIVER = 1e-3  # "area" leaves out a smaller part of a cell.


def _step(axis: Axis) -> float:
    return 1 / ratio(axis)


def _nearest(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    if style.grid == "centers":
        return pick_below(axis, running_sum(axis, 0, axis.source / axis.length))
    return pick_below(axis, counted(axis) * _step(axis))


def _in_float32(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    return weigh_at(axis, style, singles(stepped(axis, "centers", _step(axis))))


def _with_ipp(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    """Intel's library has exact coordinates, but no float64 cubic, and needs room for its taps."""
    declines = style.kernel.function == "cubic" and style.dtype == np.float64
    room = 2 if axis.factor else 2 * style.kernel.radius
    declines = declines or min(other.source for other in axes) < room
    return (_in_float32 if declines else on_exact_grid)(axis, axes, style)


def _in_fixed_point(for_floats: Place, axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    if style.dtype.kind not in "iu":
        return for_floats(axis, axes, style)
    unit = 2.0 ** (8 if style.dtype == np.uint8 else 16 if style.dtype.itemsize <= 2 else 32)
    return weigh_at(axis, style, np.rint(stepped(axis, "centers", _step(axis)) * unit) / unit)


def _area(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    step = _step(axis)
    if min(map(_step, axes)) < 1:  # If any axis grows, every axis takes two taps.
        outputs = counted(axis)
        inputs = np.floor(outputs * step)
        beyond = singles(outputs + 1 - (inputs + 1) * ratio(axis))
        linear = style._replace(kernel=KERNELS["linear"])
        return weigh_at(axis, linear, inputs + np.maximum(beyond, 0) % 1)
    if style.dtype.itemsize == 1 or step.is_integer():  # No sliver, or none that shows.
        return on_exact_grid(axis, axes, style._replace(border="renormalize"))
    starts = counted(axis)[:, np.newaxis] * step
    stops = np.minimum(starts + step, axis.source)
    inputs = np.floor(starts) + np.arange(math.ceil(step) + 1)
    overlaps = np.minimum(stops, inputs + 1) - np.maximum(starts, inputs)
    weights = np.where(overlaps > _SLIVER, overlaps, 0) / (stops - starts)
    return Taps(axis.source, axis.length, inputs[:, 0].astype(np.int64), weights, "edge")


def _factor(scale: float, axis: Axis, axes: Sequence[Axis], style: Style) -> float | None:
    if style.kernel.function == "nearest" and style.grid == "centers":
        return None
    return unless_same_shape(scale, axis, axes, style)


def _opencv(place: Place) -> Convention:
    methods = (
        Method("nearest", _nearest, ("top_left", "centers")),
        Method("linear", place),
        Method("linear_exact", partial(_in_fixed_point, place), kernel=KERNELS["linear"]),
        Method("cubic", place, kernel=Kernel.cubic(a=-0.75)),
        Method("lanczos", _in_float32, kernel=Kernel.lanczos(4)),
        Method("area", _area),
    )
    return Convention("opencv", methods, lambda span, scale: round(span * scale), _factor)


#: The x86-64 wheels give images of 1, 3 or 4 channels to Intel's IPP.
OPENCV = _opencv(_with_ipp)
OPENCV_WITHOUT_IPP = _opencv(_in_float32)
