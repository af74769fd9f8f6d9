"""The Dask graph of a resize, and the size of its tasks."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import dask.array as da
import numpy as np
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import DataNode, Task, TaskRef
from dask.tokenize import tokenize

from .._arguments._scalars import axis_index
from .._running import _backends
from ._blocks import Grid, Layout
from ._source import Chunks
from ._stores import check_target, chunk_bytes, grain
from ._windows import Windows

#: Blocks are condensed if no more than this share of their memory is left ...
_WORTH_CONDENSING = 0.5
#: ... and they have at least this share of `chunk_bytes`. Below it, the extra tasks cost more.
_LEAST_CONDENSED = 1 / 512


def resized(array: Any, windows: Windows, chunks: Chunks, out: Any = None) -> Any:
    """The lazy result, in chunks that suit `out` if it is going there."""
    if _backends.choose(windows.backend) == "cuda":
        raise ValueError("backend 'cuda' cannot resize an array in chunks")
    windows.thread_count()
    if out is not None:
        check_target(out, windows.out_shape, windows.out_dtype)
    grid = _result_chunks(array, windows, chunks, out)

    # If even a few outputs read too much for one task, the axes take turns.
    few = math.prod(reach.span(2) for reach in _reaches(array, windows))
    steps = windows.steps() if few * array.itemsize > chunk_bytes() else ()
    for step in steps[:-1]:
        array = _in_tiles(array, step, _result_chunks(array, step, None, None))
    return _in_tiles(array, steps[-1] if steps else windows, grid).rechunk(grid, method="tasks")


class _Reach:
    """How far some consecutive outputs reach along one axis."""

    def __init__(self, windows: Windows, axis: int, length: int) -> None:
        reads = windows.reads(axis)
        self.moves, self._length = reads is not None, length
        self.taps = 1 if reads is None else int(reads[1].max())
        # The median, because a border that wraps makes one long step.
        steps = np.abs(np.diff(reads[0])) if reads else np.ones(1)
        self._step = float(np.minimum(steps, np.median(steps) + 1).mean()) if len(steps) else 0.0

    def span(self, outputs: int) -> float:
        return min((outputs - 1) * self._step + self.taps, self._length)


def _reaches(array: Any, windows: Windows) -> list[_Reach]:
    return [_Reach(windows, axis, length) for axis, length in enumerate(array.shape)]


def _halved(
    lengths: Sequence[int],
    fits: Callable[[list[int]], bool],
    excess: Callable[[int, int], float],
    uncut: Sequence[int],
) -> list[int]:
    """Halve the length with the most ``excess(axis, length)`` until they fit, or none is left."""
    lengths = list(lengths)
    while not fits(lengths):
        axes = [axis for axis, n in enumerate(lengths) if n > 1 and axis not in uncut]
        if not axes:
            break
        axis = max(axes, key=lambda axis: excess(axis, lengths[axis]))
        lengths[axis] = -(-lengths[axis] // 2)
    return lengths


def _result_chunks(array: Any, windows: Windows, chunks: Chunks, out: Any) -> Grid:
    """By default, of the input's chunk shape. They grow with an axis, up to Dask's usual size."""
    shape, dtype = windows.out_shape, windows.out_dtype
    axes = list(zip(array.chunksize, array.shape, shape, strict=True))
    limit = max(chunk_bytes(), math.prod(array.chunksize) * array.itemsize)
    lengths = _halved(
        [min(max(block, -(-block * m // n)), m) for block, n, m in axes],
        lambda lengths: math.prod(lengths) * dtype.itemsize <= limit,
        lambda _, length: length,
        windows.uncut_axes(),
    )
    wanted: Any = [
        blocks if (block, n) == (length, m) else length
        for blocks, (block, n, m), length in zip(array.chunks, axes, lengths, strict=True)
    ]
    if isinstance(chunks, tuple | list) and len(chunks) == len(shape):
        chunks = dict(enumerate(chunks))
    if isinstance(chunks, Mapping):
        for key, entry in chunks.items():
            axis = axis_index("chunks", key, len(shape))
            wanted[axis] = wanted[axis] if entry is None else entry
    elif chunks is not None:
        wanted = chunks
    try:
        grid = _normalized(wanted, shape, dtype)
    except (TypeError, ValueError, ZeroDivisionError) as error:
        raise ValueError(f"chunks {chunks!r} do not suit a result of {shape}: {error}") from None
    if units := grain(out):  # No two tasks may write to one chunk of a store.
        sizes = [max(max(line) // unit, 1) * unit for line, unit in zip(grid, units, strict=True)]
        return _normalized(sizes, shape, dtype)
    return grid


def _normalized(chunks: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Grid:
    grid = da.core.normalize_chunks(chunks, shape, dtype=dtype)
    grid = tuple([tuple([n for n in lengths if n > 0]) for lengths in grid])
    if tuple(map(sum, grid)) != shape:
        raise ValueError("their lengths must be positive")
    return grid


def _in_tiles(array: Any, windows: Windows, grid: Grid) -> Any:
    """The result in the chunks of `grid`, or in parts of them where one would read too much."""
    if uncut := windows.uncut_axes():
        array = array.rechunk(dict.fromkeys(uncut, -1), method="tasks")
        grid = tuple([(sum(line),) if a in uncut else line for a, line in enumerate(grid)])
    share = Layout(windows, array.dtype, array.chunks, grid).condensed_share()
    large = math.prod(array.chunksize) * array.itemsize >= _LEAST_CONDENSED * chunk_bytes()
    condenses = large and share <= _WORTH_CONDENSING

    reaches = _reaches(array, windows)
    room = 2 * chunk_bytes() / max(array.itemsize, 1) / (share if condenses else 1)
    lengths = _halved(
        [max(line) for line in grid],
        lambda lengths: math.prod(map(_Reach.span, reaches, lengths)) <= room,
        lambda axis, length: reaches[axis].span(length) - 2 * reaches[axis].taps,
        uncut,
    )
    tiles = tuple(map(_split, grid, lengths))
    if not condenses:  # A tile that lies along many blocks is given only its own part of each.
        narrow = [a for a, reach in enumerate(reaches) if not reach.moves and tiles[a] != grid[a]]
        parts = {a: _split(array.chunks[a], lengths[a]) for a in narrow}
        array = array.rechunk(parts, method="tasks")
    return _collection(array, Layout(windows, array.dtype, array.chunks, tiles), condenses)


def _split(lengths: Sequence[int], most: int) -> tuple[int, ...]:
    """Each length in nearly equal parts of at most `most`."""
    counts = [(n, -(-n // most)) for n in lengths]
    return tuple([(n + i) // count for n, count in counts for i in range(count)])


def _collection(array: Any, layout: Layout, condenses: bool) -> Any:
    token = tokenize(array.name, array.chunks, layout.windows, layout.tiles, condenses)
    name, plan, condensed = (f"{word}-{token}" for word in ("resample", "layout", "condense"))
    tasks: dict[Any, Any] = {plan: DataNode(plan, layout)}

    def add(key: tuple[Any, ...], method: Callable[..., Any], *inputs: tuple[Any, ...]) -> None:
        if key not in tasks:
            tasks[key] = Task(key, method, TaskRef(plan), key[1:], *map(TaskRef, inputs))

    for tile in itertools.product(*[range(len(line)) for line in layout.tiles]):
        blocks = layout.blocks_of(tile)
        if condenses:
            for block in blocks:
                add((condensed, *block), Layout.condense, (array.name, *block))
            add((name, *tile), Layout.join, *[(condensed, *block) for block in blocks])
        else:
            add((name, *tile), Layout.gather, *[(array.name, *block) for block in blocks])
    graph = HighLevelGraph.from_collections(name, tasks, [array])
    meta = np.empty((0,) * array.ndim, layout.windows.out_dtype)
    return da.Array(graph, name, layout.tiles, meta=meta)
