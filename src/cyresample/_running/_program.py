"""A recipe made ready to run."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from .._model._recipe import Blend, Clamp, InputRange, Recipe
from . import _backends, _threads
from ._device import DeviceArray
from ._out import check_out

if TYPE_CHECKING:
    from .._native._engine import Engine
    from ..reference import Reference
    from ._cuda import CudaEngine

    _Build = Callable[[Recipe, str], Engine | Reference | CudaEngine]

_MAX_RANK = 64 if np.__version__ >= "2" else 32


class Program:
    """A recipe, compiled for a backend. It never changes, so threads may share it.

    Backends know real numbers and plain bytes. Complex numbers go to them as pairs of reals,
    and Python objects as their positions. With a `build` of its own, a program can stand for a
    window of the recipe's result, which `fill` then computes.
    """

    __slots__ = ("_build", "_engine", "_imaginary", "_run", "_spare", "backend", "nbytes", "recipe")

    def __init__(
        self, recipe: Recipe, backend: str | None, build: "_Build" = _backends.compile_recipe
    ) -> None:
        self.recipe, self._build = recipe, build
        self.backend = _backends.choose(backend)
        self._imaginary = None
        self._spare: Program | None = None
        if recipe.dtype.hasobject:
            recipe, run = plain(recipe), self._run_objects
        elif recipe.out_dtype.kind == "c":
            if recipe.blend:
                raise TypeError("nan='omit' and masked arrays need real numbers, not complex ones")
            recipe, imaginary = _split_complex(recipe)
            run = self._run_complex
            if imaginary:
                self._imaginary = build(imaginary, self.backend)
        elif recipe.blend and recipe.blend.omit:
            run = self._run_omitting
        else:
            run = None
        self._engine = build(recipe, self.backend)
        if type(recipe.cval) is int and getattr(self._engine, "takes_pivot", False):
            run = self._run_beside_border if abs(recipe.cval) > 2**32 else None
        self._run = run or self._engine.run
        self.nbytes: int = self._engine.nbytes * (2 if self._imaginary else 1)

    def run(
        self,
        array: NDArray[Any],
        out: NDArray[Any] | None = None,
        threads: int | None = None,
        clamp: Clamp | None = None,
    ) -> NDArray[Any]:
        """Resize `array`, which has the recipe's shape and type.

        On "cuda" it may be a `DeviceArray`; `out` and the result are then its library's arrays.
        A `clamp` takes the place of the recipe's.
        """
        useful = self._engine.useful_threads
        if threads is not None or useful > 1:
            useful = _threads.count(threads, useful)
        if out is not None and not isinstance(array, DeviceArray):
            check_out(out, array, self.recipe.out_shape, self.recipe.out_dtype)
        return self._run(array, out, useful, clamp or self.recipe.clamp)

    def fill(
        self,
        array: NDArray[Any],
        out: NDArray[Any] | None,
        threads: int | None,
        clamp: Clamp | None = None,
    ) -> NDArray[Any]:
        """`run`, for an `out` that is known to suit."""
        count = _threads.count(threads, self._engine.useful_threads)
        return self._run(array, out, count, clamp or self.recipe.clamp)

    def masked(
        self, array: "np.ma.MaskedArray[Any, Any]", out: object, threads: int | None
    ) -> "np.ma.MaskedArray[Any, Any]":
        """Resize a masked array, with a recipe that omits samples or only picks them."""
        recipe, data = self.recipe, np.asarray(array)
        if array.mask.dtype != bool:
            raise TypeError("array is a masked array of records: resize each field on its own")
        mask = np.broadcast_to(array.mask, data.shape)
        if out is None:
            fill_value = array.fill_value if recipe.out_dtype == recipe.dtype else None
            out = np.ma.array(np.empty(recipe.out_shape, recipe.out_dtype), fill_value=fill_value)
        if not isinstance(out, np.ma.MaskedArray) or out.hardmask:
            raise TypeError("out must be a masked array with a soft mask, as array is masked")
        target = out.view(np.ndarray)
        check_out(target, data, recipe.out_shape, recipe.out_dtype)
        count = _threads.count(threads, self._engine.useful_threads)
        if recipe.blend and recipe.blend.omit and cast("Engine", self._engine).blends:
            missing = np.empty(recipe.out_shape, bool)
            self._run_omitting(data, target, count, recipe.clamp, mask, missing)
        else:
            self._run(data, target, count, recipe.clamp)
            picks = Recipe(recipe.shape, mask.dtype, mask.dtype, recipe.stages)
            missing = Program(picks, self.backend).run(mask, None, count)
        out.mask = missing
        return out

    def _run_omitting(
        self,
        array: NDArray[Any],
        out: NDArray[Any] | None,
        threads: int,
        clamp: Clamp | None,
        mask: NDArray[np.bool_] | None = None,
        missing: NDArray[np.bool_] | None = None,
    ) -> NDArray[Any]:
        """Where weights of both signs have too little to go on, weights without signs serve."""
        engine, recipe = cast("Engine", self._engine), self.recipe
        if engine.leaves_gaps and missing is None:
            missing = np.empty(recipe.out_shape if out is None else out.shape, bool)
        out = engine.run(array, out, threads, clamp, mask, missing)
        if engine.leaves_gaps and missing is not None and missing.any():
            if not self._spare:
                blend = cast("Blend", recipe.blend)._replace(omit="absolute")
                self._spare = Program(recipe._replace(blend=blend), self.backend, self._build)
            cast("Engine", self._spare._engine).run(array, out, threads, clamp, mask, missing, True)
        return out

    def _run_beside_border(
        self, array: NDArray[Any], out: NDArray[Any] | None, threads: int, clamp: Clamp | None
    ) -> NDArray[Any]:
        """64-bit integers count from the border's value, if they are nearer to that than to 0."""
        cval, ends = int(self.recipe.cval.real), (int(array.min()), int(array.max()))
        held = np.iinfo(self.recipe.dtype).min <= cval <= np.iinfo(self.recipe.dtype).max
        if not held or max(abs(end - cval) for end in ends) >= max(map(abs, ends)):
            return self._engine.run(array, out, threads, clamp)
        if not self._spare:
            self._spare = Program(self.recipe._replace(cval=0), self.backend, self._build)
        return cast("Engine", self._spare._engine).run(array, out, threads, clamp, pivot=cval)

    def clipped_on_device(self, array: DeviceArray, out: object, clip: InputRange) -> Any:
        return cast("CudaEngine", self._engine).queue(array, out, None, clip)

    def describe(self) -> list[str]:
        return self._engine.describe()

    def _run_objects(
        self, array: NDArray[Any], out: NDArray[Any] | None, threads: int, clamp: Clamp | None
    ) -> NDArray[Any]:
        positions = np.arange(array.size).reshape(array.shape)
        return np.take(array, self._engine.run(positions, None, threads, None), out=out)

    def _run_complex(
        self, array: NDArray[Any], out: NDArray[Any] | None, threads: int, clamp: Clamp | None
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


def plain(recipe: Recipe) -> Recipe:
    """What a backend is given for a recipe, or for its real part."""
    if recipe.dtype.hasobject:
        return recipe._replace(dtype=np.dtype(np.intp), out_dtype=np.dtype(np.intp))
    return _split_complex(recipe)[0] if recipe.out_dtype.kind == "c" else recipe


def _split_complex(recipe: Recipe) -> tuple[Recipe, Recipe | None]:
    """One recipe for both parts at once or, if their borders differ, one for each."""
    real = recipe._replace(
        dtype=np.empty(0, recipe.dtype).real.dtype,
        out_dtype=np.empty(0, recipe.out_dtype).real.dtype,
        cval=recipe.cval.real,
    )
    has_room = len(recipe.shape) < _MAX_RANK
    if recipe.cval.real == recipe.cval.imag and recipe.dtype.kind == "c" and has_room:
        return real._replace(shape=(*real.shape, 2), stages=(*real.stages, ())), None
    return real, real._replace(cval=recipe.cval.imag)


def _as_pairs(array: NDArray[Any]) -> NDArray[Any]:
    return array[..., np.newaxis].view(array.real.dtype)
