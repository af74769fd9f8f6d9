"""The "cuda" backend."""

from collections.abc import Iterable
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._model._recipe import Clamp, InputRange, Recipe
from .._native._engine import Engine
from . import _backends
from ._device import DeviceArray
from ._out import check_out

if TYPE_CHECKING:
    from .._native._cuda_engine import Call

_Layout = tuple[int, tuple[int, ...]]  #: An address, and strides in bytes.
_BYTE = np.dtype(np.uint8)


class CudaEngine:
    """A recipe for real numbers or plain bytes, for arrays on any device or on the host."""

    useful_threads = 1

    def __init__(self, recipe: Recipe) -> None:
        if recipe.blend:
            raise ValueError("nan='omit', alpha and linear_light are not supported on a GPU")
        self._extension = _backends.cuda_extension()
        self._recipe, self._out_shape = recipe, recipe.out_shape
        self._engine = Engine(recipe, None)
        self._tables = self._extension.Tables(self._engine)
        self.nbytes: int = self._engine.nbytes + self._tables.nbytes

    def describe(self) -> list[str]:
        # A pass's strategy is the CPU's affair.
        return [line.replace("across, ", "") for line in self._engine.describe()]

    def run(self, array: Any, out: Any, threads: int, clamp: Clamp | None) -> Any:
        if isinstance(array, DeviceArray):
            return self.queue(array, out, clamp, None)
        source = np.require(array, self._recipe.dtype, ["C_CONTIGUOUS", "ALIGNED"])
        result = np.empty(self._out_shape, self._recipe.out_dtype)
        layouts = [(each.ctypes.data, each.strides) for each in (source, result)]
        self._call(layouts[0], layouts[1], clamp, None).run_from_host(source.nbytes, result.nbytes)
        if out is None:
            return result
        out[...] = result
        return out

    def queue(
        self, array: DeviceArray, out: Any, clamp: Clamp | None, clip: InputRange | None
    ) -> Any:
        """Put the work on the current stream of the array's library and device.

        The library's allocator reuses memory in the order of that stream, so the scratch array may
        be dropped before the kernels have run.
        """
        recipe = self._recipe
        if array.shape != recipe.shape or array.dtype != recipe.dtype:
            raise ValueError(f"{array.name} does not have the planned shape and dtype")
        with array.library.on(array.device):
            source, _ = _locate(array.name, array.owner, array.dtype)
            if out is None:
                out = array.allocate(self._out_shape, recipe.out_dtype)
                target, _ = _locate("out", out, recipe.out_dtype)
            else:
                given = array.sibling("out", out)
                target, read_only = _locate("out", out, given.dtype)
                footprints = _footprint(given, target, read_only), _footprint(array, source, True)
                check_out(*footprints, self._out_shape, recipe.out_dtype)
            call = self._call(source, target, clamp, clip)
            address = 0
            if size := call.scratch_bytes():
                scratch = array.allocate((size,), _BYTE)
                (address, _), _ = _locate("scratch", scratch, _BYTE)
            call.queue(array.device, array.library.stream(), address)
        return out

    def _call(
        self, source: _Layout, target: _Layout, clamp: Clamp | None, clip: InputRange | None
    ) -> "Call":
        call: Call = self._extension.Call(self._tables, source, target, clamp, clip)
        if not call.is_supported():
            dtype, out_dtype = self._recipe.dtype, self._recipe.out_dtype
            wide = out_dtype if out_dtype.char in "lLqQ" else dtype
            raise TypeError(
                f"dtype {wide} is only copied on a GPU: it needs kernel='nearest', "
                "with no conversion, clamp or bits"
            )
        return call


def queue_together(
    tasks: Iterable[tuple[CudaEngine, NDArray[Any], NDArray[Any]]], beside: DeviceArray
) -> None:
    """Run each engine from one view of a `footprint` into another, all in one launch."""
    calls = tuple(
        engine._call(
            (source.ctypes.data, source.strides), (out.ctypes.data, out.strides), None, None
        )
        for engine, source, out in tasks
    )
    with beside.library.on(beside.device):
        _backends.cuda_extension().queue_together(calls, beside.device, beside.library.stream())


def footprint(array: DeviceArray) -> NDArray[Any]:
    """What NumPy needs to take views of an array on a GPU. Nothing may read or write it."""
    with array.library.on(array.device):
        return _footprint(array, *_locate(array.name, array.owner, array.dtype))


def _locate(name: str, owner: Any, dtype: np.dtype[Any]) -> tuple[_Layout, bool]:
    """Where an array lies, and whether it is read-only."""
    # -1 asks for no synchronisation: the kernels go on the producer's own stream.
    try:
        capsule = owner.__dlpack__(stream=-1, max_version=(1, 0))
    except TypeError:  # A producer from before DLPack 1.0.
        capsule = owner.__dlpack__(stream=-1)
    address, strides, read_only = _backends.cuda_extension().unpack(capsule)
    if address % dtype.itemsize:
        raise ValueError(f"{name} is not aligned to its item size")
    return (address, strides), read_only


class _Footprint(np.ndarray[Any, Any]):
    """Device memory described to NumPy, which can tell whether arrays overlap. It is never read."""

    __repr__ = __str__ = object.__repr__


def _footprint(array: DeviceArray, layout: _Layout, read_only: bool) -> NDArray[Any]:
    interface = {
        "version": 3,
        "shape": array.shape,
        "typestr": f"|V{array.dtype.itemsize}",
        "data": (layout[0] or array.dtype.itemsize, read_only),  # An empty array has no address.
        "strides": layout[1],
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface)).view(array.dtype, _Footprint)
