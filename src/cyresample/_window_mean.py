"""`window_mean`: average pooling, as one more table for the same engine."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._arguments import _axes, _values
from ._arguments._scalars import entries, one_of, refuse_empty, whole
from ._arrays._admission import view_on_host
from ._arrays._tensors import is_host_tensor, run_for_tensor
from ._model._limits import check_result, check_table
from ._model._recipe import BORDERS, Recipe, Stage, Taps
from ._running._memo import prepared
from ._running._program import Program


def window_mean(
    array: ArrayLike,
    window: int | Sequence[int],
    *,
    stride: int | Sequence[int] = 1,
    dilation: int | Sequence[int] = 1,
    padding: int | Sequence[int | Sequence[int]] = 0,
    axes: int | Sequence[int] | None = None,
    border: str = "renormalize",
    cval: complex = 0,
    dtype: DTypeLike | None = None,
    clamp: Sequence[float | None] | None = None,
    out: Any = None,
    threads: int | None = None,
    backend: str | None = None,
) -> Any:
    """Average a window that slides along some axes of an array, keeping its dtype.

    An axis of length ``n`` gives ``(n + padding - (window - 1) * dilation - 1) // stride + 1``
    outputs.

    Parameters
    ----------
    array : array_like
        Numbers, of any rank and layout. A CPU tensor comes back as a tensor.
    window : int or sequence of int
        The samples in the window along each of `axes`. Here and below, a single number is for
        every axis.
    stride : int or sequence of int
        The distance from one window to the next.
    dilation : int or sequence of int
        The distance between the samples of a window.
    padding : int or sequence of int or (int, int)
        The samples added to each axis, as ``(before, after)``. A number is the sum of the two,
        which are as equal as they can be, with the larger after.
    axes : int or sequence of int, optional
        The default is the first ``len(window)``, or the first two for a single number.
    border : {"renormalize", "edge", "constant", "reflect", "symmetric", "wrap"}
        What the padding holds. By default it does not count in the mean; "constant" is ONNX's
        ``count_include_pad``.
    cval, dtype, clamp, out, threads, backend
        As in `resample`.

    Returns
    -------
    numpy.ndarray
        `out`, or a new C-ordered array in native byte order.

    Examples
    --------
    >>> window_mean([0.0, 2.0, 4.0, 6.0], 2, stride=2)
    array([1., 5.])
    >>> window_mean([0.0, 2.0, 4.0, 6.0], 3, padding=[(1, 1)])
    array([1., 2., 4., 5.])
    """
    values = view_on_host("array", array)
    program = prepared(
        _prepare, values.shape, values.dtype, window, stride, dilation, padding, axes, border, cval,
        dtype, clamp, backend, out is None,
    )  # fmt: skip
    if values is not array and is_host_tensor(array):
        return run_for_tensor(program.run, values, out, threads)
    return program.run(values, out, threads)


def _prepare(
    shape: tuple[int, ...],
    source: np.dtype[Any],
    window: Any,
    stride: Any,
    dilation: Any,
    padding: Any,
    axes: Any,
    border: Any,
    cval: Any,
    dtype: Any,
    clamp: Any,
    backend: str | None,
    allocates: bool,
) -> Program:
    indices = _axes.resized_axes("window", window, axes, len(shape))
    if 0 in shape:
        refuse_empty("array", shape)
    source, target = _values.types(source, dtype, only_picks=False)
    border = one_of("border", border, BORDERS)
    count = len(indices)
    if count == 1 and len(entries(padding) or ()) == 2:
        padding = (padding,)

    stages: list[tuple[Stage, ...]] = [()] * len(shape)
    for axis, taps, step, spacing, pads in zip(
        indices,
        _axes.positive_lengths("window", window, count),
        _axes.positive_lengths("stride", stride, count),
        _axes.positive_lengths("dilation", dilation, count),
        map(_before_and_after, _axes.per_axis("padding", padding, count)),
        strict=True,
    ):
        stages[axis] = (_slide(shape[axis], taps, step, spacing, *pads, border),)
    value = _values.border_value(border, cval, target)
    bounds = _values.store_bounds(clamp, 0, target)
    recipe = Recipe(shape, source, target, tuple(stages), value, clamp=bounds)
    if allocates:
        check_result("padding", recipe.out_shape, target)
    return Program(recipe, backend)


def _before_and_after(padding: Any) -> tuple[int, int]:
    pair = entries(padding)
    if pair is None:
        total = whole("padding", padding)
        pair = total // 2, total - total // 2
    pads = [whole("padding", pad) for pad in pair]
    if len(pads) != 2 or min(pads) < 0 or max(pads) > sys.maxsize // 4:
        raise ValueError(
            f"padding takes lengths, or (before, after) pairs of them, not {padding!r}"
        )
    return pads[0], pads[1]


def _slide(
    source: int, taps: int, stride: int, dilation: int, before: int, after: int, border: str
) -> Stage:
    span, padded = (taps - 1) * dilation + 1, before + source + after
    if span > padded:
        raise ValueError(f"window spans {span} samples, but its axis has {padded} with the padding")
    starts = range(-before, source + after - span + 1, stride)
    if border == "renormalize" and (before or after):
        # Only the outermost windows, or those that can step over the array, may miss it.
        suspects = starts if dilation > source else (starts[0], starts[-1])
        if any(start + span <= 0 or max(start, start % dilation) >= source for start in suspects):
            raise ValueError(
                f"padding {(before, after)} leaves a window with no sample of the array; "
                "give less of it, or another border"
            )
    check_table(len(starts), span)
    weights = np.zeros(span)
    weights[::dilation] = 1 / taps
    return Taps(source, len(starts), starts, weights, border)
