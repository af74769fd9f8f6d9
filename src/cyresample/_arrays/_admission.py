"""From whatever a caller holds to an array of its values."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from .._model._dtypes import BFLOAT16
from .._running._backends import for_device
from .._running._device import on_device
from ._tensors import is_host_tensor, view_tensor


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


def view_on_host(name: str, value: Any) -> NDArray[Any]:
    """`as_array` for a function that also takes bfloat16. A tensor is never copied."""
    if type(value) is np.ndarray:
        return value
    return view_tensor(name, value) if is_host_tensor(value) else as_array(name, value)


def _on_host(name: str, value: Any) -> NDArray[Any]:
    """The values that an array-like stands for, in one of NumPy's own types.

    A palette image stands for its colours, not its indices, and float32 holds any bfloat16.
    """
    if is_host_tensor(value):
        array = view_tensor(name, value)
        return view_tensor(name, value.float()) if array.dtype == BFLOAT16 else array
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
