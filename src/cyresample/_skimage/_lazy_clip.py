"""scikit-image's `clip` for a Dask array, whose range is known only once all of it is read."""

from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.graph_manipulation import bind
from dask.tokenize import tokenize
from numpy.typing import NDArray

from .._chunked._graph import resized
from .._chunked._source import Chunks
from .._chunked._windows import Mixing
from ._clip import Clip, clip_in_place


def clipped(array: Any, windows: Mixing, clip: Clip, chunks: Chunks, out: Any) -> Any:
    """The input is read twice: waiting for the range would keep the whole result in memory."""
    ranges = [_extremes(array)]
    if clip.cval is not None:
        ranges.append(_extremes(resized(array, windows, None)))
    token = tokenize(array.name, windows, clip.cval)
    bounds = dask.delayed(_bounds)(clip, *ranges, dask_key_name=f"range-{token}")
    result = resized(bind(array, bounds, seed=token), windows, chunks, out)
    return result.map_blocks(_clipped, bounds, meta=result._meta)


def _extremes(array: Any) -> list[Any]:
    return [
        da.reduction(array, extreme.reduce, extreme.reduce, dtype=array.dtype.type)
        for extreme in (np.fmin, np.fmax)
    ]


def _bounds(clip: Clip, *ranges: list[Any]) -> tuple[float, float]:
    image, *result = ([np.asarray(value).item() for value in pair] for pair in ranges)
    low, high = clip.bounds(*image)
    return clip.widened(low, high, *result[0]) if result else (low, high)


def _clipped(block: NDArray[Any], bounds: tuple[float, float]) -> NDArray[Any]:
    block = block.copy()
    clip_in_place(block, *bounds)
    return block
