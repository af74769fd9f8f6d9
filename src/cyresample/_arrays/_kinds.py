"""Arrays that come back as they came: Pillow images, CPU tensors and masked arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._running._program import Program
from ._admission import admit, with_colours
from ._extras import is_a
from ._tensors import is_host_tensor, run_for_tensor, view_tensor


class Held:
    """An argument as the engine takes it, and the way back to its kind. This kind has none."""

    has_alpha = False
    has_gaps = False

    def __init__(self, array: NDArray[Any]) -> None:
        self.array = array

    def run(self, program: Program, out: Any, threads: int | None) -> Any:
        return program.run(self.array, out, threads)


class _Masked(Held):
    def __init__(self, array: "np.ma.MaskedArray[Any, Any]") -> None:
        super().__init__(array)
        self.has_gaps = array.dtype.kind == "f" or bool(np.count_nonzero(array.mask))

    def run(self, program: Program, out: Any, threads: int | None) -> Any:
        assert isinstance(self.array, np.ma.MaskedArray)
        return program.masked(self.array, out, threads)


class _Tensor(Held):
    def __init__(self, name: str, tensor: Any) -> None:
        super().__init__(view_tensor(name, tensor))

    def run(self, program: Program, out: Any, threads: int | None) -> Any:
        return run_for_tensor(program.run, self.array, out, threads)


class _Picture(Held):
    def __init__(self, image: Any) -> None:
        from ._pillow_memory import bands_of

        image = with_colours(image)
        self._image = image.convert("L") if image.mode == "1" else image
        self.has_alpha = image.mode in ("LA", "RGBA")
        super().__init__(bands_of(self._image))

    def run(self, program: Program, out: Any, threads: int | None) -> Any:
        """Only pixels of the image's own type and bands can be an image of its mode."""
        from ._pillow_memory import filled

        recipe = program.recipe
        if out is not None or recipe.out_dtype != recipe.dtype or any(recipe.stages[2:]):
            return program.run(self.array, out, threads)
        return filled(lambda o: program.run(self.array, o, threads), recipe.out_shape, self._image)


def hold(value: Any, backend: str | None) -> tuple[Held, str | None]:
    """The argument `array`, and the backend to run it."""
    if isinstance(value, np.ma.MaskedArray):
        return _Masked(value), backend
    if is_a(value, "PIL.Image", "Image"):
        return _Picture(value), backend
    return hold_values("array", value, backend)


def hold_values(name: str, value: Any, backend: str | None) -> tuple[Held, str | None]:
    """The same for an argument that has no mask or alpha."""
    if is_host_tensor(value):
        return _Tensor(name, value), backend
    array, backend = admit(name, value, backend)
    return Held(array), backend
