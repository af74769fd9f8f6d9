"""ONNX's Resize operator. ``like="onnx"`` has the options that `resample` can name."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from .._model._geometry import GRIDS, Axis
from .._model._kernel import Kernel
from .._model._recipe import Stage
from ._own import MAX_AXES
from ._record import Convention, Method, Style
from ._stages import Positions, counted, pick_below, ratio, single, weigh_at

#: For each ``nearest_mode``, a value whose floor is the input that a position picks.
NEAREST_MODES: dict[str, Callable[[Positions], Positions]] = {
    "round_prefer_floor": lambda x: np.ceil(x - 0.5),
    "round_prefer_ceil": lambda x: x + 0.5,
    "floor": lambda x: x,
    "ceil": np.ceil,
}


def positions_on(grid: str, axis: Axis) -> Positions:
    if grid == "corners":
        return counted(axis) * (axis.source - 1) / max(axis.length - 1, 1)
    if grid == "centers":
        return counted(axis, 0.5) / ratio(axis) - 0.5
    return counted(axis) / ratio(axis)


def stage_at(axis: Axis, style: Style, positions: Positions, nearest_mode: str) -> Stage:
    if style.kernel.function == "nearest":
        return pick_below(axis, NEAREST_MODES[nearest_mode](positions))
    return weigh_at(axis, style, positions, 1 / ratio(axis))  # Whatever the grid's own step is.


def _place(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    return stage_at(axis, style, positions_on(style.grid, axis), "round_prefer_floor")


_BORDERS = ("edge", "renormalize")  # The second is ``exclude_outside``.

ONNX = Convention(
    "onnx",
    tuple(
        Method(name, _place, GRIDS, _BORDERS, antialias, kernel, MAX_AXES)
        for name, kernel in (("nearest", None), ("linear", None), ("cubic", Kernel.cubic(a=-0.75)))
        for antialias in (False, True)
    ),
    length=lambda span, scale: math.floor(span * single(scale)),
    factor=lambda scale, axis, axes, style: single(scale),
)
