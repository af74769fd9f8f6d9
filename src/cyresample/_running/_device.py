"""Arrays on a GPU, and what is asked of the libraries that own them.

DLPack tells where an array lies. It has no words for a library's current stream or its allocator,
so each library has a small class here. None of them is imported: an array of theirs shows that
they have been.
"""

import math
import sys
from typing import Any

import numpy as np

from .._model._dtypes import SHARED_NAMES, shared_dtype

_DL_CUDA, _DL_CUDA_MANAGED = 2, 13


def check_tensor(name: str, tensor: Any) -> None:
    if tensor.requires_grad:
        raise ValueError(
            f"{name} requires a gradient, which would be lost: detach it, "
            "or use cyresample.compat.torch.interpolate"
        )
    if tensor.layout is not sys.modules["torch"].strided or tensor.is_nested or tensor.is_neg():
        raise TypeError(f"{name} must be a plain strided tensor")


class _PyTorch:
    kind = "a CUDA tensor"

    def __init__(self, module: Any) -> None:
        self.module = module

    def owns(self, value: object) -> bool:
        return isinstance(value, self.module.Tensor) and bool(value.is_cuda)

    def check(self, name: str, tensor: Any) -> None:
        check_tensor(name, tensor)

    def on(self, device: int) -> Any:
        return self.module.cuda.device(device)

    def stream(self) -> int:
        return int(self.module.cuda.current_stream().cuda_stream)

    def empty(self, beside: Any, shape: tuple[int, ...], dtype: str) -> Any:
        return beside.new_empty(shape, dtype=getattr(self.module, dtype))


class _CuPy:
    kind = "a CuPy array"

    def __init__(self, module: Any) -> None:
        self.module = module

    def owns(self, value: object) -> bool:
        return isinstance(value, self.module.ndarray)

    def check(self, name: str, array: Any) -> None:
        # Its DLPack strides are in items, rounded down.
        if any(stride % array.dtype.itemsize for stride in array.strides):
            raise ValueError(f"{name} has strides that are not multiples of its item size")

    def on(self, device: int) -> Any:
        return self.module.cuda.Device(device)

    def stream(self) -> int:
        return int(self.module.cuda.get_current_stream().ptr)

    def empty(self, beside: Any, shape: tuple[int, ...], dtype: str) -> Any:
        return self.module.empty(shape, dtype)


_Library = _PyTorch | _CuPy
_LIBRARIES: dict[str, type[_Library]] = {"torch": _PyTorch, "cupy": _CuPy}


class DeviceArray:
    """A library's array, with the attributes of a NumPy array that a recipe is made from."""

    __slots__ = ("device", "dtype", "library", "name", "ndim", "owner", "shape", "size")

    def __init__(self, name: str, owner: Any, library: _Library) -> None:
        library.check(name, owner)
        kind, device = owner.__dlpack_device__()
        if kind not in (_DL_CUDA, _DL_CUDA_MANAGED):
            raise TypeError(f"{name} is on a GPU that CUDA does not drive")
        dtype = shared_dtype(owner.dtype)
        if dtype is None:
            raise TypeError(f"{name} has dtype {owner.dtype}, which is not supported on a GPU")
        self.name, self.owner, self.library, self.device = name, owner, library, int(device)
        self.shape: tuple[int, ...] = tuple(owner.shape)
        self.dtype, self.ndim, self.size = dtype, len(self.shape), math.prod(self.shape)

    def reshape(self, shape: tuple[int, ...]) -> "DeviceArray":
        return DeviceArray(self.name, self.owner.reshape(shape), self.library)

    def allocate(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
        """A new array of this library. Its device must be current."""
        return self.library.empty(self.owner, shape, SHARED_NAMES[dtype])

    def sibling(self, name: str, value: object) -> "DeviceArray":
        """Another argument, which has to be of this library and on this device."""
        if not self.library.owns(value):
            raise TypeError(
                f"{name} must be {self.library.kind}, as {self.name} is, not {type(value).__name__}"
            )
        other = DeviceArray(name, value, self.library)
        if other.device != self.device:
            raise ValueError(
                f"{name} is on device {other.device}, but {self.name} is on device {self.device}"
            )
        return other


def on_device(name: str, value: object) -> DeviceArray | None:
    """The argument as a device array, or None if it is not one."""
    if not hasattr(value, "__dlpack_device__"):
        return None
    for module_name, kind in _LIBRARIES.items():
        if (module := sys.modules.get(module_name)) and (library := kind(module)).owns(value):
            return DeviceArray(name, value, library)
    return None
