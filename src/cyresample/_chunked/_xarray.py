"""A result as an `xarray.DataArray`, with its coordinates at the new samples."""

from typing import Any

import numpy as np
import xarray
from numpy.typing import NDArray

from .._model._geometry import Line


def relabelled(source: Any, data: Any, lines: dict[int, Line]) -> Any:
    """`lines` say where the samples of `data` lie in `source`."""
    if data.ndim != source.ndim:
        raise ValueError("output_shape cannot add dimensions to a DataArray: they have no names")
    positions = {}
    for axis, line in lines.items():
        at = line.to_input(np.arange(data.shape[axis], dtype=np.float64))
        if not np.array_equal(at, np.arange(source.shape[axis])):
            positions[source.dims[axis]] = at

    # Names and the like cannot be interpolated, so they are those of the nearest sample.
    nearest = {
        dimension: np.floor(at + 0.5).clip(0, source.sizes[dimension] - 1).astype(np.intp)
        for dimension, at in positions.items()
    }
    coordinates = source.coords.to_dataset().isel(nearest, missing_dims="ignore")
    for name, coordinate in source.coords.items():
        variable, moved = coordinate.variable, positions.keys() & set(coordinate.dims)
        if moved and _is_continuous(source, name):
            for dimension in sorted(moved, key=variable.dims.index):
                variable = _interpolated(variable, dimension, positions[dimension])
            coordinates = coordinates.assign_coords({name: variable})
    if chunks := getattr(data, "chunks", None):  # xarray wants lazy coordinates to match.
        grid = dict(zip(source.dims, chunks, strict=True))
        for name, variable in dict(coordinates.variables).items():
            if variable.chunks:
                matching = variable.chunk({d: grid[d] for d in variable.dims})
                coordinates = coordinates.assign_coords({name: matching})
    return xarray.DataArray(data, coordinates.coords, source.dims, source.name, dict(source.attrs))


def _is_continuous(source: Any, name: Any) -> bool:
    is_level = name in source.xindexes and source.xindexes.is_multi(name)
    return source[name].dtype.kind in "iufmM" and not is_level


def _interpolated(variable: Any, dimension: Any, at: NDArray[np.float64]) -> Any:
    """Linear between the samples, and beyond them along the line through the last two."""
    if zone := getattr(variable.dtype, "tz", None):  # NumPy's times have none.
        plain = xarray.Variable(dimension, variable.to_index().tz_convert(None))
        times = _interpolated(plain, dimension, at).to_index().tz_localize("UTC")
        return xarray.Variable(dimension, times.tz_convert(zone), dict(variable.attrs))
    last, kind = variable.sizes[dimension] - 1, variable.dtype.kind
    below = np.floor(at).clip(0, max(last - 1, 0)).astype(np.intp)
    dtype = np.result_type(variable.dtype, f"{kind}8[us]" if kind in "mM" else np.float64)
    values = variable.to_base_variable().astype(dtype)
    low, high = (values.isel({dimension: i}) for i in (below, np.minimum(below + 1, last)))
    result = low + (high - low) * xarray.Variable(dimension, at - below)
    result = result.astype(variable.dtype) if kind == "f" else result
    result.attrs = dict(variable.attrs)
    return result
