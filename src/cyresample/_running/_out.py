"""Checks on the array that is to take a result."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._model._dtypes import DType, native


def check_out(out: object, array: NDArray[Any], shape: tuple[int, ...], dtype: DType) -> None:
    """Refuse an `out` that cannot take the result, before anything is written."""
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
    if out.shape != shape or out.dtype != dtype:
        check_shape_and_type(out, shape, dtype)
    if not out.flags.writeable:
        raise ValueError("out is read-only")
    if not out.flags.forc and _overlaps_itself(out):
        raise ValueError("out has elements that overlap each other")
    try:
        shared = np.shares_memory(out, array, max_work=10_000)  # type: ignore[arg-type]
    except np.exceptions.TooHardError:
        shared = True
    if shared:
        raise ValueError("out overlaps the input")


def check_shape_and_type(out: Any, shape: tuple[int, ...], dtype: DType) -> None:
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {shape}")
    if native(out.dtype) != dtype:
        raise TypeError(f"out has dtype {out.dtype}, but the result has dtype {dtype}")


def _overlaps_itself(array: NDArray[Any]) -> bool:
    """Whether some axis steps by less than the span of the finer axes."""
    span = array.itemsize
    for stride, length in sorted(zip(map(abs, array.strides), array.shape, strict=True)):
        if length > 1 and stride < span:
            return True
        span += stride * (length - 1)
    return False
