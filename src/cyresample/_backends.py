"""Which backends this machine can run, and which one a call gets."""

import os
import warnings
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ._recipe import Recipe, Stage

if TYPE_CHECKING:
    from ._engine import Engine
    from .reference import Reference

_KNOWN = ("avx512", "avx2", "sse41", "neon", "scalar", "reference", "cuda")
_FORCED = os.environ.get("CYRESAMPLE_BACKEND") or None

try:
    import cyresample._engine as _engine
except ImportError as error:
    warnings.warn(
        f"cyresample's compiled extension cannot be loaded ({error}); "
        "the much slower NumPy reference serves in its place",
        RuntimeWarning,
        stacklevel=2,
    )
    _AVAILABLE = ["reference"]
else:
    _AVAILABLE = [*_engine.tiers(), "reference"]


def backends() -> list[str]:
    """List the backends that this machine can run, fastest first.

    Calls use the first, unless ``backend=`` or the environment variable ``CYRESAMPLE_BACKEND``
    (read at import) names another.

    Examples
    --------
    >>> backends()[-2:]
    ['scalar', 'reference']
    """
    return list(_AVAILABLE)


def choose(backend: str | None) -> str:
    """The backend that serves a request; never a substitute for one that was named."""
    name = _FORCED if backend is None else backend
    if name is None:
        return _AVAILABLE[0]
    if name in _AVAILABLE:
        return name
    argument = "CYRESAMPLE_BACKEND" if backend is None else "backend"
    problem = "cannot run here" if name in _KNOWN else "is unknown"
    raise ValueError(f"{argument} {name!r} {problem}; this machine has {_AVAILABLE}")


def compile_recipe(recipe: Recipe, backend: str) -> "Engine | Reference":
    if backend == "reference":
        from .reference import Reference

        return Reference(recipe)
    return _engine.Engine(recipe, backend)


def matrix(stages: tuple[Stage, ...], backend: str) -> NDArray[np.float64]:
    """The dense weights of one axis, as that backend derives them."""
    if backend == "reference":
        from . import reference

        return reference.matrix(stages)
    return _engine.matrix(stages)
