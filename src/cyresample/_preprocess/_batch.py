"""Filling a batch. Whatever can fail on an image does so before the first write."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from .._running._backends import compile_all
from .._running._cache import cache
from ._framing import CoordinateMap
from ._images import Box, blamed
from ._memory import Memory, Paint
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
    paint: Paint | None  #: Unless the image covers its frame.


def jobs_for(items: Sequence[Item], settings: Settings, memory: Memory) -> list[Job]:
    """One for each item. Those that the cache lacks are compiled together."""
    backend = memory.backend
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
        recipes = [framed.recipe for _, framed in new.values()]
        engines = compile_all(recipes, backend, memory.threads)
        for (mark, (index, framed)), engine in zip(new.items(), engines, strict=True):
            if isinstance(engine, Exception):
                raise blamed(engine, index) from engine
            jobs[mark] = _job(framed, engine, settings)
            if settings.repeatable:
                cache.put(mark, jobs[mark], engine.nbytes)
    return [jobs[key] for key in keys]


def _job(framed: Framed, engine: Any, settings: Settings) -> Job:
    pads = any(each.length < each.frame for each in (framed.rows, framed.columns))
    return Job(framed, engine, settings.paint(framed.recipe.dtype) if pads else None)


def fill(frames: NDArray[Any], items: Sequence[Item], jobs: Sequence[Job], memory: Memory) -> None:
    tasks, paddings = [], []
    for (where, pixels, _, flipped), (framed, engine, paint) in zip(items, jobs, strict=True):
        frame = frames[where][..., ::-1, :] if flipped else frames[where]
        if paint:
            rows, columns = framed.rows.covered, framed.columns.covered
            paddings.append((frame, rows, columns, paint))
            frame = frame[..., rows, columns, :]
        tasks.append((engine, pixels, frame))
    memory.run(tasks, paddings)


def maps(items: Sequence[Item], jobs: Sequence[Job]) -> list[CoordinateMap]:
    found = []
    for item, job in zip(items, jobs, strict=True):
        count = len(item.pixels) if isinstance(item.where, slice) else 1
        found += [job.framed.coordinates(item.flipped)] * count
    return found
