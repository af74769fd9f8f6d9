"""The options that have one entry per resized axis."""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._scalars import axis_index, entries, finite, whole


def resized_axes(name: str, value: Any, axes: Any, rank: int) -> list[int]:
    """The axes that the argument `name` is for."""
    if not rank:
        raise ValueError("array has no axes to resize")
    if isinstance(value, Iterator):
        raise TypeError(f"{name} must be a number or a sequence, not the iterator {value!r}")
    if axes is None:
        given = entries(value)
        if given is not None and len(given) > rank:
            raise ValueError(f"{name} has {len(given)} entries, but the array has {rank} axes")
        indices = list(range(min(rank, 2) if given is None else len(given)))
    else:
        listed = entries(axes)
        indices = [axis_index("axes", a, rank) for a in ((axes,) if listed is None else listed)]
        if len(set(indices)) < len(indices):
            raise ValueError(f"axes names an axis twice: {axes!r}")
    if not indices:
        raise ValueError(f"{name} and axes name no axis to resize")
    return indices


def per_axis(name: str, value: Any, count: int) -> tuple[Any, ...]:
    """One entry for each of `count` axes. A single value is for them all."""
    given = entries(value)
    if given is None:
        return (value[()] if isinstance(value, np.ndarray) else value,) * count
    if len(given) != count:
        raise ValueError(f"{name} has {len(given)} entries, but axes has {count}")
    return given


def positive_lengths(name: str, value: Any, count: int) -> list[int]:
    lengths = [whole(name, entry) for entry in per_axis(name, value, count)]
    if min(lengths) <= 0:
        raise ValueError(f"{name} must be positive, not {value!r}")
    if max(lengths) > sys.maxsize:
        raise ValueError(f"{name} is too large: {value!r}")
    return lengths


def positive_scales(value: Any, count: int) -> list[float]:
    scales = [finite("scale", entry) for entry in per_axis("scale", value, count)]
    if min(scales) <= 0:
        raise ValueError(f"scale must be positive, not {value!r}")
    return scales


def boxes(box: Any, count: int) -> list[tuple[float, float]]:
    pairs = [entries(pair) for pair in entries(box) or ()]
    if count == 1 and pairs == [None, None]:
        pairs = [entries(box)]
    if len(pairs) != count or any(pair is None or len(pair) != 2 for pair in pairs):
        raise ValueError(f"box must hold one (start, stop) per resized axis, not {box!r}")
    return [(finite("box", pair[0]), finite("box", pair[1])) for pair in pairs if pair]
