"""Arrays that are not simply in memory: those of Dask, Zarr, HDF5 and xarray.

    _source.py    what the public functions see of such an argument
    _windows.py   any part of a result, from the inputs that it reads
    _blocks.py    which blocks hold those inputs, and what a task does with them
    _graph.py     the Dask graph, and the size of its tasks
    _stores.py    reading and writing arrays on disk
    _xarray.py    dimension names and coordinates

Only the first is imported with the package.
"""

from ._source import PLAIN_OUT, Chunks, Source, as_source

__all__ = ["PLAIN_OUT", "Chunks", "Source", "as_source"]
