"""Against the fastest peer for each job"""

import functools
import random
from collections.abc import Callable, Iterator

from ..expected import Dialect, Expected
from ..floor import floor_call
from ..jobs import Array, Job, NewSizes
from ..options import Options
from ..ours import resample_call
from ..peers import Entry, Peer
from ..results import OURS, Row
from ..timing import Call, Fresh, race

PEERS = [
    Peer("OpenCV", "opencv"),
    Peer("PyTorch", "pytorch"),
    Peer("Pillow-SIMD", "pillow_simd"),
    Peer("fast_image_resize", "fast_image_resize"),
    Peer("kornia-rs", "kornia"),
    Peer("zimg", "zimg"),
    Peer("volresample", "volresample"),
    Peer("tinybrain", "tinybrain"),
]

JOBS = [
    Job("uint8", (375, 500, 3), (224, 224), "linear"),
    Job("uint8", (375, 500, 3), (224, 224), "cubic"),
    Job("uint8", (1080, 1920, 3), (224, 224), "linear"),
    Job("uint8", (1080, 1920, 3), (360, 640), "cubic"),
    Job("uint8", (2160, 3840, 3), (1080, 1920), "lanczos"),
    Job("uint8", (3279, 4928, 3), (567, 852), "lanczos"),
    Job("uint8", (1080, 1920, 4), (720, 1280), "lanczos"),
    Job("uint8", (540, 960, 3), (1080, 1920), "cubic"),
    Job("uint8", (720, 1280, 3), (1080, 1920), "linear", antialias=False),
    Job("uint8", (1080, 1920, 3), (640, 640), "linear", antialias=False),
    Job("uint8", (1080, 1920, 3), (540, 960), "area"),
    Job("uint8", (1080, 1920, 3), (400, 711), "area"),
    Job("uint8", (1080, 1920, 3), (720, 1280), "nearest"),
    Job("uint8", (1080, 1920), (720, 1280), "cubic"),
    Job("uint8", (2048, 2048), (300, 300), "linear"),
    Job("uint16", (2048, 2048), (700, 700), "cubic"),
    Job("float32", (1080, 1920, 3), (360, 640), "linear"),
    Job("float32", (1024, 1024), (400, 400), "cubic"),
    Job("float32", (512, 512), (1024, 1024), "linear", antialias=False),
    Job("uint8", (64, 64, 3), (32, 32), "cubic"),
    Job("float32", (128, 256, 256), (192, 160, 160), "linear", antialias=False),
    Job("uint16", (128, 512, 512), (64, 256, 256), "area"),
    Job("float32", (8, 64, 56, 56), (112, 112), "linear", antialias=False, batch=2),
]

#: Gives one contender's ways of doing a job on an input.
Entrant = Callable[[Job, Array], list[Entry]]
#: A contender's name, and which of its ways this is.
Key = tuple[str, int]

_FLOOR = "floor"


def mean_target(options: Options) -> float:
    return 2 if options.avx2 else 3


def rows(options: Options) -> Iterator[Row]:
    entrants: dict[str, Entrant] = {
        OURS: lambda job, array: [Entry(resample_call(job, array, options.threads))],
        **{peer.name: functools.partial(peer.entries, options=options) for peer in PEERS},
    }
    for listed in JOBS:
        job = listed.drawn(options.random)
        if options.wants(str(listed), str(job)):
            array = job.noise()
            calls, faults = _checked(job, array, entrants)
            calls[_FLOOR, 0] = floor_call(job, array)
            yield _row(str(job), race(calls, options), faults, options)

    name = "uint8 30 RGB images of new sizes to 224x224 cubic"
    if options.wants(name):
        yield _data_set(name, entrants, options)


def _checked(
    job: Job, array: Array, entrants: dict[str, Entrant]
) -> tuple[dict[Key, Call], list[str]]:
    """The calls whose results are right, and what is wrong with the others."""

    @functools.cache
    def expected(dialect: Dialect) -> Expected:
        return Expected(job, array, dialect)

    calls, faults = {}, []
    for name, entrant in entrants.items():
        for way, entry in enumerate(entrant(job, array)):
            result = entry.unpack(entry.call())
            if fault := expected(entry.dialect).fault(result, strict=name == OURS):
                faults.append(f"{name} {fault}")
            else:
                calls[name, way] = entry.call
    return calls, faults


def _data_set(name: str, entrants: dict[str, Entrant], options: Options) -> Row:
    """Every call of every round brings a shape that its contender has not met."""
    rng = random.Random(options.random or 0)
    jobs = [
        Job("uint8", (rng.randint(250, 800), rng.randint(250, 800), 3), (224, 224), "cubic")
        for _ in range(30)
    ]
    pixels = jobs[0].with_sides((1000, 1000)).noise()

    def image(job: Job) -> Array:
        return pixels[: job.shape[0], : job.shape[1]].copy()

    def stream(entrant: Entrant, way: int) -> Fresh:
        sizes = NewSizes(seen=jobs)  # Each contender draws the same sequence.

        def make() -> Call:
            calls = [entrant(job, image(job))[way].call for job in map(sizes.near, jobs)]

            def call_all() -> None:
                for call in calls:
                    call()

            return call_all

        return Fresh(make)

    passed, faults = zip(*(_checked(job, image(job), entrants) for job in jobs), strict=True)
    keys = [key for key in passed[0] if all(key in calls for calls in passed)]
    streams = {(name, way): stream(entrants[name], way) for name, way in keys}
    return _row(name, race(streams, options), next(filter(None, faults), []), options)


def _row(name: str, times: dict[Key, float], faults: list[str], options: Options) -> Row:
    best: dict[str, float] = {}
    for (contender, _), seconds in sorted(times.items(), key=lambda item: item[1]):
        best.setdefault(contender, seconds)
    ours, floor = best.pop(OURS, None), best.pop(_FLOOR, None)
    target = 1.2 if options.avx2 else 2
    return Row(name, ours, best, target, floor and floor / options.threads, faults=faults)
