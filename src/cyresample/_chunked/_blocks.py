"""Which blocks of the input each tile of the result reads, and what a task does with them.

The plain way is to gather a tile's inputs from its blocks. That copies them all, and a block stays
in memory until its last neighbour has been read. So when an array shrinks, each block is first
condensed on its own, into:

- its *core*, the outputs that read no other block;
- its *rims*, the thin slices that are read by the *seams*, the outputs between the cores.

A tile is then put together from cores, and from seams that are computed from rims.
"""

import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._arrays._admission import as_array
from ._windows import Indices, Reads, Windows

Span = tuple[int, int]
#: The lengths of the blocks along each axis.
Grid = tuple[tuple[int, ...], ...]
#: A block's core, and its rims by axis and seam.
_Condensed = tuple[NDArray[Any] | None, dict[tuple[int, Span], NDArray[Any]]]


class _Part(NamedTuple):
    """Along one axis, the inputs that a block has for some outputs."""

    block: int
    taken: slice | Indices  #: Their places in the block.
    put: slice  #: Their places among all the inputs of those outputs.


class Division:
    """One axis, with its inputs in blocks and its outputs in tiles."""

    def __init__(self, reads: Reads | None, blocks: Sequence[int], tiles: Sequence[int]) -> None:
        self.reads = reads
        self.edges = np.cumsum([0, *blocks])
        self.tiles = list(itertools.pairwise(itertools.accumulate(tiles, initial=0)))
        self.inputs = functools.cache(self._inputs)

    def _inputs(self, span: Span) -> tuple[Indices, list[_Part]]:
        """The inputs that these outputs read, in rising order, and where they are."""
        if self.reads is None:
            held = np.arange(*span)
        else:
            starts, counts = (column[slice(*span)] for column in self.reads)
            held = _union(starts, starts + counts, self.edges[-1])
        cuts = np.searchsorted(held, self.edges)
        parts = []
        for block in np.flatnonzero(np.diff(cuts)).tolist():
            put = slice(*cuts[block : block + 2].tolist())
            taken = held[put] - self.edges[block]
            run = slice(int(taken[0]), int(taken[-1]) + 1)
            parts.append(_Part(block, run if run.stop - run.start == len(taken) else taken, put))
        return held, parts

    def window(self, span: Span, held: Indices) -> tuple[int, int, Indices | None]:
        return span[0], span[1] - span[0], None if self.reads is None else held

    @functools.cached_property
    def cores(self) -> dict[int, Span]:
        """For each block that has one, the longest run of outputs that read only that block."""
        if self.reads is None:
            return dict(enumerate(itertools.pairwise(self.edges.tolist())))
        starts, counts = self.reads
        first, last = np.searchsorted(self.edges, [starts, starts + counts - 1], "right") - 1
        owners = np.where(first == last, first, -1)
        changes = np.flatnonzero(np.diff(owners, prepend=-2, append=-2)).tolist()
        runs = sorted(itertools.pairwise(changes), key=lambda run: run[1] - run[0])
        return {int(owners[run[0]]): run for run in runs if owners[run[0]] >= 0}

    @functools.cached_property
    def seams(self) -> list[list[Span]]:
        """For each tile, the runs of its outputs that are in no core."""
        seams = []
        for start, stop in self.tiles:
            blocks = [part.block for part in self.inputs((start, stop))[1]]
            cores = sorted(filter(None, (self.overlap(block, (start, stop)) for block in blocks)))
            edges = [start, *itertools.chain(*cores), stop]
            seams.append([(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b])
        return seams

    @functools.cached_property
    def rims(self) -> dict[int, list[tuple[Span, _Part]]]:
        """For each block, the seams that read it."""
        rims: dict[int, list[tuple[Span, _Part]]] = {}
        for seam in itertools.chain(*self.seams):
            for part in self.inputs(seam)[1]:
                rims.setdefault(part.block, []).append((seam, part))
        return rims

    def overlap(self, block: int, tile: Span) -> Span | None:
        """The outputs of a tile that are in a block's core."""
        core = self.cores.get(block, (0, 0))
        start, stop = max(core[0], tile[0]), min(core[1], tile[1])
        return (start, stop) if start < stop else None

    def shares(self) -> tuple[float, float]:
        """The length of the cores and that of the rims, over that of the blocks that are read."""
        read = int(np.diff(self.edges)[list(self.cores.keys() | self.rims.keys())].sum())
        cores = sum(stop - start for start, stop in self.cores.values())
        rims = sum(len(self.inputs(seam)[0]) for seam in itertools.chain(*self.seams))
        return cores / read, rims / read


def _union(starts: Indices, stops: Indices, period: int) -> Indices:
    """The integers that lie in any of some ranges, modulo `period`."""
    order = np.argsort(starts, kind="stable")
    starts, stops = starts[order], np.maximum.accumulate(stops[order])
    starts[1:] = np.maximum(starts[1:], stops[:-1])
    lengths = stops - starts
    union: Indices = np.repeat(stops - lengths.cumsum(), lengths) + np.arange(lengths.sum())
    return np.unique(union % period) if stops[-1] > period else union


class Layout:
    """A resize, with its input in `blocks` of type `dtype` and its result in `tiles`.

    It is a single node of the graph, on which every task depends. Its methods are the tasks.
    """

    def __init__(self, windows: Windows, dtype: np.dtype[Any], blocks: Grid, tiles: Grid) -> None:
        self.windows, self.dtype, self.blocks, self.tiles = windows, dtype, blocks, tiles

    def __reduce__(self) -> tuple[Any, ...]:
        return Layout, (self.windows, self.dtype, self.blocks, self.tiles)

    @functools.cached_property
    def axes(self) -> list[Division]:
        grids = enumerate(zip(self.blocks, self.tiles, strict=True))
        return [Division(self.windows.reads(axis), *lengths) for axis, lengths in grids]

    def condensed_share(self) -> float:
        """How much of a block's memory is still needed once it has been condensed."""
        cores, rims = zip(*[axis.shares() for axis in self.axes], strict=True)
        widening = self.windows.out_dtype.itemsize / max(self.dtype.itemsize, 1)
        return float(math.prod(cores) * widening + sum(rims))

    def blocks_of(self, tile: tuple[int, ...]) -> list[tuple[int, ...]]:
        """The blocks that a tile reads."""
        parts = [axis.inputs(axis.tiles[i])[1] for axis, i in zip(self.axes, tile, strict=True)]
        return list(itertools.product(*[[part.block for part in line] for line in parts]))

    def gather(self, tile: tuple[int, ...], *blocks: Any) -> NDArray[Any]:
        """A tile, from its blocks."""
        given = zip(self.blocks_of(tile), blocks, strict=True)
        spans, out = self._empty(tile)
        self._compute(out, spans, {index: self._checked(index, block) for index, block in given})
        return out

    def condense(self, index: tuple[int, ...], block: Any) -> _Condensed:
        block = self._checked(index, block)
        # The core comes first, because it brings the block into the cache in order.
        return self._core(index, block), {
            (a, seam): _copied(block[(slice(None),) * a + (part.taken,)])
            for a, axis in enumerate(self.axes)
            for seam, part in axis.rims.get(index[a], ())
        }

    def _core(self, index: tuple[int, ...], block: NDArray[Any]) -> NDArray[Any] | None:
        if any(i not in axis.cores for axis, i in zip(self.axes, index, strict=True)):
            return None
        window, region = [], []
        for axis, i in zip(self.axes, index, strict=True):
            held = axis.inputs(axis.cores[i])[0]
            # Inputs in between that are not read do no harm in a view.
            window.append(axis.window(axis.cores[i], np.arange(held[0], held[-1] + 1)))
            region.append(slice(held[0] - axis.edges[i], held[-1] + 1 - axis.edges[i]))
        core = np.empty([count for _, count, _ in window], self.windows.out_dtype)
        self.windows.fill(block[tuple(region)], core, tuple(window))
        return core

    def join(self, tile: tuple[int, ...], *blocks: _Condensed) -> NDArray[Any]:
        """A tile, from its condensed blocks."""
        given = dict(zip(self.blocks_of(tile), blocks, strict=True))
        spans, out = self._empty(tile)
        for index, (core, _) in given.items():
            places = list(zip(self.axes, index, spans, strict=True))
            common = [axis.overlap(i, span) for axis, i, span in places]
            if core is not None and all(common):
                out[_within(common, spans)] = core[
                    _within(common, [axis.cores[i] for axis, i, _ in places])
                ]
        # Each seam crosses the whole tile. Where two meet, both give the same values.
        for a, axis in enumerate(self.axes):
            for seam in axis.seams[tile[a]]:
                sheet = [*spans[:a], seam, *spans[a + 1 :]]
                rims = {i: rims[a, seam] for i, (_, rims) in given.items() if (a, seam) in rims}
                self._compute(out[_within(sheet, spans)], sheet, rims, a)
        return out

    def _empty(self, tile: tuple[int, ...]) -> tuple[list[Span], NDArray[Any]]:
        spans = [axis.tiles[i] for axis, i in zip(self.axes, tile, strict=True)]
        return spans, np.empty([stop - start for start, stop in spans], self.windows.out_dtype)

    def _compute(
        self,
        out: NDArray[Any],
        spans: list[Span],
        blocks: dict[tuple[int, ...], NDArray[Any]],
        cut_axis: int | None = None,
    ) -> None:
        """Along `cut_axis`, the `blocks` hold only what these outputs read."""
        held, lines = zip(*map(lambda axis, s: axis.inputs(s), self.axes, spans), strict=True)
        pieces = [
            (parts, _taken(blocks[tuple([part.block for part in parts])], parts, cut_axis))
            for parts in itertools.product(*lines)
        ]
        array = pieces[0][1]
        if len(pieces) > 1:
            array = np.empty([len(inputs) for inputs in held], self.dtype)
            for parts, piece in pieces:
                _copy(array[tuple([part.put for part in parts])], piece)
        self.windows.fill(array, out, tuple(map(Division.window, self.axes, spans, held)))

    def _checked(self, index: tuple[int, ...], block: Any) -> NDArray[Any]:
        """Dask does not check that a block is what its array says."""
        array = as_array("chunk", block)
        shape = tuple([lengths[i] for lengths, i in zip(self.blocks, index, strict=True)])
        if array.shape != shape:
            raise ValueError(f"chunk {index} has shape {array.shape}, but should have {shape}")
        if not np.can_cast(array.dtype, self.dtype):
            raise TypeError(f"chunk {index} has dtype {array.dtype}, but should have {self.dtype}")
        return array.astype(self.dtype, copy=False)


def _within(spans: Sequence[Any], outer: Sequence[Span]) -> tuple[slice, ...]:
    return tuple([slice(a - o, b - o) for (a, b), (o, _) in zip(spans, outer, strict=True)])


def _taken(block: NDArray[Any], parts: Sequence[_Part], cut_axis: int | None) -> NDArray[Any]:
    for axis, part in enumerate(parts):
        if axis != cut_axis:
            block = block[(slice(None),) * axis + (part.taken,)]
    return block


def _copied(array: NDArray[Any]) -> NDArray[Any]:
    copy = np.empty(array.shape, array.dtype)
    _copy(copy, array)
    return copy


def _copy(target: NDArray[Any], array: NDArray[Any]) -> None:
    """NumPy copies a short row far sooner as a single item."""
    if array.strides[-1] == array.itemsize and array.dtype.kind in "biufc":
        row = np.dtype((np.void, array.shape[-1] * array.itemsize))
        target, array = target.view(row), array.view(row)
    target[...] = array
