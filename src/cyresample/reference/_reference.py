"""A recipe, run one axis at a time. Along each, a resize is a sparse matrix."""

import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._model._dtypes import BFLOAT16, Reals
from .._model._recipe import Recipe, Window
from . import _blend
from ._weights import Table, blocks, compose, quantized, transposed


class _Pass(NamedTuple):
    axis: int
    length: int
    table: Table

    def apply(self, array: NDArray[Any], cval: object, combine: np.ufunc = np.add) -> NDArray[Any]:
        """Each output's weighted sum or, with another `combine`, an extreme of its inputs."""
        array = np.moveaxis(array, self.axis, -1)
        lines = array.reshape(-1, array.shape[-1])
        result = np.zeros((len(lines), self.length), array.dtype)
        outputs, starts = np.unique(self.table.outputs, return_index=True)
        for block in blocks(len(lines), len(self.table.inputs) + lines.shape[1]):
            padded = np.insert(lines[block], lines.shape[1], np.asarray(cval), axis=1)
            terms = padded.take(self.table.inputs, axis=1)
            if combine is np.add:
                terms *= self.table.weights
            result[block, outputs] = combine.reduceat(terms, starts, axis=1)
        return np.moveaxis(result.reshape(*array.shape[:-1], self.length), -1, self.axis)


def _passes(recipe: Recipe) -> Iterator[_Pass]:
    """The passes that change anything: in the recipe's order, or else the most shrinking first."""
    lengths = recipe.out_shape
    axes = [axis for axis, stages in enumerate(recipe.stages) if stages]
    axes.sort(key=lambda axis: lengths[axis] / recipe.shape[axis])
    for axis in dict.fromkeys([*(recipe.order or ()), *axes]):
        if axis not in axes:
            continue
        table, length = compose(recipe.stages[axis]), lengths[axis]
        if recipe.transposed:
            table = transposed(table)
        if recipe.blend and recipe.blend.omit == "absolute":
            sizes = np.abs(table.weights)
            table = table._replace(weights=sizes / np.bincount(table.outputs, sizes)[table.outputs])
        if recipe.stepwise and recipe.dtype == np.uint8:
            table = quantized(table, recipe.stepwise)
        if not (table.picks(length) and np.array_equal(table.inputs, range(recipe.shape[axis]))):
            yield _Pass(axis, length, table)


# Items to float64 and back.


def _load(array: NDArray[Any], dtype: np.dtype[Any]) -> Reals:
    if dtype == BFLOAT16:
        array = (array.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    return array.astype(np.float64)


def _store(values: Reals, dtype: np.dtype[Any]) -> NDArray[Any]:
    if dtype == BFLOAT16:
        # One rounding, to 8 significant bits. Going by way of float32 would round twice.
        spacing = np.ldexp(1.0, np.maximum(np.frexp(values)[1], -125) - 8)
        single = np.asarray(np.rint(values / spacing) * spacing, np.float32)
        return np.asarray(single.view(np.uint32) >> 16, np.uint16).view(BFLOAT16)
    if dtype.kind not in "iu":
        return values.astype(dtype)
    # The largest 64-bit integers round up in float64, to a value that the cast cannot take.
    limits = np.iinfo(dtype)
    values = np.rint(np.where(np.isnan(values), 0, np.maximum(values, limits.min)))
    high = values >= limits.max
    return np.where(high, dtype.type(limits.max), np.where(high, 0, values).astype(dtype))


class Reference:
    """A recipe for real numbers or plain bytes, with the interface of the compiled engine."""

    useful_threads = 1
    steps = ()  #: Its passes do not run one at a time.

    def __init__(self, recipe: Recipe) -> None:
        self._recipe, self._shape, self._out_shape = recipe, recipe.shape, recipe.out_shape
        self._passes = list(_passes(recipe))
        self._unscaled = bool(np.all(recipe.gain == 1) and np.all(recipe.offset == 0))
        self._copies = (
            recipe.dtype == recipe.out_dtype
            and self._unscaled
            and recipe.floor is None
            and not recipe.bits
            and all(one.table.picks(one.length) for one in self._passes)
        )
        self.blends = bool(recipe.blend) and not all(
            one.table.picks(one.length) and one.table.inputs.min() >= 0 for one in self._passes
        )
        omit = recipe.blend and recipe.blend.omit
        self.leaves_gaps = omit == "signed" and any(p.table.weights.min() < 0 for p in self._passes)
        self.nbytes: int = sum(column.nbytes for one in self._passes for column in one.table)

    def describe(self) -> list[str]:
        """One line per pass, in order: its axis, strategy and arithmetic."""
        method = "gather, copy" if self._copies else "sparse product, float64"
        return [f"axis {one.axis}: {method}" for one in self._passes]

    def reads(self, axis: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """For each output, its first input and how many it reads, modulo the axis's length."""
        for one in self._passes:
            if one.axis == axis:
                return one.table.spans(self._shape[axis], one.length)
        return np.arange(self._shape[axis]), np.ones(self._shape[axis], np.int64)

    def window(self, axes: Window) -> "Reference":
        """The same for a part of the result."""
        part, recipe = copy.copy(self), self._recipe
        part._shape = tuple(count if held is None else len(held) for _, count, held in axes)
        part._out_shape = tuple(count for _, count, _ in axes)
        part._passes = []
        for one in self._passes:
            start, count, held = axes[one.axis]
            assert held is not None
            part._passes.append(_Pass(one.axis, count, one.table.window(start, count, held)))
        if np.ndim(recipe.gain):
            start, count, _ = axes[recipe.channel_axis]
            gain, offset = (np.asarray(x)[start:][:count] for x in (recipe.gain, recipe.offset))
            part._recipe = recipe._replace(gain=gain, offset=offset)
        return part

    def run(
        self,
        array: NDArray[Any],
        out: NDArray[Any] | None,
        threads: int,
        clamp: tuple[float, float] | None,
        mask: NDArray[np.bool_] | None = None,
        out_mask: NDArray[np.bool_] | None = None,
        mends: bool = False,
    ) -> NDArray[Any]:
        """Resize `array` into `out`, or into a new C-ordered array, and return that."""
        recipe = self._recipe
        if out is None:
            out = np.empty(self._out_shape, recipe.out_dtype)
        array = _viewed("array", array, self._shape, recipe.dtype)
        target = _viewed("out", out, self._out_shape, recipe.out_dtype)
        if self._copies and clamp is None:
            for one in self._passes:
                array = array.take(one.table.inputs, axis=one.axis)
            target[...] = array
        elif out.size:
            wanted = out_mask.copy() if mends and out_mask is not None else np.True_
            with np.errstate(all="ignore"):
                np.copyto(target, self._compute(array, clamp, mask, out_mask), "unsafe", wanted)
            if out_mask is not None:
                out_mask &= wanted
        return out

    def _compute(
        self,
        array: NDArray[Any],
        clamp: tuple[float, float] | None,
        mask: NDArray[np.bool_] | None,
        out_mask: NDArray[np.bool_] | None,
    ) -> NDArray[Any]:
        recipe = self._recipe
        if array.dtype.kind == "b":
            array = array.view(np.uint8)
        if recipe.bits:
            spare = array.dtype.type(8 * array.itemsize - recipe.bits)
            array = (array << spare) >> spare
        values = _load(array, recipe.dtype)
        if recipe.floor is not None:
            values = np.maximum(values, recipe.floor)
        if recipe.blend and self.blends:
            least = 0.4713 if self.leaves_gaps else 0
            values = _blend.blended(
                recipe.blend, self._mix, values, float(recipe.cval.real), least, mask, out_mask
            )
        else:
            values = self._mix(values, float(recipe.cval.real))
        if not self._unscaled:
            values = values * self._per_channel(recipe.gain) + self._per_channel(recipe.offset)
        if clamp is not None:
            values = np.clip(values, *clamp)
        result = _store(np.asarray(values), recipe.out_dtype)
        if (
            self._unscaled
            and not self.blends
            and all(a.dtype.kind in "iu" and a.itemsize == 8 for a in (array, result))
        ):
            self._restore_flat(array, values, result, clamp)
        return result

    def _mix(self, values: Reals, cval: float) -> Reals:
        for one in self._passes:
            values = one.apply(values, cval)
            if self._recipe.stepwise:
                limits = np.iinfo(self._recipe.dtype)
                values = np.clip(
                    np.trunc(values + np.copysign(0.5, values)), limits.min, limits.max
                )
        return values

    def _per_channel(self, factor: float | Reals) -> float | Reals:
        if np.ndim(factor) == 0:
            return factor
        shape = [1] * len(self._recipe.shape)
        shape[self._recipe.channel_axis] = -1
        return np.reshape(factor, shape)

    def _restore_flat(
        self,
        array: NDArray[Any],
        values: Reals,
        result: NDArray[Any],
        clamp: tuple[float, float] | None,
    ) -> None:
        """Give an output whose inputs are all one integer that integer: float64 has 53 bits."""
        low = high = array.astype(array.dtype.newbyteorder("="))
        limits = np.iinfo(low.dtype)
        cval = low.dtype.type(min(max(round(self._recipe.cval.real), limits.min), limits.max))
        for one in self._passes:
            low, high = one.apply(low, cval, np.minimum), one.apply(high, cval, np.maximum)
        # Closeness leaves out weights that do not sum to 1, and values that were floored.
        flat = (low == high) & np.isclose(low, values, rtol=1e-13, atol=0)
        flat &= (low >= 0) == (low.astype(result.dtype) >= 0)
        if clamp is not None:
            flat &= (clamp[0] <= low) & (low <= clamp[1])
        np.copyto(result, low, casting="unsafe", where=flat)


def _viewed(
    name: str, array: NDArray[Any], shape: tuple[int, ...], dtype: np.dtype[Any]
) -> NDArray[Any]:
    """`array` as items of `dtype`, in its own byte order."""
    if array.shape != shape or array.itemsize != dtype.itemsize:
        raise ValueError(f"{name} must be {shape} of {dtype}, not {array.shape} of {array.dtype}")
    return np.asarray(array).view(dtype) if array.dtype.isnative else array
