"""Arrays that come back as they came: Pillow images, CPU tensors and masked arrays.

No library is imported here. An object of theirs shows that they have been.
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import admit, with_colours
from ._device import check_tensor
from ._program import Program
from ._recipe import BFLOAT16

_Clamp = tuple[float, float] | None


class Held:
    """An argument as the engine takes it, and the way back to its kind. This kind has none."""

    has_alpha = False
    has_gaps = False

    def __init__(self, array: NDArray[Any]) -> None:
        self.array = array

    def run(self, program: Program, out: Any, threads: int | None, clamp: _Clamp) -> Any:
        return program(self.array, out, threads, clamp)


class _Masked(Held):
    def __init__(self, array: "np.ma.MaskedArray[Any, Any]") -> None:
        super().__init__(array)
        self.has_gaps = array.dtype.kind == "f" or bool(np.count_nonzero(array.mask))

    def run(self, program: Program, out: Any, threads: int | None, clamp: _Clamp) -> Any:
        assert isinstance(self.array, np.ma.MaskedArray)
        return program.masked(self.array, out, threads, clamp)


class _Tensor(Held):
    def __init__(self, name: str, tensor: Any) -> None:
        super().__init__(_shared(name, tensor))

    def run(self, program: Program, out: Any, threads: int | None, clamp: _Clamp) -> Any:
        if out is None:
            return to_tensor(program(self.array, None, threads, clamp))
        program(self.array, _shared("out", out) if _is_tensor(out) else out, threads, clamp)
        return out


class _Picture(Held):
    def __init__(self, image: Any) -> None:
        image = with_colours(image)
        self._image = image.convert("L") if image.mode == "1" else image
        self.has_alpha = image.mode in ("LA", "RGBA")
        super().__init__(np.asarray(self._image))

    def run(self, program: Program, out: Any, threads: int | None, clamp: _Clamp) -> Any:
        """Only pixels of the image's own type and bands can be an image of its mode."""
        pixels = program(self.array, out, threads, clamp)
        recipe, source = program.recipe, self._image
        if out is not None or recipe.out_dtype != recipe.dtype or any(recipe.stages[2:]):
            return pixels
        data = pixels.astype(self.array.dtype, copy=False)
        image = sys.modules["PIL.Image"].frombytes(source.mode, pixels.shape[1::-1], data)
        image.info = source.info.copy()
        return image


def hold(value: Any, backend: str | None) -> tuple[Held, str | None]:
    """The argument `array`, and the backend to run it."""
    if isinstance(value, np.ma.MaskedArray):
        return _Masked(value), backend
    if (pillow := sys.modules.get("PIL.Image")) and isinstance(value, pillow.Image):
        return _Picture(value), backend
    return hold_values("array", value, backend)


def hold_values(name: str, value: Any, backend: str | None) -> tuple[Held, str | None]:
    """The same for an argument that has no mask or alpha."""
    if _is_tensor(value) and not value.is_cuda:
        return _Tensor(name, value), backend
    array, backend = admit(name, value, backend)
    return Held(array), backend


def _is_tensor(value: object) -> bool:
    return (torch := sys.modules.get("torch")) is not None and isinstance(value, torch.Tensor)


def _shared(name: str, tensor: Any) -> NDArray[Any]:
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
