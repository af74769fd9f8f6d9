"""Refusing a job that is too large, before time and memory go into its tables."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

#: On one axis. It is CR_MAX_WEIGHTS, which the C code holds to by an exact count.
MAX_WEIGHTS = 1 << 29
TOO_MANY_WEIGHTS = f"the size and kernel need more than {MAX_WEIGHTS} weights on one axis"
NO_MEMORY_FOR_TABLES = "there is not enough memory for the weight tables"

#: Tables for axes up to this length take no time to speak of.
SHORT_AXIS = 1 << 16
#: Less than this is not worth a trial.
_LITTLE_BYTES = 1 << 26


def check_table(outputs: int, taps: float) -> None:
    """Refuse a table that has at least this many weights for each output."""
    if outputs * taps > MAX_WEIGHTS:
        raise ValueError(TOO_MANY_WEIGHTS)
    if not _fits(outputs * (32 + 8 * taps)):
        raise MemoryError(NO_MEMORY_FOR_TABLES)


def check_result(name: str, shape: Sequence[float], dtype: np.dtype[Any]) -> None:
    if not _fits(math.prod(shape) * dtype.itemsize):
        raise MemoryError(f"{name} gives the shape {tuple(shape)}, too large for memory")


def _fits(nbytes: float) -> bool:
    """Memory that is never written costs nothing."""
    try:
        return nbytes < _LITTLE_BYTES or np.empty(int(nbytes), np.uint8) is not None
    except (MemoryError, OverflowError, ValueError):
        return False
