"""Which backends this machine can run, and which one a call gets."""

import contextlib
import functools
import importlib
import os
import warnings
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._model._recipe import Recipe, Stage

if TYPE_CHECKING:
    from .._native._engine import Engine, Outline
    from ..reference import Reference
    from ._cuda import CudaEngine

_KNOWN = ("avx512", "avx2", "sse41", "neon", "scalar", "reference", "cuda")
CUDA_EXTENSION = "cyresample._native._cuda_engine"
_FORCED = os.environ.get("CYRESAMPLE_BACKEND") or None

try:
    import cyresample._native._engine as _engine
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

with contextlib.suppress(ImportError):  # threadpoolctl is optional.
    from . import _threadpoolctl  # noqa: F401


def backends() -> list[str]:
    """List the backends that this machine can run, fastest first.

    Calls use the first, unless ``backend=`` or the environment variable ``CYRESAMPLE_BACKEND``
    (read at import) names another. "cuda" comes last, since it is the default only for arrays that
    are on a GPU already. In a build with CUDA, asking starts the driver.

    Examples
    --------
    >>> {"scalar", "reference"} <= set(backends())
    True
    """
    return [*_AVAILABLE] if cuda_obstacle() else [*_AVAILABLE, "cuda"]


def cuda_extension() -> ModuleType:
    return importlib.import_module(CUDA_EXTENSION)


@functools.cache
def cuda_obstacle() -> str | None:
    """Why "cuda" cannot run here, if it cannot."""
    try:
        return None if cuda_extension().device_count() else "there is no CUDA device"
    except ModuleNotFoundError:
        return "cyresample was built without CYRESAMPLE_CUDA"
    except (ImportError, MemoryError, RuntimeError) as error:
        return str(error)


def choose(backend: str | None) -> str:
    """The backend that serves a request; never a substitute for one that was named."""
    name = _FORCED if backend is None else backend
    if name is None:
        return _AVAILABLE[0]
    if name in _AVAILABLE or (name == "cuda" and not cuda_obstacle()):
        return name
    argument = "CYRESAMPLE_BACKEND" if backend is None else "backend"
    problem = "cannot run here" if name in _KNOWN else "is unknown"
    if name == "cuda":
        problem += f" ({cuda_obstacle()})"
    raise ValueError(f"{argument} {name!r} {problem}; this machine has {backends()}")


def for_device(name: str, backend: str | None) -> str:
    """The backend for an argument that is on a GPU. It is never copied to the host."""
    if backend not in (None, "cuda"):
        raise ValueError(f"{name} is on a GPU, which backend {backend!r} cannot read")
    if obstacle := cuda_obstacle():
        raise ValueError(f"{name} is on a GPU, but {obstacle}")
    return "cuda"


def compile_recipe(recipe: Recipe, backend: str) -> "Engine | Reference | CudaEngine":
    if backend == "cuda":
        from ._cuda import CudaEngine

        return CudaEngine(recipe)
    if backend == "reference":
        from ..reference import Reference

        return Reference(recipe)
    return _engine.Engine(recipe, backend)


def compile_all(recipes: list[Recipe], backend: str, threads: int) -> list[Any]:
    """An engine for each recipe, as far as the first that has an error in its place."""
    if backend not in ("reference", "cuda"):
        return _engine.compile_all(recipes, backend, threads)
    engines: list[Any] = []
    for recipe in recipes:
        try:
            engines.append(compile_recipe(recipe, backend))
        except Exception as error:
            return [*engines, error]
    return engines


def run_all(
    tasks: tuple[tuple[Any, NDArray[Any], NDArray[Any]], ...], backend: str, threads: int
) -> None:
    """Run each engine from its first array into its second. Both are on the host."""
    if backend not in ("reference", "cuda"):
        return _engine.run_all(tasks, threads)
    for engine, array, out in tasks:
        engine.run(array, out, 1, None)


def outline(recipe: Recipe, backend: str) -> "Outline | Reference":
    """What windows of a recipe's result are cut from, on the host."""
    if backend == "reference":
        from ..reference import Reference

        return Reference(recipe)
    return _engine.Outline(recipe, backend)


def vote(
    labels: NDArray[Any],
    out: NDArray[Any],
    axes: tuple[tuple[int, int, int], ...],
    threads: int,
    backend: str,
) -> None:
    """Fill `out`, a window of a majority vote. `axes` are as in `_engine.vote`."""
    if backend == "reference":
        from ..reference import majority

        out[...] = majority(labels, out.shape, axes)
    else:
        _engine.vote(labels, out, axes, threads, backend)


def matrix(stages: tuple[Stage, ...], backend: str) -> NDArray[np.float64]:
    """The dense weights of one axis, as that backend derives them."""
    if backend == "reference":
        from .. import reference

        return reference.matrix(stages)
    return _engine.matrix(stages)
