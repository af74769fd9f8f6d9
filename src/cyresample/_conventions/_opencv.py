"""OpenCV's ``cv2.resize``."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from .._geometry import Axis
from .._kernel import KERNELS, Kernel
from .._recipe import Stage, Taps
from ._own import on_exact_grid
from ._record import Convention, Method, Style
from ._stages import (
    counted,
    pick_below,
    running_sum,
    singles,
    stepped,
    unless_same_shape,
    weigh_at,
)

_SLIVER = 1e-3  # "area" leaves out a smaller part of a cell.


def _step(axis: Axis) -> float:
    return 1 / (axis.factor or axis.length / axis.source)


def _nearest(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    if style.grid == "centers":
        return pick_below(axis, running_sum(axis, 0, axis.source / axis.length))
    return pick_below(axis, counted(axis) * _step(axis))


def _in_float32(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    return weigh_at(axis, style, singles(stepped(axis, "centers", _step(axis))))


def _cubic(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    return (_in_float32 if style.dtype == np.float64 else on_exact_grid)(axis, axes, style)


def _in_fixed_point(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    if style.dtype.kind not in "iu":
        return on_exact_grid(axis, axes, style)
    unit = {"B": 2.0**8, "b": 2.0**16, "H": 2.0**16, "h": 2.0**16}.get(style.dtype.char, 2.0**32)
    return weigh_at(axis, style, np.rint(stepped(axis, "centers", _step(axis)) * unit) / unit)


def _area(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    step = _step(axis)
    if min(map(_step, axes)) < 1:  # If any axis grows, every axis takes two taps.
        outputs = counted(axis)
        inputs = np.floor(outputs * step)
        beyond = singles(outputs + 1 - (inputs + 1) * (axis.factor or axis.length / axis.source))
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


#: As the x86-64 wheels compute it: Intel's IPP serves linear and cubic with exact coordinates.
OPENCV = Convention(
    "opencv",
    (
        Method("nearest", _nearest, ("top_left", "centers")),
        Method("linear", on_exact_grid),
        Method("linear_exact", _in_fixed_point, kernel=KERNELS["linear"]),
        Method("cubic", _cubic, kernel=Kernel.cubic(a=-0.75)),
        Method("lanczos", _in_float32, kernel=Kernel.lanczos(4)),
        Method("area", _area),
    ),
    length=lambda span, scale: round(span * scale),
    factor=_factor,
)

#: For the images that IPP does not take.
OPENCV_WITHOUT_IPP = dataclasses.replace(
    OPENCV,
    methods=tuple(
        method._replace(place=_in_float32) if method.name in ("linear", "cubic") else method
        for method in OPENCV.methods
    ),
)
