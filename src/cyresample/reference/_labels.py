"""The majority vote in plain NumPy, from its definition. It shares no logic with the C code."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray


def majority(
    labels: NDArray[Any], shape: tuple[int, ...], axes: tuple[tuple[int, int, int], ...]
) -> NDArray[Any]:
    """For each output of an array of `shape`, the smallest of the ids that cover most of it.

    That array may be a window, and `labels` the cells under it. For each axis, `axes` has the
    lengths of the whole input and of the whole output, and the window's first output.
    """
    ids, owners, areas = labels, np.zeros(1, np.intp), np.ones(1, np.int64)
    for axis, length in enumerate(shape):
        cells, outputs, lengths = _pieces(*axes[axis], length)
        ids = ids.take(cells, axis)
        owners = np.add.outer(owners * length, outputs).ravel()
        areas = np.outer(areas, lengths).ravel()
    ids = ids.ravel()

    # Add up the pieces of each id in each output.
    order = np.lexsort((ids, owners))
    ids, owners = ids[order], owners[order]
    starts = np.flatnonzero(np.r_[True, (ids[1:] != ids[:-1]) | (owners[1:] != owners[:-1])])
    ids, owners, votes = ids[starts], owners[starts], np.add.reduceat(areas[order], starts)

    # The sort is stable, so ids with equal votes stay in rising order.
    ranked = ids[np.lexsort((-votes, owners))]
    winners: NDArray[Any] = ranked[np.searchsorted(owners, np.arange(math.prod(shape)))]
    return winners.reshape(shape)


def _pieces(source: int, length: int, start: int, count: int) -> tuple[NDArray[Any], ...]:
    """Cut an axis at the edges of both grids: each piece's cell, output and whole length."""
    span = math.lcm(source, length)
    cell, step = span // source, span // length
    low, high = start * step, (start + count) * step
    first = low // cell
    edges = np.union1d(np.arange((first + 1) * cell, high, cell), np.arange(low, high + 1, step))
    return edges[:-1] // cell - first, edges[:-1] // step - start, np.diff(edges)
