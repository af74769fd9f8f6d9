"""Dask arrays, in memory and from a Zarr store of 8.5 GB"""

import itertools
import multiprocessing
import resource
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import dask
import dask.array as da
import numpy as np
import zarr

from cyresample import resample

from ..jobs import Array
from ..options import Options
from ..peers import Peer
from ..results import OURS, Row
from ..timing import clock, race

_DASK_IMAGE = Peer("dask-image", "dask_image")
PEERS = [_DASK_IMAGE]

_STORED, _STORED_CHUNK = (1536, 1664, 1664), (128, 128, 128)
_READ, _DROPPED = "Dask, reading", "not written"
_IN_MEMORY, _BLOCK = (768, 768, 768), (256, 256, 256)


def _size(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(round(side / 2.5) for side in shape)


def _micrograph(shape: tuple[int, ...]) -> Array:
    """Smooth structure under shot noise, in 12 bits. Zstandard leaves about two thirds of it."""
    rng = np.random.default_rng(0)
    light = resample(rng.random((6, 6, 6), np.float32) ** 3 * 3000 + 100, shape)
    return (light + np.sqrt(light) * rng.standard_normal(shape, np.float32)).astype(np.uint16)


def _affine(array: Any) -> Any:
    from ..peers.dask_image import resized

    return resized(array, _size(array.shape), _STORED_CHUNK)


def _coarsened(array: Any) -> Any:
    """It takes only whole factors, so it gets the nearest larger one that divides the blocks."""
    return da.coarsen(np.mean, array, dict.fromkeys(range(3), 4)).astype(array.dtype)


#: Other ways to shrink a Dask array. Neither gives our result, and each does less work.
_OTHERS: dict[str, Callable[[Any], Any]] = {"da.coarsen by 4": _coarsened}
if not _DASK_IMAGE.missing:
    _OTHERS["affine_transform"] = _affine


def mean_target(options: Options) -> None:
    return None


def rows(options: Options) -> Iterator[Row]:
    if options.wants(title := "uint16 768x768x768 by 2.5, in memory"):
        with dask.config.set(num_workers=options.threads):
            yield from _in_memory(title, options)
    if options.wants(title := "uint16 8.5 GB by 2.5"):
        with tempfile.TemporaryDirectory() as folder:
            yield from _stored(title, Path(folder), options)


def _in_memory(title: str, options: Options) -> Iterator[Row]:
    volume = np.tile(_micrograph(_BLOCK), np.floor_divide(_IN_MEMORY, _BLOCK))
    array, size = da.from_array(volume, _BLOCK, name=False), _size(_IN_MEMORY)
    calls = {
        OURS: lambda: resample(array, size).compute(),
        "the direct call": lambda: resample(volume, size, threads=options.threads),
    }
    if not np.array_equal(*(call() for call in calls.values())):
        yield Row(title, None, faults=[f"{OURS} differs from the direct call"])
        return
    times = race(calls, options)
    ours = times.pop(OURS)
    yield Row(title, ours, times, target=1 / 2)
    for name, shrink in _OTHERS.items():
        yield Row(title, ours, {name: clock(shrink(array).compute)})


def _stored(title: str, folder: Path, options: Options) -> Iterator[Row]:
    _write_volume(folder / "source")

    def measure(name: str) -> tuple[float, float]:
        """In a new process, so that its peak memory is its own."""
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            return process.submit(_run, name, folder, options.threads).result()

    turns = [{name: measure(name) for name in (_READ, _DROPPED)} for _ in range(2)]
    read, dropped = (min(turn[name] for turn in turns) for name in (_READ, _DROPPED))
    stored = measure(OURS)
    if not _is_right(folder):
        yield Row(title, None, faults=[f"{OURS} differs from the direct call"])
        return
    for end, (seconds, peak) in (_DROPPED, dropped), ("to Zarr", stored):
        yield Row(f"{title}, {end}, in {peak:.2f} GB", seconds, {_READ: read[0]}, target=1 / 1.3)
    for name in _OTHERS:
        seconds, peak = measure(name)
        yield Row(f"{title}, to Zarr, the other in {peak:.2f} GB", stored[0], {name: seconds})


def _write_volume(path: Path) -> None:
    """With Zarr's default compression. Copying the files of eight chunks saves a minute."""
    volume = zarr.create_array(path, shape=_STORED, dtype="u2", chunks=_STORED_CHUNK)
    volume[tuple(map(slice, _BLOCK))] = _micrograph(_BLOCK)
    for index in itertools.product(*map(range, volume.cdata_shape)):
        copy, original = (path.joinpath("c", *map(str, i)) for i in (index, np.mod(index, 2)))
        if copy != original:
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, copy)


def _run(name: str, folder: Path, threads: int) -> tuple[float, float]:
    """The seconds and the gigabytes that one contender takes."""
    dask.config.set(num_workers=threads)
    zarr.config.set({"threading.max_workers": threads})
    source = zarr.open_array(folder / "source")

    size = _size(_STORED)

    def create(shape: tuple[int, ...]) -> Any:
        return zarr.create_array(folder / name, shape=shape, dtype="u2", chunks=_STORED_CHUNK)

    def drop(array: Any) -> None:
        array.map_blocks(lambda block: block[:1, :1, :1].copy(), chunks=(1, 1, 1)).compute()

    def work() -> None:
        if name == _READ:  # In the store's own chunks, which is quicker than in larger blocks.
            drop(da.from_zarr(source))
        elif name == _DROPPED:
            drop(resample(da.from_zarr(source), size))
        elif name == OURS:
            resample(source, size, out=create(size))
        else:
            result = _OTHERS[name](da.from_zarr(source)).rechunk(_STORED_CHUNK)
            da.store(result, create(result.shape), lock=False)

    return clock(work), _peak_bytes() / 1e9


def _peak_bytes() -> int:
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # There, `getrusage` would count the parent's peak too.
    return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])


def _is_right(folder: Path) -> bool:
    """A corner of many chunks, against a direct call on its box."""
    corner = zarr.open_array(folder / "source")[:400, :400, :400]
    box = [(0, 140 * n / m) for n, m in zip(_STORED, _size(_STORED), strict=True)]
    expected = resample(corner, (140, 140, 140), box=box, dtype=np.float64)
    return bool(np.abs(zarr.open_array(folder / OURS)[:140, :140, :140] - expected).max() < 0.6)
