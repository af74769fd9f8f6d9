"""The weights of one axis, as a sparse matrix::

kernel -> a window of weights per output -> border -> product of the stages
"""

import dataclasses
import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._model._dtypes import Reals
from .._model._kernel import Kernel
from .._model._recipe import Sampling, Stage, Taps
from . import _filters

_Indices = NDArray[np.int64]

#: The input that stands for the "constant" border: each line gets `cval` as one last sample.
_CONSTANT = -1
#: Products held at once. It bounds temporary memory and does not change any result.
_BLOCK = 1 << 20


def _evaluate(kernel: Kernel, distances: Reals) -> Reals:
    if isinstance(kernel.function, str):
        kernel = dataclasses.replace(kernel, function=getattr(_filters, kernel.function))
    return kernel._weigh(distances)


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


def _sample(stage: Sampling, outputs: _Indices) -> tuple[_Indices, Reals]:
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


def _totals(weights: Reals, stage: Stage) -> Reals:
    totals: Reals = weights.sum(axis=1, keepdims=True)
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


def _weigh(stage: Stage, outputs: _Indices) -> tuple[_Indices, Reals]:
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


class Table(NamedTuple):
    """A sparse matrix, sorted by output. It holds no zero, so none can spread a NaN."""

    outputs: _Indices
    inputs: _Indices
    weights: Reals

    def part(self, which: slice | NDArray[np.bool_]) -> "Table":
        return Table(self.outputs[which], self.inputs[which], self.weights[which])

    def picks(self, length: int) -> bool:
        """Whether each of the `length` outputs is a copy of one input."""
        one_each = np.array_equal(self.outputs, np.arange(length))
        return one_each and bool(np.all((self.weights == 1) & (self.inputs != _CONSTANT)))

    def spans(self, source: int, length: int) -> tuple[_Indices, _Indices]:
        """The start and the size of the shortest run, round the axis, of each output's inputs."""
        outputs, inputs, _ = self.part(self.inputs != _CONSTANT)
        starts, counts = np.zeros(length, np.int64), np.ones(length, np.int64)
        # The run starts after the widest gap. The first input's gap leads back to the last.
        firsts = np.flatnonzero(np.diff(outputs, prepend=-1))
        lasts = np.flatnonzero(np.diff(outputs, append=length))
        gaps = np.diff(inputs, prepend=0)
        gaps[firsts] = inputs[firsts] + source - inputs[lasts]
        widest = np.lexsort((-gaps, outputs))[firsts]
        starts[outputs[widest]], counts[outputs[widest]] = inputs[widest], source + 1 - gaps[widest]
        return starts, counts

    def window(self, start: int, count: int, held: _Indices) -> "Table":
        """`count` outputs from `start` on, for an array of only the inputs `held`."""
        entries = slice(*np.searchsorted(self.outputs, [start, start + count]))
        outputs, inputs, weights = self.part(entries)
        places = np.where(inputs == _CONSTANT, _CONSTANT, np.searchsorted(held, inputs))
        return Table(outputs - start, places, weights)


def _added(*tables: Table) -> Table:
    """The sum of some tables, which may be in any order and repeat their entries."""
    outputs, inputs, weights = (np.concatenate(column) for column in zip(*tables, strict=True))
    keys = outputs * (inputs.max(initial=0) + 2) + inputs
    _, first, entry = np.unique(keys, return_index=True, return_inverse=True)
    sums = np.bincount(entry, weights).astype(np.float64)
    return Table(outputs[first], inputs[first], sums).part(sums != 0)


def blocks(count: int, cost: int) -> Iterator[slice]:
    size = max(_BLOCK // max(cost, 1), 1)
    return (slice(start, start + size) for start in range(0, count, size))


def _product(later: Table, stage: Stage) -> Table:
    """The matrix of `stage` followed by `later`. Only rows that `later` reads are weighed."""
    terms = [later.part(later.inputs == _CONSTANT)]
    later = later.part(later.inputs != _CONSTANT)
    for block in blocks(len(later.weights), _tap_count(stage)):
        part = later.part(block)
        inputs, weights = _weigh(stage, part.inputs)
        outputs = np.repeat(part.outputs, inputs.shape[1])
        products = part.weights[:, np.newaxis] * weights
        terms.append(_added(Table(outputs, inputs.ravel(), products.ravel())))
    return _added(*terms)


def compose(stages: tuple[Stage, ...]) -> Table:
    outputs = np.arange(stages[-1].length)
    identity = Table(outputs, outputs, np.ones(len(outputs)))
    with np.errstate(all="ignore"):
        table = functools.reduce(_product, reversed(stages), identity)
    if not np.isfinite(table.weights).all():
        raise ValueError("kernel weights of an output are not finite")
    return table


def matrix(stages: tuple[Stage, ...]) -> NDArray[np.float64]:
    """The dense (outputs, inputs) weights of one axis, without the constant border's share."""
    table = compose(stages)
    dense = np.zeros((stages[-1].length, stages[0].source + 1))
    dense[table.outputs, table.inputs] = table.weights
    return dense[:, :_CONSTANT].copy()


def transposed(table: Table) -> Table:
    outputs, inputs, weights = table.part(table.inputs != _CONSTANT)
    return _added(Table(inputs, outputs, weights))


def quantized(table: Table, rule: str) -> Table:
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
