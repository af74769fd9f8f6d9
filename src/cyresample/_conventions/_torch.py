"""PyTorch's ``torch.nn.functional.interpolate``, and PaddlePaddle's, which follows it."""

from collections.abc import Sequence

import numpy as np

from .._model._geometry import GRIDS, Axis
from .._model._kernel import Kernel
from .._model._recipe import Stage, Taps
from ._record import Convention, Method, Style
from ._stages import (
    counted,
    floored_length,
    pick_below,
    single,
    singles,
    step_of,
    stepped,
    unless_same_shape,
    weigh_at,
)

_CUBIC = Kernel.cubic(a=-0.75)  # With antialiasing, both take a = -0.5 as we do.
_ALIGNED = ("centers", "corners")
_CUT = ("renormalize",)


def _whole_cells(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    """Adaptive average pooling: every input that an output touches has the same weight."""
    edges = np.arange(axis.length + 1) * axis.source
    starts = edges[:-1] // axis.length
    counts = (-(-edges[1:] // axis.length) - starts)[:, np.newaxis]
    weights = (np.arange(counts.max()) < counts) / counts
    return Taps(axis.source, axis.length, starts, weights, "edge")


def _torch_nearest(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    # Small images have a kernel of their own, with a float32 step and a short cut for doubling.
    small = len(axes) == 2 and axes[0].length + axes[1].length <= 128
    step = step_of(axis, style.grid)
    if small and style.grid == "top_left" and axis.length == 2 * axis.source:
        step = 0.5
    elif small or style.dtype != np.float64:
        step = single(step)
        if style.grid == "centers" and not small:  # The position is rounded before it is shifted.
            positions = singles(stepped(axis, "centers", step))
            return pick_below(axis, positions + np.float32(0.5))
    return pick_below(axis, singles(counted(axis, 0.5 if style.grid == "centers" else 0.0) * step))


def _torch_filter(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    step = step_of(axis, style.grid)
    if style.dtype.kind in "iu" or style.dtype.char in "dD":
        positions = stepped(axis, style.grid, step)
    elif style.antialias and style.grid == "centers":
        positions = singles(counted(axis, 0.5) * single(step)).astype(np.float64) - 0.5
    else:
        positions = singles(stepped(axis, style.grid, single(step)))
    return weigh_at(axis, style, positions, step)


def _torch_factor(scale: float, axis: Axis, axes: Sequence[Axis], style: Style) -> float | None:
    return scale if axis.length != axis.source and style.kernel.function != "area" else None


TORCH = Convention(
    "torch",
    (
        Method("nearest", _torch_nearest, ("top_left", "centers"), max_axes=3),
        Method("linear", _torch_filter, _ALIGNED, max_axes=3, stepwise="axis"),
        Method("cubic", _torch_filter, _ALIGNED, kernel=_CUBIC, stepwise="axis"),
        Method("linear", _torch_filter, _ALIGNED, _CUT, antialias=True, stepwise="axis"),
        Method("cubic", _torch_filter, _ALIGNED, _CUT, antialias=True, stepwise="axis"),
        Method("lanczos", _torch_filter, borders=_CUT, antialias=True, stepwise="axis"),
        Method("area", _whole_cells, max_axes=3),
    ),
    length=floored_length,
    factor=_torch_factor,
)


def _paddle_nearest(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    return pick_below(axis, singles(counted(axis) * single(step_of(axis, style.grid))))


def _paddle_filter(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    step = single(step_of(axis, style.grid))
    positions = stepped(axis, style.grid, step)
    return weigh_at(axis, style, positions if style.grid == "centers" else singles(positions), step)


def _paddle_factor(scale: float, axis: Axis, axes: Sequence[Axis], style: Style) -> float | None:
    return None if style.kernel.function == "area" else unless_same_shape(scale, axis, axes, style)


PADDLE = Convention(
    "paddle",
    (
        Method("nearest", _paddle_nearest, ("top_left",), max_axes=3),
        Method("linear", _paddle_filter, GRIDS, max_axes=3),
        Method("cubic", _paddle_filter, _ALIGNED, kernel=_CUBIC),
        Method("linear", _paddle_filter, _ALIGNED, _CUT, antialias=True, stepwise="output"),
        Method("cubic", _paddle_filter, _ALIGNED, _CUT, antialias=True, stepwise="output"),
        Method("area", _whole_cells, max_axes=3),
    ),
    length=floored_length,
    factor=_paddle_factor,
)
