"""Pillow's ``Image.resize``."""

import dataclasses
from collections.abc import Iterable, Sequence

import numpy as np

from .._model._dtypes import Reals
from .._model._geometry import Axis
from .._model._kernel import Kernel
from .._model._recipe import Stage, Taps
from ._record import Convention, Method, Style, last_axis_first
from ._stages import Positions, counted, pick_below, rounded_length, running_sum, single, weigh_at

# Filters whose values must be Pillow's to the last bit, or whose edge or centre is not ours.


def _box(x: Reals) -> Reals:
    return np.where((x > -0.5) & (x <= 0.5), 1.0, 0.0)


def _hamming(x: Reals) -> Reals:
    windowed = np.sinc(x) * (single(0.54) + single(0.46) * np.cos(np.pi * x))
    return np.where(x == 0, 1.0, np.where(np.abs(x) < 1, windowed, 0.0))


def _in_pieces(x: Reals, *pieces: Reals) -> Reals:
    """Each piece serves the distances nearest to its index."""
    return np.select([x < index + 0.5 for index in range(len(pieces))], pieces)


def _mks2013(distances: Reals) -> Reals:
    """John Costella's Magic Kernel Sharp, of that year."""
    x = np.abs(distances)
    return _in_pieces(x, 17 / 16 - 7 / 4 * x**2, (1 - x) * (7 / 4 - x), -((x - 2.5) ** 2) / 8)


def _mks2021(distances: Reals) -> Reals:
    x = np.abs(distances)
    return _in_pieces(
        x,
        577 / 576 - 239 / 144 * x**2,
        35 / 36 * (x - 1) * (x - 239 / 140),
        1 / 6 * (x - 2) * (65 / 24 - x),
        1 / 36 * (x - 3) * (x - 15 / 4),
        -1 / 288 * (x - 4.5) ** 2,
    )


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
    if callable(style.kernel.function):
        return _tabulated(axis, style.kernel, centres[:, np.newaxis], max(step, 1.0))
    return weigh_at(axis, style, centres - 0.5, step)


def _tabulated(axis: Axis, kernel: Kernel, centres: Positions, width: float) -> Stage:
    """Rounding decides about a sample on a filter's edge, in the bounds and again in the filter."""
    assert callable(kernel.function)
    reach = kernel.radius * width
    starts = np.maximum(centres - reach + 0.5, 0).astype(np.int64)
    stops = np.minimum(centres + reach + 0.5, axis.source).astype(np.int64)
    inputs = starts + np.arange((stops - starts).max(initial=1))
    weights = np.where(inputs < stops, kernel.function((inputs - centres + 0.5) * (1 / width)), 0)
    totals = weights.cumsum(axis=1)[:, -1:]  # In order, unlike `sum`.
    weights = weights / np.where(totals, totals, 1)
    return Taps(axis.source, axis.length, starts[:, 0], weights, "edge")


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


PILLOW12 = Convention(
    "pillow12",
    (
        Method("nearest", _nearest, borders=("renormalize",)),
        *_filters(linear=None, cubic=None, lanczos=None),
        *_filters(box=Kernel(_box, 0.5), hamming=Kernel(_hamming, 1)),
    ),
    length=rounded_length,
    has_box=True,
    stepwise_types="BHi",
    order=_order_of_12,
)

PILLOW = dataclasses.replace(
    PILLOW12,
    name="pillow",
    methods=(
        *PILLOW12.methods,
        *_filters(mks2013=Kernel(_mks2013, 2.5), mks2021=Kernel(_mks2021, 4.5)),
    ),
    order=_order_of_13,
)

#: Before 12.2, a very tall image had no order of its own.
EARLY_PILLOW = dataclasses.replace(PILLOW12, order=last_axis_first)
