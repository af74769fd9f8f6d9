"""Checks on single arguments. Each error names its argument."""

import math
import numbers
import operator
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._program import native
from ._recipe import BFLOAT16


def as_array(name: str, value: ArrayLike) -> NDArray[Any]:
    """The values of an array-like, unless they would mean something else on their own."""
    if isinstance(value, np.ndarray) and hasattr(value, "mask"):
        raise TypeError(f"{name} is a masked array, whose mask would be lost: fill it first")
    if getattr(value, "mode", None) in ("P", "PA"):
        raise TypeError(f"{name} holds palette indices, not colours: convert it to RGB first")
    try:
        return np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is not an array: {error}") from None


def entries(value: Any) -> tuple[Any, ...] | None:
    """The items of a sequence, or None for a single value."""
    if type(value) is tuple:
        return value
    try:
        return None if isinstance(value, str) else tuple(value)
    except TypeError:
        return None


def whole(name: str, value: Any) -> int:
    """An integer of any type, or a float that equals one."""
    try:
        return operator.index(value)
    except TypeError:
        if not isinstance(value, numbers.Real):
            raise TypeError(f"{name} must hold whole numbers, not {value!r}") from None
    if not float(value).is_integer():
        raise ValueError(f"{name} must hold whole numbers, not {value!r}")
    return math.floor(value)


def finite(name: str, value: Any) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must hold numbers, not {value!r}")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, not {value!r}")
    return float(value)


def axis_index(name: str, value: Any, rank: int) -> int:
    axis = whole(name, value)
    if not -rank <= axis < rank:
        raise np.exceptions.AxisError(axis, rank, name)
    return axis % rank


def one_of(name: str, value: Any, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
    return value


def as_dtype(name: str, value: DTypeLike) -> np.dtype[Any]:
    try:
        return native(np.dtype(value))
    except TypeError:
        raise TypeError(f"{name} must be a NumPy dtype, not {value!r}") from None


def is_number(dtype: np.dtype[Any]) -> bool:
    """Whether the kernels can compute with this type. Long doubles would lose their point."""
    return dtype.char in "bBhHiIlLqQefdFD" or dtype == BFLOAT16
