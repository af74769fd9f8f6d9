"""`resample`, the general call."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._arguments import as_array
from ._kernel import Kernel
from ._program import Program, cache
from ._request import Request, interpret


def resample(
    array: ArrayLike,
    size: int | Sequence[int] | None = None,
    *,
    scale: float | Sequence[float] | None = None,
    axes: int | Sequence[int] | None = None,
    kernel: str | Kernel = "linear",
    antialias: bool | None = None,
    grid: str | None = None,
    border: str | None = None,
    cval: complex = 0,
    box: Sequence[Sequence[float]] | None = None,
    dtype: DTypeLike | None = None,
    out: NDArray[Any] | None = None,
    threads: int | None = None,
    backend: str | None = None,
) -> NDArray[Any]:
    """Resize some axes of an array, keeping its dtype and range.

    Parameters
    ----------
    array : array_like
        Integers, floats or complex numbers, of any rank and layout. With ``kernel="nearest"``,
        items of any type.
    size : int or sequence of int, optional
        The new length of each resized axis, in the array's own order (rows, columns). A single
        number is for every axis in `axes`.
    scale : float or sequence of float, optional
        Factors in place of `size`. Lengths are rounded to nearest, ties to even, and are at
        least 1. The rounded lengths set the grid.
    axes : int or sequence of int, optional
        The axes to resize. The default is the first ``len(size)``, or the first two for a single
        number. The others, channels and batch alike, pass through.
    kernel : str or Kernel
        "nearest", "linear", "cubic" (Keys, a = -0.5), "lanczos" (radius 3), "area" (the overlap
        of cells), "box", "hamming", "mitchell", or a `Kernel`.
    antialias : bool, optional
        Stretch the kernel by the step when shrinking. On by default; "nearest" and "area" ignore
        it.
    grid : {"centers", "corners", "top_left"}, optional
        What lines up: the outer edges of the first and last cells (the default), the first and
        last samples, or the first samples with a step of input over output length.
    border : {"renormalize", "edge", "constant", "reflect", "symmetric", "wrap"}, optional
        What lies outside the array. The default drops those samples and rescales the other
        weights. The rest are the modes of `numpy.pad`.
    cval : float
        The value of the "constant" border.
    box : sequence of (float, float), optional
        The ``(start, stop)`` of the input to use on each resized axis, in cells: ``(0, n)`` is
        the whole axis. The kernel still reads the samples just outside the box.
    dtype : data-type, optional
        The type of the result. Values are not rescaled; integers are rounded and saturated.
    out : numpy.ndarray, optional
        Takes the result. It must have the result's shape and type, and not overlap `array`.
    threads : int, optional
        The most threads to use. The default depends on the machine and on the size of the job.
    backend : str, optional
        One of `backends()`. The default is the fastest.

    Returns
    -------
    numpy.ndarray
        `out`, or a new C-ordered array in native byte order.

    See Also
    --------
    Plan : The same, prepared once, with its weights and gradient.

    Examples
    --------
    >>> resample(np.array([0, 80, 160, 240], np.uint8), 8)
    array([  0,  20,  60, 100, 140, 180, 220, 240], dtype=uint8)
    >>> resample(np.zeros((8, 3, 64, 48)), scale=0.5, axes=(-2, -1), kernel="cubic").shape
    (8, 3, 32, 24)
    """
    if type(array) is not np.ndarray:
        array = as_array("array", array)
    # The fields of a Request. This plain tuple is several times quicker to make.
    key = (
        array.shape, array.dtype, size, scale, axes, kernel, antialias, grid, border, cval, box,
        dtype, backend,
    )  # fmt: skip
    try:
        program: Program | None = cache.get(key)
    except TypeError:
        key = _frozen(key)
        program = cache.get(key) if _can_keep(key) else None
    return (program or _compile(key))(array, out, threads)


def _compile(key: tuple[Any, ...]) -> Program:
    request = Request._make(key)
    program = Program(interpret(request)[0], request.backend)
    # The caller's own function may give other weights next time.
    if not callable(getattr(request.kernel, "function", None)) and _can_keep(key):
        cache.put(key, program, program.nbytes)
    return program


def _frozen(value: Any) -> Any:
    """The same with tuples for lists and arrays, so that it can be a key."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


def _can_keep(key: tuple[Any, ...]) -> bool:
    try:
        hash(key)
    except TypeError:
        return False
    return True
