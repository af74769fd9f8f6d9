"""The "reference" backend: every recipe, in plain NumPy and float64.

It checks the compiled engine and stands in for it, so it derives its weights from the
definitions and shares no logic with it. Along one axis a resize is a sparse matrix::

    kernel -> a window of weights per output -> border -> product of the stages -> apply
"""

import functools
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._kernel import Kernel
from ._recipe import BFLOAT16, Recipe, Sampling, Stage, Taps

__all__ = ["Reference", "matrix"]

_Reals = NDArray[np.float64]
_Indices = NDArray[np.int64]

#: The input that stands for the "constant" border: each line gets `cval` as one last sample.
_CONSTANT = -1
#: Products held at once. It bounds temporary memory and does not change any result.
_BLOCK = 1 << 20


# Kernels. Each is written so that its zeros at whole distances are exact.


def _box(x: _Reals) -> _Reals:
    return np.where((x > -0.5) & (x <= 0.5), 1.0, 0.0)


def _linear(x: _Reals) -> _Reals:
    return np.where(np.abs(x) < 1, 1 - np.abs(x), 0.0)


def _cubic(x: _Reals, b: float, c: float) -> _Reals:
    x = np.minimum(np.abs(x), 2)
    inner = ((12 - 9 * b - 6 * c) * x**3 + (12 * b + 6 * c - 18) * x**2 + 6 - 2 * b) / 6
    outer = (2 - x) ** 2 * (b * (2 - x) / 6 + c * (1 - x))
    return np.where(x < 1, inner, outer)


def _sinc(x: _Reals) -> _Reals:
    return np.where(x == np.rint(x), x == 0, np.sinc(x))


def _lanczos(x: _Reals, lobes: float) -> _Reals:
    return _sinc(x) * _sinc(x / lobes)


def _hamming(x: _Reals, constant: float, cosine: float) -> _Reals:
    return _sinc(x) * (constant + cosine * np.cos(np.pi * x))


def _bspline(x: _Reals, degree: float) -> _Reals:
    if degree == 1:
        return _linear(x)
    radius = (degree + 1) / 2
    left, right = _bspline(x + 0.5, degree - 1), _bspline(x - 0.5, degree - 1)
    return ((radius + x) * left + (radius - x) * right) / degree


_FUNCTIONS: dict[str, Callable[..., _Reals]] = {
    "box": _box,
    "linear": _linear,
    "cubic": _cubic,
    "lanczos": _lanczos,
    "hamming": _hamming,
    "bspline": _bspline,
}


def _evaluate(kernel: Kernel, distances: _Reals) -> _Reals:
    near = np.abs(distances) <= kernel.radius
    weights = np.zeros(distances.shape)
    if isinstance(kernel.function, str):
        weights[near] = _FUNCTIONS[kernel.function](distances[near], *kernel.parameters)
    else:
        values = np.asarray(kernel.function(distances[near]), np.float64)
        if values.shape != (np.count_nonzero(near),):
            raise ValueError(f"kernel {kernel!r} must return one weight per distance")
        weights[near] = values
    return weights


# One stage. Its weights come as two (outputs, taps) arrays: which inputs, and how much of each.


def _tap_count(stage: Stage) -> int:
    """A window of this many inputs holds all the weight of any output."""
    if isinstance(stage, Taps):
        return int(stage.weights.shape[-1])
    if stage.kernel.function == "nearest":
        return 1
    if stage.kernel.function == "area":
        reach = (abs(stage.step) + stage.unit) / 2
    else:
        reach = stage.kernel.radius * stage.width
    return 2 * math.ceil(reach / stage.unit) + 3


def _sample(stage: Sampling, outputs: _Indices) -> tuple[_Indices, _Reals]:
    if stage.positions is None:
        positions = stage.origin + stage.step * outputs[:, np.newaxis].astype(np.float64)
    else:
        positions = stage.positions[outputs, np.newaxis]
    nearest = np.floor((2 * positions + stage.unit) / (2 * stage.unit))
    if stage.kernel.function == "nearest":
        return np.clip(nearest, 0, stage.source - 1).astype(np.int64), np.ones(nearest.shape)

    taps = _tap_count(stage)
    inputs = nearest.astype(np.int64) + np.arange(taps) - taps // 2
    offsets = inputs * float(stage.unit) - positions
    if stage.kernel.function == "area":
        cells = abs(stage.step), stage.unit
        weights = np.clip(sum(cells) / 2 - np.abs(offsets), 0, min(cells))
    else:
        weights = _evaluate(stage.kernel, offsets / stage.width)
    return inputs, weights / _totals(weights, stage)


def _totals(weights: _Reals, stage: Stage) -> _Reals:
    totals: _Reals = weights.sum(axis=1, keepdims=True)
    if not (np.isfinite(totals).all() and totals.all()):
        name = "a kernel of explicit taps" if isinstance(stage, Taps) else stage.kernel
        raise ValueError(f"kernel weights of an output sum to 0 or are not finite, with {name}")
    return totals


def _fold(inputs: _Indices, n: int, border: str) -> _Indices:
    """The sample of an axis of length `n` that each index, inside it or not, stands for."""
    if border == "constant":
        return np.where((inputs >= 0) & (inputs < n), inputs, _CONSTANT)
    if border == "wrap":
        return inputs % n
    if border == "symmetric":
        return np.minimum(inputs % (2 * n), (-1 - inputs) % (2 * n))
    if border == "reflect" and n > 1:
        return np.minimum(inputs % (2 * n - 2), -inputs % (2 * n - 2))
    return np.clip(inputs, 0, n - 1)


def _weigh(stage: Stage, outputs: _Indices) -> tuple[_Indices, _Reals]:
    if isinstance(stage, Sampling):
        inputs, weights = _sample(stage, outputs)
    else:
        starts, taps = stage.starts, _tap_count(stage)
        first = starts[0] + starts.step * outputs if isinstance(starts, range) else starts[outputs]
        inputs = first[:, np.newaxis] + np.arange(taps)
        weights = np.broadcast_to(stage.weights, (stage.length, taps))[outputs]
    if stage.border == "renormalize":
        inside = np.where((inputs >= 0) & (inputs < stage.source), weights, 0)
        stranded = ~inside.any(axis=1)
        inside[stranded] = weights[stranded]
        cut = (inside != weights).any(axis=1)
        inside[cut] /= _totals(inside[cut], stage)
        if isinstance(stage, Taps):
            inside[cut] *= weights[cut].sum(axis=1, keepdims=True)
        weights = inside
    return _fold(inputs, stage.source, stage.border), weights


# One axis.


class _Table(NamedTuple):
    """A sparse matrix, sorted by output. It holds no zero, so none can spread a NaN."""

    outputs: _Indices
    inputs: _Indices
    weights: _Reals

    def part(self, which: slice | NDArray[np.bool_]) -> "_Table":
        return _Table(self.outputs[which], self.inputs[which], self.weights[which])

    def picks(self, length: int) -> bool:
        """Whether each of the `length` outputs is a copy of one input."""
        one_each = np.array_equal(self.outputs, np.arange(length))
        return one_each and bool(np.all((self.weights == 1) & (self.inputs != _CONSTANT)))


def _added(*tables: _Table) -> _Table:
    """The sum of some tables, which may be in any order and repeat their entries."""
    outputs, inputs, weights = (np.concatenate(column) for column in zip(*tables, strict=True))
    keys = outputs * (inputs.max(initial=0) + 2) + inputs
    _, first, entry = np.unique(keys, return_index=True, return_inverse=True)
    sums = np.bincount(entry, weights).astype(np.float64)
    return _Table(outputs[first], inputs[first], sums).part(sums != 0)


def _blocks(count: int, cost: int) -> Iterator[slice]:
    size = max(_BLOCK // max(cost, 1), 1)
    return (slice(start, start + size) for start in range(0, count, size))


def _product(later: _Table, stage: Stage) -> _Table:
    """The matrix of `stage` followed by `later`. Only rows that `later` reads are weighed."""
    terms = [later.part(later.inputs == _CONSTANT)]
    later = later.part(later.inputs != _CONSTANT)
    for block in _blocks(len(later.weights), _tap_count(stage)):
        part = later.part(block)
        inputs, weights = _weigh(stage, part.inputs)
        outputs = np.repeat(part.outputs, inputs.shape[1])
        products = part.weights[:, np.newaxis] * weights
        terms.append(_added(_Table(outputs, inputs.ravel(), products.ravel())))
    return _added(*terms)


def _compose(stages: tuple[Stage, ...]) -> _Table:
    outputs = np.arange(stages[-1].length)
    identity = _Table(outputs, outputs, np.ones(len(outputs)))
    with np.errstate(all="ignore"):
        table = functools.reduce(_product, reversed(stages), identity)
    if not np.isfinite(table.weights).all():
        raise ValueError("kernel weights of an output are not finite")
    return table


def matrix(stages: tuple[Stage, ...]) -> NDArray[np.float64]:
    """The dense (outputs, inputs) weights of one axis, without the constant border's share."""
    table = _compose(stages)
    dense = np.zeros((stages[-1].length, stages[0].source + 1))
    dense[table.outputs, table.inputs] = table.weights
    return dense[:, :_CONSTANT].copy()


def _transposed(table: _Table) -> _Table:
    outputs, inputs, weights = table.part(table.inputs != _CONSTANT)
    return _added(_Table(inputs, outputs, weights))


def _quantized(table: _Table, rule: str) -> _Table:
    """The weights as `Recipe.stepwise` rounds them."""
    magnitudes = np.abs(table.weights)
    largest = np.zeros(table.outputs[-1] + 1)
    if rule == "output":
        np.maximum.at(largest, table.outputs, magnitudes)
    elif rule == "axis":
        largest[:] = magnitudes.max()
    bits = sum(np.floor(largest * 2.0**count + 0.5) < 2**15 for count in range(1, 23))
    scale = np.exp2(bits)[table.outputs]
    rounded = np.copysign(np.floor(magnitudes * scale + 0.5), table.weights) / scale
    return table._replace(weights=rounded).part(rounded != 0)


class _Pass(NamedTuple):
    axis: int
    length: int
    table: _Table

    def apply(self, array: NDArray[Any], cval: object, combine: np.ufunc = np.add) -> NDArray[Any]:
        """Each output's weighted sum or, with another `combine`, an extreme of its inputs."""
        array = np.moveaxis(array, self.axis, -1)
        lines = array.reshape(-1, array.shape[-1])
        result = np.zeros((len(lines), self.length), array.dtype)
        outputs, starts = np.unique(self.table.outputs, return_index=True)
        for block in _blocks(len(lines), len(self.table.inputs) + lines.shape[1]):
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
        table, length = _compose(recipe.stages[axis]), lengths[axis]
        if recipe.transposed:
            table = _transposed(table)
        if recipe.stepwise and recipe.dtype == np.uint8:
            table = _quantized(table, recipe.stepwise)
        if not (table.picks(length) and np.array_equal(table.inputs, range(recipe.shape[axis]))):
            yield _Pass(axis, length, table)


# Items to float64 and back.


def _load(array: NDArray[Any], dtype: np.dtype[Any]) -> _Reals:
    if dtype == BFLOAT16:
        array = (array.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    return array.astype(np.float64)


def _store(values: _Reals, dtype: np.dtype[Any]) -> NDArray[Any]:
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

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._passes = list(_passes(recipe))
        self._unscaled = bool(np.all(recipe.gain == 1) and np.all(recipe.offset == 0))
        self._copies = (
            recipe.dtype == recipe.out_dtype
            and self._unscaled
            and recipe.floor is None
            and not recipe.bits
            and all(one.table.picks(one.length) for one in self._passes)
        )
        self.nbytes: int = sum(column.nbytes for one in self._passes for column in one.table)

    def describe(self) -> list[str]:
        """One line per pass, in order: its axis, strategy and arithmetic."""
        method = "gather, copy" if self._copies else "sparse product, float64"
        return [f"axis {one.axis}: {method}" for one in self._passes]

    def run(
        self,
        array: NDArray[Any],
        out: NDArray[Any] | None,
        threads: int,
        clamp: tuple[float, float] | None,
    ) -> NDArray[Any]:
        """Resize `array` into `out`, or into a new C-ordered array, and return that."""
        recipe = self._recipe
        if out is None:
            out = np.empty(recipe.out_shape, recipe.out_dtype)
        array = _viewed("array", array, recipe.shape, recipe.dtype)
        target = _viewed("out", out, recipe.out_shape, recipe.out_dtype)
        if self._copies and clamp is None:
            for one in self._passes:
                array = array.take(one.table.inputs, axis=one.axis)
            target[...] = array
        elif out.size:
            with np.errstate(all="ignore"):
                target[...] = self._compute(array, clamp)
        return out

    def _compute(self, array: NDArray[Any], clamp: tuple[float, float] | None) -> NDArray[Any]:
        recipe = self._recipe
        if array.dtype.kind == "b":
            array = array.view(np.uint8)
        if recipe.bits:
            spare = array.dtype.type(8 * array.itemsize - recipe.bits)
            array = (array << spare) >> spare
        values = _load(array, recipe.dtype)
        if recipe.floor is not None:
            values = np.maximum(values, recipe.floor)
        for one in self._passes:
            values = one.apply(values, recipe.cval.real)
            if recipe.stepwise:
                limits = np.iinfo(array.dtype)
                values = np.clip(
                    np.trunc(values + np.copysign(0.5, values)), limits.min, limits.max
                )
        if not self._unscaled:
            values = values * self._per_channel(recipe.gain) + self._per_channel(recipe.offset)
        if clamp is not None:
            values = np.clip(values, *clamp)
        result = _store(np.asarray(values), recipe.out_dtype)
        if self._unscaled and all(
            a.dtype.kind in "iu" and a.itemsize == 8 for a in (array, result)
        ):
            self._restore_flat(array, values, result, clamp)
        return result

    def _per_channel(self, factor: float | _Reals) -> float | _Reals:
        if np.ndim(factor) == 0:
            return factor
        shape = [1] * len(self._recipe.shape)
        shape[self._recipe.channel_axis] = -1
        return np.reshape(factor, shape)

    def _restore_flat(
        self,
        array: NDArray[Any],
        values: _Reals,
        result: NDArray[Any],
        clamp: tuple[float, float] | None,
    ) -> None:
        """Give an output whose inputs are all one integer that integer: float64 has 53 bits."""
        low = high = array.astype(array.dtype.newbyteorder("="))
        cval = _store(np.asarray(self._recipe.cval.real, np.float64), low.dtype)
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
