"""Checks on single arguments. Each error names its argument."""

import math
import operator
from collections.abc import Collection
from typing import Any, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._backends import for_device
from ._device import on_device, shared_dtype
from ._program import native
from ._recipe import BFLOAT16


def admit(name: str, value: Any, backend: str | None) -> tuple[NDArray[Any], str | None]:
    """An array for a function that also takes those on a GPU, and the backend to run it.

    A `DeviceArray` passes for a NumPy array on its way to the `Program`.
    """
    if array := on_device(name, value):
        return cast("NDArray[Any]", array), for_device(name, backend)
    return _on_host(name, value), backend


def as_array(name: str, value: Any) -> NDArray[Any]:
    """An array for a function that works only on the host."""
    if type(value) is np.ndarray:
        return value
    if on_device(name, value):
        raise TypeError(f"{name} is on a GPU, and this function takes only arrays on the host")
    return _on_host(name, value)


def _on_host(name: str, value: Any) -> NDArray[Any]:
    """The values that an array-like stands for: a palette image's colours, not its indices."""
    if _has_masked_values(value):
        raise TypeError(
            f"{name} has masked values, and this function would ignore the mask; "
            f"replace them first, as in {name}.filled(value)"
        )
    try:
        return np.asarray(with_colours(value))
    except ValueError as error:
        raise ValueError(f"{name} is not an array: {error}") from None


def with_colours(value: Any) -> Any:
    """A palette image in a mode that holds its colours; anything else as it is."""
    if getattr(value, "mode", None) in ("P", "PA") and hasattr(value, "getpalette"):
        return value.convert("RGBA" if value.has_transparency_data else "RGB")
    return value


def _has_masked_values(value: object) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_has_masked_values, value))
    return isinstance(value, np.ma.MaskedArray) and bool(np.count_nonzero(value.mask))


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


def is_number(dtype: np.dtype[Any]) -> bool:
    """Whether the kernels can compute with this type. Long doubles would lose their point."""
    return dtype.char in "bBhHiIlLqQefdFD" or dtype == BFLOAT16
