"""Filling a batch. Whatever can fail on an image does so before the first write."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _backends
from .._cache import cache
from .._recipe import Recipe
from ._framing import CoordinateMap
from ._images import Box, blamed
from ._settings import Framed, Settings


class Item(NamedTuple):
    """An image, or a stack of images that are treated alike."""

    where: int | slice  #: In the batch.
    pixels: NDArray[Any]
    box: Box | None
    flipped: bool


class Job(NamedTuple):
    framed: Framed
    engine: Any
    #: The part of the frame that the image fills, and a pixel for the rest, unless there is none.
    window: tuple[Any, ...] | None
    padding: NDArray[Any] | None


def jobs_for(items: Sequence[Item], settings: Settings, backend: str, threads: int) -> list[Job]:
    """One for each item. Those that the cache lacks are compiled together."""
    keys = [(settings, backend, pixels.shape, pixels.dtype, box) for _, pixels, box, _ in items]
    jobs: dict[Hashable, Job] = {}
    new: dict[Hashable, tuple[int, Framed]] = {}
    for index, key in enumerate(keys):
        if job := cache.get(key):
            jobs[key] = job
        elif key not in new:
            try:
                new[key] = index, settings.frame(*key[2:])
            except Exception as error:
                raise blamed(error, index) from error
    if new:
        engines = _compile([framed.recipe for _, framed in new.values()], backend, threads)
        for (mark, (index, framed)), engine in zip(new.items(), engines, strict=True):
            if isinstance(engine, Exception):
                raise blamed(engine, index) from engine
            jobs[mark] = _job(framed, engine, settings)
            if settings.repeatable:
                cache.put(mark, jobs[mark], engine.nbytes)
    return [jobs[key] for key in keys]


def _job(framed: Framed, engine: Any, settings: Settings) -> Job:
    rows, columns = framed.rows, framed.columns
    if rows.length >= rows.frame and columns.length >= columns.frame:
        return Job(framed, engine, None, None)
    window = ..., rows.covered, columns.covered, slice(None)
    return Job(framed, engine, window, settings.padding(framed.recipe.dtype))


def _compile(recipes: list[Recipe], backend: str, threads: int) -> list[Any]:
    """An engine, or the reason why there is none, for each recipe up to the first that fails."""
    if backend not in ("reference", "cuda"):
        from .._engine import compile_all

        return compile_all(recipes, backend, threads)
    engines: list[Any] = []
    for recipe in recipes:
        try:
            engines.append(_backends.compile_recipe(recipe, backend))
        except Exception as error:
            return [*engines, error]
    return engines


def fill(
    frames: NDArray[Any], items: Sequence[Item], jobs: Sequence[Job], backend: str, threads: int
) -> None:
    tasks = []
    for (where, pixels, _, flipped), (_, engine, window, padding) in zip(items, jobs, strict=True):
        frame = frames[where][..., ::-1, :] if flipped else frames[where]
        if window:
            _pad(frame, window[1], window[2], padding)
        tasks.append((engine, pixels, frame[window] if window else frame))
    if backend in ("reference", "cuda"):
        for engine, pixels, frame in tasks:
            engine.run(pixels, frame, 1, None)
    else:
        from .._engine import run_all

        run_all(tuple(tasks), threads)


def _pad(frame: NDArray[Any], rows: slice, columns: slice, pixel: Any) -> None:
    # NumPy repeats a row much sooner than a pixel, if the row is laid out as the frame's are.
    row = np.empty_like(frame[(0,) * (frame.ndim - 2)])
    row[...] = pixel
    frame[..., : rows.start, :, :] = frame[..., rows.stop :, :, :] = row
    frame[..., rows, : columns.start, :] = row[: columns.start]
    frame[..., rows, columns.stop :, :] = row[columns.stop :]


def maps(items: Sequence[Item], jobs: Sequence[Job]) -> list[CoordinateMap]:
    found = []
    for item, job in zip(items, jobs, strict=True):
        count = len(item.pixels) if isinstance(item.where, slice) else 1
        found += [job.framed.coordinates(item.flipped)] * count
    return found
