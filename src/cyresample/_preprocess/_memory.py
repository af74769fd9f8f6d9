"""The two places where a batch and its images may lie: on the host, or on one GPU."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._arrays._admission import view_on_host
from .._model._dtypes import DType
from .._model._recipe import Recipe
from .._running import _backends, _threads
from .._running._device import DeviceArray, on_device
from .._running._memo import prepared

_Array = NDArray[Any]
#: An engine, what it reads and what it writes.
Task = tuple[Any, _Array, _Array]


class Paint(NamedTuple):
    """A pixel of the batch, for the padding."""

    values: tuple[float, ...]
    dtype: DType

    def recipe(self, shape: tuple[int, ...]) -> Recipe:
        """It turns any bytes into that pixel."""
        stages, offset = ((),) * len(shape), np.array(self.values)
        return Recipe(shape, np.dtype(np.uint8), self.dtype, stages, gain=0, offset=offset)


#: A frame, the rows and the columns that its image covers, and what the rest is to hold.
Padding = tuple[_Array, slice, slice, Paint]


def _margins(frame: _Array, rows: slice, columns: slice) -> Iterator[_Array]:
    for down, along in (
        (slice(rows.start), slice(None)),
        (slice(rows.stop, None), slice(None)),
        (rows, slice(columns.start)),
        (rows, slice(columns.stop, None)),
    ):
        if (margin := frame[..., down, along, :]).size:
            yield margin


class Host:
    def __init__(self, backend: str | None, threads: int | None) -> None:
        self.backend = _backends.choose(backend)
        self.threads = _threads.count(threads)

    def view(self, name: str, value: Any) -> _Array:
        """An array on the memory of a tensor, or of anything else that NumPy reads."""
        if on_device(name, value):
            raise TypeError(f"{name} is on a GPU, but images[0] is not")
        return view_on_host(name, value)

    def output(self, out: Any, shape: tuple[int, ...], dtype: DType) -> tuple[Any, _Array]:
        """The batch as the caller gets it, and as an array."""
        if out is None:
            out = np.empty(shape, dtype)
        is_foreign = hasattr(out, "__dlpack__") and not isinstance(out, np.ndarray)
        return out, self.view("out", out) if is_foreign else out

    def run(self, tasks: Sequence[Task], paddings: Sequence[Padding]) -> None:
        for frame, rows, columns, paint in paddings:
            # NumPy repeats a row much sooner than a pixel, if it is laid out as the frame's are.
            row = np.empty_like(frame[(0,) * (frame.ndim - 2)])
            row[...] = prepared(_pixel, paint)
            for margin in _margins(frame, rows, columns):
                margin[...] = row[: margin.shape[-2]]
        _backends.run_all(tuple(tasks), self.backend, self.threads)


def _pixel(paint: Paint) -> _Array:
    zeros = np.zeros(len(paint.values), np.uint8)
    return _backends.compile_recipe(paint.recipe(zeros.shape), "reference").run(
        zeros, None, 1, None
    )


class Gpu:
    """Its arrays are footprints, of which NumPy may take views but must read nothing."""

    threads = 1

    def __init__(self, first: DeviceArray, backend: str | None) -> None:
        self.backend = _backends.for_device(first.name, backend)
        self._first = first

    def view(self, name: str, value: Any) -> _Array:
        from .._running._cuda import footprint

        array = footprint(self._first.sibling(name, value))
        if array.dtype.char in "lLqQ":
            raise TypeError(f"{name} has dtype {array.dtype}, which is not resized on a GPU")
        return array

    def output(self, out: Any, shape: tuple[int, ...], dtype: DType) -> tuple[Any, _Array]:
        if out is None:
            with self._first.library.on(self._first.device):
                out = self._first.allocate(shape, dtype)
        return out, self.view("out", out)

    def run(self, tasks: Sequence[Task], paddings: Sequence[Padding]) -> None:
        from .._running._cuda import queue_together

        painting = []
        for frame, rows, columns, paint in paddings:
            for margin in _margins(frame, rows, columns):
                source = np.broadcast_to(_first_byte(tasks[0][1]), margin.shape, subok=True)
                painting.append((prepared(_painter, paint, margin.shape), source, margin))
        queue_together([*tasks, *painting], self._first)


def _first_byte(array: _Array) -> _Array:
    return array[(0,) * array.ndim + (np.newaxis,)].view(np.uint8)[:1]


def _painter(paint: Paint, shape: tuple[int, ...]) -> Any:
    return _backends.compile_recipe(paint.recipe(shape), "cuda")


Memory = Host | Gpu


def memory_of(images: Any, backend: str | None, threads: int | None) -> Memory:
    """Where the first image lies."""
    threads = None if threads is None else _threads.checked(threads)
    first = images[0] if type(images) is list and images else images
    if type(first) is not np.ndarray and (array := on_device("images[0]", first)):
        return Gpu(array, backend)
    return Host(backend, threads)
