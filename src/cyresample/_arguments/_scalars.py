"""Checks on single arguments. Each error names its argument."""

import math
import operator
from collections.abc import Collection
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike

from .._model._dtypes import native, shared_dtype


def entries(value: Any) -> tuple[Any, ...] | None:
    """The items of a sequence, or None for a single value."""
    if type(value) is tuple:
        return value
    if isinstance(value, dict):  # Its items would be its keys.
        raise TypeError(f"only a Dask, Zarr, HDF5 or xarray array takes a dict, such as {value!r}")
    try:
        return None if isinstance(value, str) else tuple(value)
    except TypeError:
        return None


def integer(name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} takes whole numbers, not {value!r}") from None


def whole(name: str, value: Any) -> int:
    """An integer of any type, or a float that equals one."""
    if isinstance(value, float | np.floating):
        if not float(value).is_integer():
            raise ValueError(f"{name} takes whole numbers, not {value!r}")
        return int(value)
    return integer(name, value)


def real(name: str, value: Any) -> float:
    try:
        if not isinstance(value, str | bytes | complex | np.complexfloating):
            return float(value)
    except TypeError:
        pass
    except OverflowError:
        raise ValueError(f"{name} is too large") from None
    raise TypeError(f"{name} takes real numbers, not {value!r}")


def finite(name: str, value: Any) -> float:
    number = real(name, value)
    if not math.isfinite(number):
        raise ValueError(f"{name} must be finite, not {value!r}")
    return number


def flag(name: str, value: Any) -> bool | None:
    if value is not None and not (np.ndim(value) == 0 and value in (True, False)):
        raise TypeError(f"{name} must be True, False or None, not {value!r}")
    return None if value is None else bool(value)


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
    except (TypeError, ValueError):
        if (dtype := shared_dtype(value)) is not None:
            return dtype
        raise TypeError(f"{name} must be a NumPy dtype, not {value!r}") from None


def refuse_empty(name: str, shape: tuple[int, ...]) -> NoReturn:
    raise ValueError(f"{name} is empty: its shape is {shape}")
