"""Finding what a call compiled the last time it had these arguments."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, Protocol, TypeVar, TypeVarTuple

import numpy as np

from ._cache import cache


class _Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


_Arguments = TypeVarTuple("_Arguments")
_Prepared = TypeVar("_Prepared", bound=_Sized)

_CONTAINERS = frozenset([tuple, list, np.ndarray])
_PLAIN = frozenset([type(None), bool, int, float, str])


def prepared(build: Callable[[*_Arguments], _Prepared], *arguments: *_Arguments) -> _Prepared:
    """``build(*arguments)``, from the cache if it is there.

    Equal arguments share an entry, and 2.0 equals 2: callers check what must be an integer.
    """
    key: Hashable = (build, arguments)
    try:
        job: _Prepared | None = cache.get(key)
    except TypeError:
        key = as_key((build, arguments))
        job = cache.get(key)
    if job is None:
        job = build(*arguments)
        if key is not None and is_lasting(arguments):
            cache.put(key, job, job.nbytes)
    return job


def as_key(values: tuple[Any, ...]) -> tuple[Any, ...] | None:
    """A key for values that hold lists or arrays, or None if they hold something else mutable."""
    key = _frozen(values)
    try:
        hash(key)
    except TypeError:
        return None
    return key


def is_lasting(values: Iterable[Any]) -> bool:
    """Whether values will mean the same next time. Tensors and iterators hash by identity."""
    for value in values:
        if isinstance(value, tuple | list):
            if not is_lasting(value):
                return False
        elif type(value) not in _PLAIN and not isinstance(value, np.generic | np.ndarray):
            kind = type(value)
            if hasattr(kind, "__array__") or hasattr(kind, "__next__"):
                return False
    return True


def _frozen(values: Any) -> tuple[Any, ...]:
    if type(values) is np.ndarray:
        items = _frozen(values.ravel().tolist()) if values.dtype.hasobject else values.tobytes()
        return np.ndarray, values.dtype, values.shape, items
    return tuple([_frozen(v) if type(v) in _CONTAINERS else v for v in values])
