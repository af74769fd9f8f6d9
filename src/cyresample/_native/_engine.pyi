from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._model._recipe import Recipe, Stage, Window

def tiers() -> list[str]:
    """The instruction sets that this build has and this processor runs, fastest first."""

def premultiply(pixels: NDArray[np.uint8]) -> None:
    """Weigh the colours of C-ordered RGBA pixels by their alpha, in place, as Pillow rounds."""

def unpremultiply(pixels: NDArray[np.uint8]) -> None:
    """The reverse of `premultiply`. Clear pixels stay as they are."""

def arrow_matrix(capsule: object, rows: int, columns: int, item: np.dtype[Any]) -> NDArray[Any]:
    """A read-only view of an Arrow array of numbers, or of short lists of them, as `item`."""

def matrix(stages: tuple[Stage, ...]) -> NDArray[np.float64]:
    """The dense (outputs, inputs) weights of one axis."""

def vote(
    labels: NDArray[Any],
    out: NDArray[Any],
    axes: tuple[tuple[int, int, int], ...],
    threads: int,
    tier: str,
) -> None:
    """Fill `out`, a window of a majority vote, from `labels`, the cells that it overlaps.

    Each axis is the whole input's length, the whole result's, and where the window starts.
    """

class Engine:
    """A recipe for real numbers or plain bytes, compiled for one instruction set.

    Without a tier it cannot run, and only holds the tables for the CUDA target.
    """

    #: Of the C plan.
    address: int
    #: The memory that the tables hold.
    nbytes: int
    #: How many threads the job is large enough to repay; 1 for a small job.
    useful_threads: int
    #: Whether the recipe's `Blend` applies. It does not if the recipe only picks samples.
    blends: bool
    #: Whether outputs that have some support may still come out missing.
    leaves_gaps: bool
    #: Whether it computes on the differences of 64-bit integers from a value near them.
    takes_pivot: bool

    def __init__(self, recipe: Recipe, tier: str | None) -> None: ...
    def run(
        self,
        array: NDArray[Any],
        out: NDArray[Any] | None,
        threads: int,
        clamp: tuple[float, float] | None,
        mask: NDArray[np.bool_] | None = None,
        out_mask: NDArray[np.bool_] | None = None,
        mends: bool = False,
        pivot: int | None = None,
    ) -> NDArray[Any]:
        """Resize `array` into `out`, or into a new C-ordered array, and return that.

        Both may have any strides, alignment and byte order; they must not overlap. Shapes and
        item sizes other than the recipe's raise ValueError. `clamp` bounds the output, in its
        own units, and leaves NaN alone. The masks are for a blend that omits samples.
        If it `mends`, only the outputs that `out_mask` marks are computed.
        A constant border's value counts from `pivot`; without a border, the run picks one.
        """

    def describe(self) -> list[str]:
        """One line per pass, in order: its axis, strategy and arithmetic."""

class Outline:
    """The tables, order and arithmetic of a recipe, from which to cut windows."""

    nbytes: int
    #: The axis of each pass and the type that it stores, if the passes can run one at a time.
    #: Axes that only pick samples go with the first.
    steps: tuple[tuple[int, np.dtype[Any]], ...]

    def __init__(self, recipe: Recipe, tier: str) -> None: ...
    def reads(self, axis: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """For each output, its first input and how many it reads, modulo the axis's length."""

    def window(self, axes: Window, step: int | None = None) -> Engine:
        """An engine for a part of the result, or of the result of one of the `steps`."""

def compile_all(recipes: list[Recipe], tier: str, threads: int) -> list[Engine | Exception]:
    """An engine for each recipe, or the reason why there is none. The threads share the work."""

def run_all(tasks: tuple[tuple[Engine, NDArray[Any], NDArray[Any]], ...], threads: int) -> None:
    """Run each engine from its first array into its second, with no clamp."""
