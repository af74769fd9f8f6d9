"""Pieces from which the systems' stages are made.

A system's ties follow from the order and precision of its floating-point operations, so the
modules that use these keep both.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._model._geometry import Axis
from .._model._kernel import KERNELS
from .._model._recipe import Sampling, Stage
from ._record import Style

Positions = NDArray[np.floating[Any]]


def single(value: float) -> float:
    """The nearest float32."""
    return float(np.float32(value))


def singles(values: Positions) -> Positions:
    return values.astype(np.float32)


def counted(axis: Axis, first: float = 0.0) -> Positions:
    """Each output's index plus `first`; its centre for 0.5."""
    return np.arange(first, axis.length)


def ratio(axis: Axis) -> float:
    """Outputs per input."""
    return axis.factor or axis.length / axis.source


def step_of(axis: Axis, grid: str) -> float:
    """Inputs per output."""
    if grid == "corners":
        return (axis.source - 1) / (axis.length - 1) if axis.length > 1 else 0.0
    return 1 / axis.factor if axis.factor else axis.source / axis.length


def stepped(axis: Axis, grid: str, step: float) -> Positions:
    """The outputs' positions. A float32 step gives them exactly, ready to be rounded once."""
    return counted(axis, 0.5) * step - 0.5 if grid == "centers" else counted(axis) * step


def running_sum(axis: Axis, start: float, step: float) -> Positions:
    """The outputs' centres, found by adding one step at a time."""
    terms = np.full(axis.length, step)
    terms[0] = start + step / 2
    return terms.cumsum()


def weigh_at(axis: Axis, style: Style, positions: Positions, step: float = 1.0) -> Stage:
    """The style's kernel at each position, stretched by `step` if it antialiases."""
    width = max(step, 1.0) if style.antialias else 1.0
    exact = positions.astype(np.float64, copy=False)
    return Sampling(axis.source, axis.length, style.kernel, style.border, 0, 1, 1, width, exact)


def pick_below(axis: Axis, positions: Positions) -> Stage:
    """The input at or below each position."""
    indices = np.floor(positions, dtype=np.float64)
    return Sampling(axis.source, axis.length, KERNELS["nearest"], "edge", 0, 1, 1, 1, indices)


# Rules for a scale.


def floored_length(span: float, scale: float) -> int:
    return math.floor(span * scale)


def rounded_length(span: float, scale: float) -> int:
    return max(round(span * scale), 1)


def unless_same_shape(scale: float, axis: Axis, axes: Sequence[Axis], style: Style) -> float | None:
    """The scale sets the step, but a resize that changes no length is a copy."""
    return scale if any(other.length != other.source for other in axes) else None
