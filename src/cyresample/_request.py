"""The options of `resample` and `Plan`, and how they become a recipe."""

import cmath
import math
import numbers
import sys
from typing import Any, NamedTuple

import numpy as np

from ._arguments import as_dtype, axis_index, entries, finite, is_number, one_of, whole
from ._geometry import GRIDS, Line, lay_grid
from ._kernel import KERNELS, Kernel
from ._program import native
from ._recipe import BORDERS, Recipe, Sampling, Stage


class Request(NamedTuple):
    """A caller's arguments, unchecked."""

    shape: tuple[int, ...]
    source: np.dtype[Any]
    size: Any
    scale: Any
    axes: Any
    kernel: Any
    antialias: Any
    grid: Any
    border: Any
    cval: Any
    box: Any
    dtype: Any
    backend: Any


def interpret(request: Request) -> tuple[Recipe, dict[int, Line]]:
    """The recipe, and where the outputs lie along each resized axis."""
    shape = request.shape
    if not shape:
        raise ValueError("array has no axes to resize")
    if 0 in shape:
        raise ValueError(f"array is empty: its shape is {shape}")
    kernel = request.kernel
    if not isinstance(kernel, Kernel):
        kernel = KERNELS[one_of("kernel", kernel, KERNELS)]
    if request.antialias not in (None, True, False):
        raise TypeError(f"antialias must be True, False or None, not {request.antialias!r}")
    antialias = request.antialias is None or bool(request.antialias)
    grid = "centers" if request.grid is None else one_of("grid", request.grid, GRIDS)
    border = "renormalize" if request.border is None else one_of("border", request.border, BORDERS)
    source, target = _types(request, kernel)

    name, axes, targets = _resized_axes(request)
    stages: list[tuple[Stage, ...]] = [()] * len(shape)
    lines = {}
    out_shape = list(shape)
    for axis, wanted, (start, stop) in zip(axes, targets, _boxes(request, axes), strict=True):
        length = out_shape[axis] = _length(name, wanted, stop - start)
        origin, step, unit = lines[axis] = lay_grid(grid, start, stop, length)
        if grid == "top_left" and kernel.function == "nearest":
            origin -= unit / 2  # The cell that a corner lies in, not the nearest corner.
        width = step if antialias and step > unit else unit
        # Cells of no width have no overlap to measure; its limit between samples is linear.
        used = KERNELS["linear"] if step == 0 and kernel.function == "area" else kernel
        stages[axis] = (Sampling(shape[axis], length, used, border, origin, step, unit, width),)
    if math.prod(out_shape) * max(target.itemsize, 1) > sys.maxsize:
        raise ValueError(f"{name} asks for a result that is too large: {tuple(out_shape)}")
    cval = _cval(request.cval, target) if border == "constant" else 0.0
    return Recipe(shape, source, target, tuple(stages), cval), lines


def _types(request: Request, kernel: Kernel) -> tuple[np.dtype[Any], np.dtype[Any]]:
    source = native(request.source)
    target = source if request.dtype is None else as_dtype("dtype", request.dtype)
    if target == source and (kernel.function == "nearest" or is_number(source)):
        return source, target
    if request.dtype is None or not (is_number(source) or source.kind == "b"):
        advice = ", or a numeric dtype=" if source.kind == "b" else " and no other dtype="
        raise TypeError(f"array has dtype {source}, which needs kernel='nearest'{advice}")
    if not is_number(target):
        raise TypeError(f"dtype must be an integer, float or complex type, not {target}")
    if source.kind == "c" and target.kind != "c":
        raise TypeError(f"dtype {target} would drop the array's imaginary part")
    return source, target


def _resized_axes(request: Request) -> tuple[str, list[int], tuple[Any, ...]]:
    """Which of size and scale is given, the axes that it is for, and its entry for each."""
    if (request.size is None) == (request.scale is None):
        raise TypeError("give either size or scale")
    name, value = ("size", request.size) if request.scale is None else ("scale", request.scale)
    targets, rank = entries(value), len(request.shape)
    if request.axes is None:
        if targets is not None and len(targets) > rank:
            raise ValueError(f"{name} has {len(targets)} entries, but the array has {rank} axes")
        axes = list(range(min(rank, 2) if targets is None else len(targets)))
    else:
        listed = entries(request.axes)
        axes = [
            axis_index("axes", a, rank) for a in ((request.axes,) if listed is None else listed)
        ]
        if len(set(axes)) < len(axes):
            raise ValueError(f"axes names an axis twice: {request.axes!r}")
    if targets is None:
        targets = (np.asarray(value)[()] if isinstance(value, np.ndarray) else value,) * len(axes)
    if len(targets) != len(axes):
        raise ValueError(f"{name} has {len(targets)} entries, but axes has {len(axes)}")
    if not axes:
        raise ValueError(f"{name} and axes name no axis to resize")
    return name, axes, targets


def _length(name: str, wanted: Any, span: float) -> int:
    value = whole(name, wanted) if name == "size" else finite(name, wanted)
    if value <= 0:
        raise ValueError(f"{name} must be positive, not {wanted!r}")
    length = value if name == "size" else value * span
    if length > sys.maxsize:
        raise ValueError(f"{name} is too large: {wanted!r}")
    return max(round(length), 1)


def _boxes(request: Request, axes: list[int]) -> list[tuple[float, float]]:
    if request.box is None:
        return [(0, request.shape[axis]) for axis in axes]
    pairs = [entries(pair) for pair in entries(request.box) or ()]
    if len(axes) == 1 and pairs == [None, None]:
        pairs = [entries(request.box)]
    if len(pairs) != len(axes) or any(pair is None or len(pair) != 2 for pair in pairs):
        raise ValueError(f"box must hold one (start, stop) per resized axis, not {request.box!r}")
    boxes = [(finite("box", pair[0]), finite("box", pair[1])) for pair in pairs if pair]
    for axis, (start, stop) in zip(axes, boxes, strict=True):
        if not 0 <= start < stop <= request.shape[axis]:
            raise ValueError(
                f"box must have 0 <= start < stop <= {request.shape[axis]} on axis {axis}, "
                f"not {(start, stop)}"
            )
    return boxes


def _cval(cval: Any, target: np.dtype[Any]) -> complex:
    if not isinstance(cval, numbers.Complex if target.kind == "c" else numbers.Real):
        raise TypeError(f"cval must be a number that dtype {target} can hold, not {cval!r}")
    value = complex(cval)
    if target.kind in "iu" and not cmath.isfinite(value):
        raise ValueError(f"cval must be finite for dtype {target}, not {cval!r}")
    return value
