"""What a convention is: the methods that a system offers, and its rules for sizes and passes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._model._geometry import Axis, lay_grid
from .._model._kernel import KERNELS, Kernel
from .._model._recipe import Sampling, Stage, Stepwise, quickly


class Style(NamedTuple):
    """The options that shape weights, with a convention's defaults filled in."""

    kernel: Kernel
    antialias: bool
    grid: str
    border: str
    dtype: np.dtype[Any]  #: Of the input. It decides the precision of some systems' coordinates.

    def taps(self, axis: Axis) -> float:
        """How many inputs an output weighs, or a few less."""
        name, step = self.kernel.function, max((axis.stop - axis.start) / axis.length, 1)
        if name in ("nearest", "area"):
            return step if name == "area" else 1
        return 2 * self.kernel.radius * (step if self.antialias else 1)


#: Gives the stage of one axis. It also sees all the resized axes, in the array's order.
Place = Callable[[Axis, Sequence[Axis], Style], Stage]


def on_exact_grid(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    kernel, antialias, grid, border, _ = style
    origin, step, unit = lay_grid(grid, axis)
    if grid == "top_left" and kernel.function == "nearest":
        origin -= unit / 2  # The cell that a corner lies in, not the nearest corner.
    if step == 0 and kernel.function == "area":
        kernel = KERNELS["linear"]  # Cells of no width have no overlap; this is its limit.
    width = step if antialias and step > unit else unit
    return quickly(Sampling, (axis[0], axis[1], kernel, border, origin, step, unit, width, None))


class Method(NamedTuple):
    """One way in which a system resizes. The first of its grids and borders is the default."""

    name: str  #: What ``kernel=`` calls it.
    place: Place = on_exact_grid
    grids: tuple[str, ...] = ("centers",)
    borders: tuple[str, ...] = ("edge",)
    antialias: bool = False
    kernel: Kernel | None = None  #: Where it is not our own kernel of that name.
    max_axes: int = 2
    stepwise: Stepwise | None = None  #: See `Recipe.stepwise`.


def last_axis_first(axes: Sequence[Axis]) -> Iterable[int]:
    return reversed(range(len(axes)))


@dataclass(frozen=True, eq=False)
class Convention:
    """One system's way of resizing. Where several methods fit a call, the first serves."""

    name: str
    methods: tuple[Method, ...]
    #: The output length for an input span and a scale. None if the system takes only sizes.
    length: Callable[[float, float], int] | None = None
    #: The `Axis.factor` for a scale. It sees the axes as a `Place` does.
    factor: Callable[[float, Axis, Sequence[Axis], Style], float | None] | None = None
    has_box: bool = False
    #: The integer types that a stepwise method rounds after every pass, and the passes' order.
    stepwise_types: str = "B"
    order: Callable[[Sequence[Axis]], Iterable[int]] = last_axis_first
    #: The method whose rules serve a `Kernel` of a family that the system does not name.
    other_kernels: str | None = None

    def choose(
        self,
        kernel: str | Kernel,
        antialias: bool | None,
        grid: str | None,
        border: str | None,
        axis_count: int,
        dtype: np.dtype[Any],
    ) -> tuple[Method, Style]:
        """The method for these options, of which None takes the default."""
        name = kernel if isinstance(kernel, str) else kernel.function
        methods = [m for m in self.methods if m.name == name]
        if not methods and isinstance(kernel, Kernel):
            methods = [m for m in self.methods if m.name == self.other_kernels]
        if not methods:
            raise self.lacks(f"kernel={kernel!r}", (m.name for m in self.methods))

        for option, value, offered in (
            ("antialias", None if name in ("nearest", "area") else antialias, _antialias),
            ("grid", grid, _grids),
            ("border", border, _borders),
        ):
            if value is not None:
                fitting = [m for m in methods if value in offered(m)]
                if not fitting:
                    choices = (choice for m in methods for choice in offered(m))
                    raise self.lacks(f"{option}={value!r} for {_called(methods[0])}", choices)
                methods = fitting

        method = methods[0]
        if axis_count > method.max_axes:
            raise ValueError(
                f"like={self.name!r} resizes at most {method.max_axes} axes "
                f"with {_called(method)}, not {axis_count}"
            )
        if isinstance(kernel, str):
            kernel = method.kernel or KERNELS[kernel]
        grid, border = grid or method.grids[0], border or method.borders[0]
        return method, Style(kernel, method.antialias, grid, border, dtype)

    def lacks(self, option: str, choices: Iterable[object] = ()) -> ValueError:
        listed = ", ".join(map(repr, dict.fromkeys(choices)))
        return ValueError(f"like={self.name!r} has no {option}" + (listed and f"; it has {listed}"))


def _called(method: Method) -> str:
    return f"{'antialiased ' if method.antialias else ''}kernel {method.name!r}"


def _antialias(method: Method) -> Sequence[object]:
    return (method.antialias,)


def _grids(method: Method) -> Sequence[object]:
    return method.grids


def _borders(method: Method) -> Sequence[object]:
    return method.borders
