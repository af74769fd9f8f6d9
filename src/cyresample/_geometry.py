"""Where each output sample lies in the input."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

GRIDS = ("centers", "corners", "top_left")


class Line(NamedTuple):
    """Output ``o`` lies at input ``(origin + step * o) / unit``.

    Without a box all three are whole numbers, so ties are exact.
    """

    origin: float
    step: float
    unit: float

    def to_input(self, outputs: NDArray[np.float64]) -> NDArray[np.float64]:
        return (self.origin + self.step * outputs) / self.unit

    def to_output(self, inputs: NDArray[np.float64]) -> NDArray[np.float64]:
        if self.step == 0:
            return np.zeros_like(inputs)
        return (inputs * self.unit - self.origin) / self.step


def lay_grid(grid: str, start: float, stop: float, length: int) -> Line:
    """Spread `length` outputs over the input cells from `start` to `stop`."""
    span = stop - start
    if grid == "centers":
        return Line((2 * start - 1) * length + span, 2 * span, 2 * length)
    if grid == "top_left":
        return Line(start * length, span, length)
    if length == 1:
        return Line(start, 0, 1)
    return Line(start * (length - 1), max(span - 1, 0), length - 1)
