"""Contenders take turns in one process, and each keeps its best time."""

import gc
import math
import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from .options import Options

Call = Callable[[], Any]
Key = TypeVar("Key", bound=Hashable)

_TURN = 0.01  # Seconds. A turn has several calls, so the later ones find their data in cache.
_SAMPLE = 2e-4  # Quicker calls are timed in batches, to drown the cost of the clock.
_SLOW = 0.1  # A call this long gains nothing from a second one in the same turn.
_TICK = 0.01  # The longest that Linux takes to book the time of a running thread.


@dataclass(frozen=True)
class Fresh:
    """A contender whose call is good for one use. Making it is not timed."""

    make: Callable[[], Call]


def clock(call: Call, repeats: int = 1) -> float:
    """Seconds per call, freeing its result included."""
    loop = range(repeats)
    start = time.perf_counter()
    for _ in loop:
        call()
    return (time.perf_counter() - start) / repeats


def race(contenders: Mapping[Key, Call | Fresh], options: Options) -> dict[Key, float]:
    best = dict.fromkeys(contenders, math.inf)
    deadline = time.perf_counter() + options.seconds
    rounds = 0
    gc.disable()
    try:
        while rounds < options.rounds or time.perf_counter() < deadline:
            for key, contender in contenders.items():
                work = _work_of_other_threads()
                best[key] = _turn(contender, best[key])
                _wait_for_idle_workers(work)
            rounds += 1
    finally:
        gc.enable()
    return best


def _turn(contender: Call | Fresh, best: float) -> float:
    end = time.perf_counter() + _TURN
    samples = 0
    while time.perf_counter() < end or (samples < 2 and best < _SLOW):
        if isinstance(contender, Fresh):
            seconds = clock(contender.make())
        else:
            seconds = clock(contender, max(1, int(_SAMPLE / best)))
        best = min(best, seconds)
        samples += 1
    return best


def _work_of_other_threads() -> float:
    return time.process_time() - time.thread_time()


def _wait_for_idle_workers(work_before: float) -> None:
    """Let a contender's threads stop spinning, or they would slow the next contender.

    Forbidding them to spin would slow their owner instead.
    """
    for _ in range(50):
        work = _work_of_other_threads()
        if work - work_before < _TICK / 50:
            return
        work_before = work
        time.sleep(_TICK)
