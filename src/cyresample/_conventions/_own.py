"""Our own convention, which serves when ``like=`` is not given: every option, on exact grids."""

from collections.abc import Sequence

from .._geometry import GRIDS, Axis, lay_grid
from .._kernel import KERNELS
from .._recipe import BORDERS, Sampling, Stage, quickly
from ._record import Convention, Method, Style

MAX_AXES = 64  # NumPy's own limit.


def on_exact_grid(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    kernel, antialias, grid, border, _ = style
    origin, step, unit = lay_grid(grid, axis)
    if grid == "top_left" and kernel.function == "nearest":
        origin -= unit / 2  # The cell that a corner lies in, not the nearest corner.
    if step == 0 and kernel.function == "area":
        kernel = KERNELS["linear"]  # Cells of no width have no overlap; this is its limit.
    width = step if antialias and step > unit else unit
    return quickly(Sampling, (axis[0], axis[1], kernel, border, origin, step, unit, width, None))


def rounded_length(span: float, scale: float) -> int:
    return max(round(span * scale), 1)


OWN = Convention(
    "cyresample",
    tuple(
        Method(name, on_exact_grid, GRIDS, BORDERS, antialias, max_axes=MAX_AXES)
        for name in KERNELS
        for antialias in (True, False)
    ),
    length=rounded_length,
    has_box=True,
    other_kernels="linear",
)
