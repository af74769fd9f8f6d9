"""A recipe made ready to run."""

from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from . import _backends, _threads
from ._device import DeviceArray, InputRange
from ._recipe import Recipe

if TYPE_CHECKING:
    from ._cuda import CudaEngine


class Program:
    """A recipe, compiled for a backend. It never changes, so threads may share it.

    Backends know real numbers and plain bytes. Complex numbers go to them as pairs of reals,
    and Python objects as their positions.
    """

    __slots__ = ("_engine", "_imaginary", "_run", "backend", "nbytes", "recipe")

    def __init__(self, recipe: Recipe, backend: str | None) -> None:
        self.recipe = recipe
        self.backend = _backends.choose(backend)
        self._imaginary = None
        if recipe.dtype.hasobject:
            index = np.dtype(np.intp)
            recipe, run = recipe._replace(dtype=index, out_dtype=index), self._run_objects
        elif recipe.out_dtype.kind == "c":
            recipe, imaginary = _split_complex(recipe)
            run = self._run_complex
            if imaginary:
                self._imaginary = _backends.compile_recipe(imaginary, self.backend)
        else:
            run = None
        self._engine = _backends.compile_recipe(recipe, self.backend)
        self._run = run or self._engine.run
        self.nbytes: int = self._engine.nbytes * (2 if self._imaginary else 1)

    def __call__(
        self,
        array: NDArray[Any],
        out: NDArray[Any] | None = None,
        threads: int | None = None,
        clamp: tuple[float, float] | None = None,
    ) -> NDArray[Any]:
        """Resize `array`, which has the recipe's shape and type.

        On "cuda" it may be a `DeviceArray`; `out` and the result are then its library's arrays.
        """
        useful = self._engine.useful_threads
        if threads is not None:
            useful = min(useful, _threads.checked(threads))
        elif useful > 1:
            useful = min(useful, _threads.default())
        if out is not None and not isinstance(array, DeviceArray):
            check_out(out, array, self.recipe.out_shape, self.recipe.out_dtype)
        return self._run(array, out, useful, clamp)

    def clipped_on_device(self, array: DeviceArray, out: object, clip: InputRange) -> Any:
        return cast("CudaEngine", self._engine).queue(array, out, None, clip)

    def describe(self) -> list[str]:
        return self._engine.describe()

    def _run_objects(
        self,
        array: NDArray[Any],
        out: NDArray[Any] | None,
        threads: int,
        clamp: tuple[float, float] | None,
    ) -> NDArray[Any]:
        positions = np.arange(array.size).reshape(array.shape)
        return np.take(array, self._engine.run(positions, None, threads, None), out=out)

    def _run_complex(
        self,
        array: NDArray[Any],
        out: NDArray[Any] | None,
        threads: int,
        clamp: tuple[float, float] | None,
    ) -> NDArray[Any]:
        if isinstance(array, DeviceArray):
            raise TypeError(f"dtype {self.recipe.out_dtype} is not supported on a GPU")
        if out is None:
            out = np.empty(self.recipe.out_shape, self.recipe.out_dtype)
        if self._imaginary:
            self._engine.run(array.real, out.real, threads, clamp)
            self._imaginary.run(array.imag, out.imag, threads, clamp)
        else:
            self._engine.run(_as_pairs(array), _as_pairs(out), threads, clamp)
        return out


def _split_complex(recipe: Recipe) -> tuple[Recipe, Recipe | None]:
    """One recipe for both parts at once or, if their borders differ, one for each."""
    real = recipe._replace(
        dtype=np.empty(0, recipe.dtype).real.dtype,
        out_dtype=np.empty(0, recipe.out_dtype).real.dtype,
        cval=recipe.cval.real,
    )
    if recipe.cval.real == recipe.cval.imag and recipe.dtype.kind == "c":
        return real._replace(shape=(*real.shape, 2), stages=(*real.stages, ())), None
    return real, real._replace(cval=recipe.cval.imag)


def _as_pairs(array: NDArray[Any]) -> NDArray[Any]:
    return array[..., np.newaxis].view(array.real.dtype)


def check_out(
    out: object, array: NDArray[Any], shape: tuple[int, ...], dtype: np.dtype[Any]
) -> None:
    """Refuse an `out` that cannot take the result, before anything is written."""
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {shape}")
    if native(out.dtype) != dtype:
        raise TypeError(f"out has dtype {out.dtype}, but the result has dtype {dtype}")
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


def _overlaps_itself(array: NDArray[Any]) -> bool:
    """Whether some axis steps by less than the span of the finer axes."""
    span = array.itemsize
    for stride, length in sorted(zip(map(abs, array.strides), array.shape, strict=True)):
        if length > 1 and stride < span:
            return True
        span += stride * (length - 1)
    return False


def native(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """A number type in this machine's byte order. Other items are only ever copied."""
    return dtype if dtype.isnative or dtype.kind not in "iufc" else dtype.newbyteorder("=")
