"""Pillow's ``Image.resize``."""

import dataclasses
import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from .._geometry import Axis
from .._kernel import Kernel
from .._recipe import Stage
from ._own import rounded_length
from ._record import Convention, Method, Style, last_axis_first
from ._stages import Reals, counted, mean_of_runs, pick_below, running_sum, single, weigh_at


def _magic_kernel(sharpening: Sequence[float]) -> Kernel:
    """Costella's Magic Kernel Sharp: a quadratic B-spline, convolved with a few taps."""
    reach = len(sharpening) // 2

    def weigh(distances: NDArray[np.float64]) -> NDArray[np.float64]:
        x = np.abs(distances[:, np.newaxis] - np.arange(-reach, reach + 1))
        spline = np.where(x < 0.5, 0.75 - x * x, np.minimum(x - 1.5, 0) ** 2 / 2)
        return np.asarray((spline * sharpening).sum(axis=1))

    return Kernel(weigh, reach + 1.5)


def _start_and_step(axis: Axis) -> tuple[float, float]:
    """The box is held in float32."""
    if axis.start == 0 and axis.stop == axis.source:
        return 0.0, single(axis.source) / axis.length
    start = single(axis.start)
    return start, single(single(axis.stop) - start) / axis.length


def _only_crops(axis: Axis) -> bool:
    start, step = _start_and_step(axis)
    return step == 1 and start.is_integer()


def _nearest(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    start, step = _start_and_step(axis)
    if style.dtype == np.uint16:
        return pick_below(axis, counted(axis, 0.5) * step + start)
    return pick_below(axis, running_sum(axis, start, step))


def _filter(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    start, step = _start_and_step(axis)
    centres = start + counted(axis, 0.5) * step
    # The Magic Kernels would blur an axis that Pillow leaves alone.
    if step == 1 and (axis.length == axis.source or all(map(_only_crops, axes))):
        return pick_below(axis, centres)
    if style.kernel.function == "box":
        return _box(axis, centres, max(step, 1.0))
    return weigh_at(axis, style, centres - 0.5, step)


def _box(axis: Axis, centres: Reals, width: float) -> Stage:
    """Rounding decides about a sample on the filter's edge, once in the bounds and once within."""
    centres = centres[:, np.newaxis]
    starts = np.maximum(centres - width / 2 + 0.5, 0).astype(np.int64)
    stops = np.minimum(centres + width / 2 + 0.5, axis.source).astype(np.int64)
    inputs = starts + np.arange(math.ceil(width) + 1)
    distances = (inputs - centres + 0.5) * (1 / width)
    inside = (inputs < stops) & (distances > -0.5) & (distances <= 0.5)
    return mean_of_runs(axis, starts[:, 0], inside)


def _order_of_13(axes: Sequence[Axis]) -> Iterable[int]:
    lost = [axis.source - axis.length for axis in axes]
    return range(len(axes)) if lost[0] > max(0, 2 * lost[-1]) else last_axis_first(axes)


def _order_of_12(axes: Sequence[Axis]) -> Iterable[int]:
    tall = axes[0].source > max(100 * axes[-1].source, axes[0].length)
    return range(len(axes)) if tall else last_axis_first(axes)


def _filters(**kernels: Kernel | None) -> list[Method]:
    return [
        Method(name, _filter, ("centers",), ("renormalize",), True, kernel, stepwise="22-bit")
        for name, kernel in kernels.items()
    ]


_HAMMING = Kernel.hamming(single(0.54), single(0.46))
_MKS2013 = _magic_kernel([-1 / 4, 3 / 2, -1 / 4])
_MKS2021 = _magic_kernel([tap / 144 for tap in (-1, 6, -35, 204, -35, 6, -1)])

PILLOW12 = Convention(
    "pillow12",
    (
        Method("nearest", _nearest, borders=("renormalize",)),
        *_filters(box=None, linear=None, hamming=_HAMMING, cubic=None, lanczos=None),
    ),
    length=rounded_length,
    has_box=True,
    stepwise_types="BHi",
    order=_order_of_12,
)

PILLOW = dataclasses.replace(
    PILLOW12,
    name="pillow",
    methods=(*PILLOW12.methods, *_filters(mks2013=_MKS2013, mks2021=_MKS2021)),
    order=_order_of_13,
)

#: Before 12.2, a very tall image had no order of its own.
EARLY_PILLOW = dataclasses.replace(PILLOW12, order=last_axis_first)
