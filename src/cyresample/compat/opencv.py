"""OpenCV's ``cv2.resize``. OpenCV need not be installed."""

import importlib
from collections.abc import Sequence
from operator import index
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arguments._request import Request, interpret
from .._arrays._admission import as_array
from .._conventions._opencv import OPENCV, OPENCV_WITHOUT_IPP
from .._model._dtypes import native
from .._running._memo import prepared
from .._running._program import Program

__all__ = [
    "INTER_AREA",
    "INTER_CUBIC",
    "INTER_LANCZOS4",
    "INTER_LINEAR",
    "INTER_LINEAR_EXACT",
    "INTER_NEAREST",
    "INTER_NEAREST_EXACT",
    "resize",
]

INTER_NEAREST = 0
INTER_LINEAR = 1
INTER_CUBIC = 2
INTER_AREA = 3
INTER_LANCZOS4 = 4
INTER_LINEAR_EXACT = 5
INTER_NEAREST_EXACT = 6

_FILTERED, _PICKED = "BHhfd", "?bBhHiIlLqQefd"
#: Each flag's kernel and grid, and the characters of the dtypes that it takes.
_METHODS = {
    INTER_NEAREST: ("nearest", "top_left", _PICKED),
    INTER_LINEAR: ("linear", None, _FILTERED),
    INTER_CUBIC: ("cubic", None, _FILTERED),
    INTER_AREA: ("area", None, _FILTERED),
    INTER_LANCZOS4: ("lanczos", None, _FILTERED),
    INTER_LINEAR_EXACT: ("linear_exact", None, _FILTERED + "bi"),
    INTER_NEAREST_EXACT: ("nearest", "centers", _PICKED),
}


def resize(
    src: ArrayLike,
    dsize: Sequence[int] | None,
    dst: NDArray[Any] | None = None,
    fx: float = 0,
    fy: float = 0,
    interpolation: int = INTER_LINEAR,
) -> NDArray[Any]:
    """Resize an image as ``cv2.resize`` does: nearest exactly, and other integers within 1.

    Parameters
    ----------
    src : array_like
        Of shape (rows, columns) or (rows, columns, channels).
    dsize : (width, height) or None
        With None or (0, 0), `fx` and `fy` set the size and the grid.
    dst : numpy.ndarray, optional
        Takes the result if it has its shape and dtype. If not, a new array does.
    fx, fy : float
        The scales along the width and the height.
    interpolation : int
        One of the ``INTER_`` flags, OpenCV's or this module's.

    Returns
    -------
    numpy.ndarray
        It has no channel axis if there is only one channel.

    Raises
    ------
    cv2.error
        For a bad argument. If OpenCV is not installed, `ValueError`.

    Examples
    --------
    >>> from cyresample.compat.opencv import resize
    >>> resize(np.array([[0, 80]], np.uint8), (4, 1))
    array([[ 0, 20, 60, 80]], dtype=uint8)
    """
    if type(src) is not np.ndarray:
        src = as_array("src", src)
    if src.ndim < 2:
        src = src.reshape(1, -1)
    elif src.ndim == 3 and src.shape[2] == 1:
        src = src[..., 0]
    try:
        width, height = (0, 0) if dsize is None else dsize
        size = index(height), index(width)
        flag = INTER_LINEAR if interpolation is None else index(interpolation)
    except (TypeError, ValueError):
        raise _error(
            f"dsize must be two integers and interpolation one, not {dsize!r} and {interpolation!r}"
        ) from None
    program = prepared(_compile, src.shape, src.dtype, size, fy, fx, flag)
    return program.run(src) if dst is None else _into(dst, program, src)


def _compile(
    shape: tuple[int, ...], dtype: np.dtype[Any], size: tuple[int, int], fy: Any, fx: Any, flag: int
) -> Program:
    if flag not in _METHODS:
        raise _error(f"interpolation must be one of the INTER_ flags, 0 to 6, not {flag}")
    kernel, grid, types = _METHODS[flag]
    if dtype.char not in types:
        raise _error(f"src has dtype {dtype}, which interpolation {flag} does not take")
    if len(shape) > 3 or 0 in shape:
        raise _error(f"src must be an image that is not empty, but its shape is {shape}")
    like = OPENCV if shape[2:] in ((), (3,), (4,)) else OPENCV_WITHOUT_IPP
    lengths, scale = (size, None) if min(size) > 0 else (None, (fy, fx))
    try:
        request = Request(len(shape), dtype, lengths, scale, kernel=kernel, like=like, grid=grid)
        recipe = interpret(request).recipe(shape, allocates=True)
    except (TypeError, ValueError) as error:
        raise _error(f"dsize, or else fx and fy, must give a size: {error}") from None
    return Program(recipe, None)


def _into(dst: object, program: Program, src: NDArray[Any]) -> NDArray[Any]:
    if not isinstance(dst, np.ndarray):
        return program.run(src)
    if not dst.flags.writeable:
        raise _error("dst is read-only")
    out = dst[..., 0] if dst.shape[2:] == (1,) else dst
    if out.shape != program.recipe.out_shape or native(out.dtype) != program.recipe.out_dtype:
        return program.run(src)
    program.run(src.copy() if np.may_share_memory(src, out) else src, out)
    return dst


def _error(message: str) -> Exception:
    try:
        kind: type[Exception] = importlib.import_module("cv2").error
    except ImportError:
        kind = ValueError
    return kind(message)
