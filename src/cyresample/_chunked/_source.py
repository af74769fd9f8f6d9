"""An argument that is lazy, stored or labelled, and the way to a result of its kind."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from .._arguments._scalars import entries
from .._arrays._admission import as_array
from .._arrays._extras import is_a, needing
from .._model._geometry import Line
from .._running._program import Program

if TYPE_CHECKING:
    from ._windows import Windows

#: As `dask.array.rechunk` takes them.
Chunks = int | Literal["auto"] | Sequence[Any] | Mapping[Any, Any] | None
#: With a NumPy array, no chunks and an `out` of these types, a call need not ask `as_source`.
PLAIN_OUT = (type(None), np.ndarray)


def is_stored(value: object) -> bool:
    return is_a(value, "zarr", "Array") or is_a(value, "h5py", "Dataset")


def as_source(name: str, value: Any, out: object, chunks: Chunks) -> "Source | None":
    """The argument `name` as a source, or None if the call is an ordinary one."""
    if is_a(value, "xarray", "DataArray"):
        # Until its values are asked for, a variable that was opened from a file reads by slices.
        on_disk = value.chunks is None and not value.variable._in_memory
        return Source(value.variable if on_disk else value.data, chunks, value)
    if is_a(value, "dask.array", "Array") or is_stored(value):
        return Source(value, chunks)
    if chunks is None and not is_stored(out):
        return None
    if not isinstance(value, np.ndarray | list | tuple):
        raise TypeError(
            f"with chunks, or a stored out, {name} must be an array of NumPy, Dask, Zarr, h5py "
            f"or xarray, not {type(value).__name__}"
        )
    return Source(as_array(name, value), chunks)


class Source:
    """It passes for a NumPy array until it comes to be resized."""

    def __init__(self, data: Any, chunks: Chunks, labelled: Any = None) -> None:
        self.data, self.labelled = data, labelled
        self.shape: tuple[int, ...] = data.shape
        self.dtype: np.dtype[Any] = np.dtype(data.dtype)
        self.ndim, self.size = len(self.shape), math.prod(self.shape)
        if self.size != self.size:
            raise ValueError("the Dask array's shape is unknown: call compute_chunk_sizes() first")
        if isinstance(chunks, Mapping):
            chunks = {self.axis(key): entry for key, entry in chunks.items()}
        self.chunks = chunks

    # Arguments that name dimensions.

    def axis(self, key: Any) -> Any:
        """The index for a dimension's name. Anything else is for the caller to check."""
        dimensions = () if self.labelled is None else self.labelled.dims
        if isinstance(key, str) and dimensions and key not in dimensions:
            raise ValueError(f"the array has no dimension {key!r}; it has {dimensions}")
        return dimensions.index(key) if isinstance(key, str) and dimensions else key

    def on_axes(self, axes: Any, *values: Any) -> tuple[Any, ...]:
        """`axes` as indices, and `values` with an entry for each in place of a mapping."""
        mappings = [value for value in values if isinstance(value, Mapping)]
        if axes is not None:
            axes = tuple(map(self.axis, entries(axes) or (axes,)))
        elif mappings:
            axes = tuple(map(self.axis, mappings[0]))
        if any(set(map(self.axis, mapping)) != set(axes) for mapping in mappings):
            raise ValueError(f"the arguments name different dimensions: {mappings}, axes {axes}")
        return axes, *[self._listed(value, dict.fromkeys(axes or ())) for value in values]

    def on_all(self, value: Any, defaults: Sequence[Any], without: int | None = None) -> Any:
        """For a mapping, an entry for every axis but `without`."""
        return self._listed(value, {a: x for a, x in enumerate(defaults) if a != without})

    def _listed(self, value: Any, defaults: dict[int, Any]) -> Any:
        if not isinstance(value, Mapping):
            return value
        given = {self.axis(key): entry for key, entry in value.items()}
        if not given.keys() <= defaults.keys():
            raise ValueError(f"{value!r} names a dimension that cannot be resized")
        return tuple((defaults | given).values())

    # Results.

    def blocks(self, named: bool = True, windows: "Windows | None" = None) -> Any:
        """The data as a Dask array. A name that follows from the values can be slow to find."""
        with needing("dask"):
            from ._stores import read
        return read(self.data, named, windows)

    def resize(
        self,
        directly: Callable[[Any, Any], Any],
        windows: "Windows",
        lines: dict[int, Line],
        out: Any,
        lazily: Callable[[Any, Any, Chunks, Any], Any] | None = None,
    ) -> Any:
        """With ``directly(array, out)`` if possible. `lazily` takes the place of `resized`."""
        if isinstance(self.data, np.ndarray) and self.chunks is None and not is_stored(out):
            result = directly(self.data, out)
        else:
            lazy = out is None and (
                self.chunks is not None or is_a(self.data, "dask.array", "Array")
            )
            with needing("dask"):
                from ._graph import resized
                from ._stores import write
            result = (lazily or resized)(self.blocks(lazy, windows), windows, self.chunks, out)
            result = result if lazy else write(result, out, self.data)
        if self.labelled is None or out is not None:
            return result
        from ._xarray import relabelled

        return relabelled(self.labelled, result, lines)

    def resample(
        self,
        program: Program,
        lines: dict[int, Line],
        out: Any,
        threads: int | None,
        backend: str | None,
    ) -> Any:
        from ._windows import Mixing

        windows = Mixing(program.recipe, backend, threads)
        return self.resize(lambda a, o: program.run(a, o, threads), windows, lines, out)
