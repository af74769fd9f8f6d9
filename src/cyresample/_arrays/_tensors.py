"""PyTorch's tensors on the CPU, which share their memory with NumPy."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._model._dtypes import BFLOAT16
from .._running._device import check_tensor
from ._extras import is_a


def is_host_tensor(value: Any) -> bool:
    return is_a(value, "torch", "Tensor") and not value.is_cuda


def run_for_tensor(
    run: Callable[..., NDArray[Any]], array: NDArray[Any], out: Any, threads: int | None
) -> Any:
    """``run(array, out, threads)`` for a caller who gave a tensor, and so gets one."""
    if out is None:
        return to_tensor(run(array, None, threads))
    run(array, view_tensor("out", out) if is_a(out, "torch", "Tensor") else out, threads)
    return out


def view_tensor(name: str, tensor: Any) -> NDArray[Any]:
    """`from_tensor`, for an argument that has not been checked."""
    check_tensor(name, tensor)
    if tensor.device.type != "cpu":
        raise TypeError(f"{name} is on the device {tensor.device}, where it cannot be resized")
    if tensor.is_conj():
        raise TypeError(f"{name} is a conjugate view: call resolve_conj() first")
    return from_tensor(tensor)


def from_tensor(tensor: Any) -> NDArray[Any]:
    """A CPU tensor's memory."""
    torch = sys.modules["torch"]
    array: NDArray[Any] = (
        tensor.detach().view(torch.int16).numpy().view(BFLOAT16)
        if tensor.dtype is torch.bfloat16
        else tensor.numpy(force=True)
    )
    return array


def to_tensor(array: NDArray[Any]) -> Any:
    torch = sys.modules["torch"]
    if array.dtype == BFLOAT16:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)
