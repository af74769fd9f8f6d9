"""Any part of a result, computed from only the inputs that it reads."""

import abc
import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._model._recipe import Clamp, Recipe, Window
from .._running import _backends, _threads
from .._running._program import Program, plain

if TYPE_CHECKING:
    from .._native._engine import Engine, Outline
    from ..reference import Reference

Indices = NDArray[np.int64]
#: For each output, its first input and how many it reads, modulo the length of the axis.
Reads = tuple[Indices, Indices]


class Windows(abc.ABC):
    """A resize of a whole array. Only its fields are pickled: each process makes its own tables."""

    backend: str | None
    threads: int | None

    @property
    @abc.abstractmethod
    def out_shape(self) -> tuple[int, ...]: ...

    @property
    @abc.abstractmethod
    def out_dtype(self) -> np.dtype[Any]: ...

    @abc.abstractmethod
    def reads(self, axis: int) -> Reads | None:
        """None is for an axis that passes through."""

    @abc.abstractmethod
    def fill(self, array: NDArray[Any], out: NDArray[Any], window: Window) -> None:
        """Compute a window of the result into `out`."""

    def uncut_axes(self) -> Sequence[int]:
        """The axes that every window must have whole."""
        return ()

    def steps(self) -> "Sequence[Windows]":
        """Resizes of one axis each that give the same bits one after another, if there are any."""
        return ()

    def thread_count(self) -> int:
        return 1 if self.threads is None else _threads.checked(self.threads)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __dask_tokenize__(self) -> object:
        from dask.tokenize import normalize_token

        return type(self).__name__, normalize_token(list(self.__getstate__().values()))


@dataclasses.dataclass(eq=False)
class Mixing(Windows):
    """The windows of a recipe's result. They have the whole's weights, order and arithmetic."""

    recipe: Recipe
    backend: str | None
    threads: int | None
    #: In place of the recipe's clamp: finds one from a window's inputs, and the gain that they get.
    find_clamp: Callable[[NDArray[Any], Any], Clamp | None] | None = None

    @property
    def out_shape(self) -> tuple[int, ...]:
        return self.recipe.out_shape

    @property
    def out_dtype(self) -> np.dtype[Any]:
        return self.recipe.out_dtype

    def reads(self, axis: int) -> Reads | None:
        return self.outline(plain(self.recipe)).reads(axis) if self.recipe.stages[axis] else None

    def fill(self, array: NDArray[Any], out: NDArray[Any], window: Window) -> None:
        def build(recipe: Recipe, backend: str) -> "Engine | Reference":
            pairs = ((0, 2, None),) * (len(recipe.shape) - len(window))
            return self.outline(recipe).window(window + pairs)

        program = Program(self.recipe, self.backend, build)
        program.fill(self.loaded(array), out, self.thread_count(), self.clamp_for(array))

    def loaded(self, array: NDArray[Any]) -> NDArray[Any]:
        return array.astype(self.recipe.dtype, copy=False)

    def clamp_for(self, array: NDArray[Any]) -> Clamp | None:
        return self.find_clamp(array, self.recipe.gain) if self.find_clamp else self.recipe.clamp

    def uncut_axes(self) -> Sequence[int]:
        return [len(self.recipe.shape) - 1] if self.recipe.blend and self.recipe.blend.alpha else ()

    def steps(self) -> Sequence[Windows]:
        if plain(self.recipe) is not self.recipe:
            return ()
        return [_Step(self, index) for index in range(len(self.outline(self.recipe).steps))]

    def outline(self, recipe: Recipe) -> "Outline | Reference":
        """For the recipe, or for one of the variants that a `Program` makes of it."""
        key = recipe.blend, repr(recipe.cval)
        if key not in self._outlines:
            self._outlines[key] = _backends.outline(recipe, _backends.choose(self.backend))
        return self._outlines[key]

    @functools.cached_property
    def _outlines(self) -> "dict[object, Outline | Reference]":
        return {}


@dataclasses.dataclass(eq=False)
class _Step(Windows):
    """One pass of a `Mixing`. Axes that only pick samples go with the first."""

    whole: Mixing
    index: int

    @functools.cached_property
    def _outline(self) -> Any:
        return self.whole.outline(self.whole.recipe)

    @functools.cached_property
    def _later(self) -> list[int]:
        return [axis for axis, _ in self._outline.steps[self.index + 1 :]]

    @property
    def out_shape(self) -> tuple[int, ...]:
        before, after = self.whole.recipe.shape, self.whole.out_shape
        return tuple(before[a] if a in self._later else after[a] for a in range(len(before)))

    @property
    def out_dtype(self) -> np.dtype[Any]:
        dtype: np.dtype[Any] = self._outline.steps[self.index][1]
        return dtype

    def reads(self, axis: int) -> Reads | None:
        moves = axis == self._outline.steps[self.index][0] or not self.index
        return self.whole.reads(axis) if moves and axis not in self._later else None

    def fill(self, array: NDArray[Any], out: NDArray[Any], window: Window) -> None:
        whole, engine = self.whole, self._outline.window(window, self.index)
        if self._later:  # The gain and the caller's bounds belong to the last pass.
            clamp = whole.find_clamp(array, 1) if whole.find_clamp else None
        else:
            clamp = whole.clamp_for(array)
        threads = min(whole.thread_count(), engine.useful_threads)
        engine.run(array if self.index else whole.loaded(array), out, threads, clamp)


@dataclasses.dataclass(eq=False)
class Voting(Windows):
    """The windows of a majority vote."""

    shape: tuple[int, ...]
    lengths: tuple[int, ...]
    dtype: np.dtype[Any]
    backend: str | None
    threads: int | None

    @property
    def out_shape(self) -> tuple[int, ...]:
        return self.lengths

    @property
    def out_dtype(self) -> np.dtype[Any]:
        return self.dtype

    def reads(self, axis: int) -> Reads | None:
        n, m = self.shape[axis], self.lengths[axis]
        if n == m:
            return None
        edges = np.arange(m + 1) * n
        starts = edges[:-1] // m
        return starts, -(-edges[1:] // m) - starts

    def fill(self, array: NDArray[Any], out: NDArray[Any], window: Window) -> None:
        axes = tuple(zip(self.shape, self.lengths, [axis[0] for axis in window], strict=True))
        _backends.vote(array, out, axes, self.thread_count(), _backends.choose(self.backend))
