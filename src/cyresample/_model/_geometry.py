"""Where each output sample lies in the input."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._dtypes import Reals

GRIDS = ("centers", "corners", "top_left")


class Axis(NamedTuple):
    """One resized axis: `length` outputs for the input cells from `start` to `stop`."""

    source: int
    length: int
    start: float
    stop: float
    #: Outputs per input, where the caller's scale sets the step in place of the two lengths.
    factor: float | None = None


class Line(NamedTuple):
    """Output ``o`` lies at input ``(origin + step * o) / unit``."""

    origin: float
    step: float
    unit: float

    def to_input(self, outputs: Reals) -> Reals:
        return (self.origin + self.step * outputs) / self.unit

    def to_output(self, inputs: Reals) -> Reals:
        if self.step == 0:
            return np.zeros_like(inputs)
        return (inputs * self.unit - self.origin) / self.step


def lay_lines(grid: str, shape: tuple[int, ...], out_shape: tuple[int, ...]) -> dict[int, Line]:
    """The line of each axis, when the whole of it is resized."""
    lengths = enumerate(zip(shape, out_shape, strict=True))
    return {a: Line(*lay_grid(grid, Axis(n, m, 0, n))) for a, (n, m) in lengths}


def lay_grid(grid: str, axis: Axis) -> tuple[float, float, float]:
    """The fields of a `Line`. Without a box or factor they are whole numbers, so ties are exact."""
    _, length, start, stop, factor = axis
    if grid == "corners":
        if length == 1:
            return start, 0, 1
        return start * (length - 1), max(stop - start - 1, 0), length - 1
    inputs, outputs = (1, factor) if factor else (stop - start, length)
    if grid == "centers":
        return (2 * start - 1) * outputs + inputs, 2 * inputs, 2 * outputs
    return start * outputs, inputs, outputs


def coordinates(name: str, value: ArrayLike, count: int) -> Reals:
    """An argument with `count` coordinates along its last axis."""
    given = np.asarray(value, np.float64)
    if given.shape == (0,):  # An empty list does not show its last axis.
        return given.reshape(0, count)
    if given.shape[-1:] != (count,):
        raise ValueError(f"{name} must have shape (..., {count}), not {given.shape}")
    return given


def map_points(
    lines: Collection[Line], points: ArrayLike, move: Callable[[Line, Reals], Reals]
) -> Reals:
    """Move each coordinate along its line. For a single line, their axis may be left out."""
    if len(lines) == 1:
        return move(next(iter(lines)), np.asarray(points, np.float64))
    given = coordinates("points", points, len(lines))
    return np.stack([move(line, given[..., i]) for i, line in enumerate(lines)], axis=-1)
