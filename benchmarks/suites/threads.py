"""cyresample's threads against its own single thread"""

import functools
import time
from collections.abc import Iterator

from .. import machine
from ..jobs import Job
from ..options import Options
from ..ours import resample_call, wrong_row
from ..peers import Peer
from ..results import Row
from ..timing import Call, Fresh, race

PEERS: list[Peer] = []

# The sizes are close together, because the risk lies just past the size where threads start.
_RANGE = [
    Job("uint8", (side, side, 3), (side * 5 // 8,) * 2, "cubic")
    for side in (16, 64, 128, 192, 256, 384, 512, 768, 1024)
]
_LARGE = [
    Job("uint8", (2160, 3840, 3), (1080, 1920), "lanczos"),
    Job("uint8", (1080, 1920, 3), (2160, 3840), "cubic"),
    Job("float32", (1080, 1920, 3), (720, 1280), "lanczos"),
    Job("float32", (128, 256, 256), (96, 160, 160), "cubic"),
]
_ONE = "one thread"
_NEVER_SLOWER = 1 / 1.05
_GAIN = 1.8
_PAUSE = 0.002  # Seconds; long enough for idle workers to fall asleep.


def mean_target(options: Options) -> None:
    return None


def rows(options: Options) -> Iterator[Row]:
    if machine.cores() < 2:
        raise SystemExit("this suite needs two cores, and the process may use only one")
    for label, jobs, threads, target, pause in [
        ("default", _RANGE + _LARGE, None, _NEVER_SLOWER, False),
        ("default, idle", _RANGE, None, _NEVER_SLOWER, True),
        ("2 threads", _LARGE, 2, _GAIN, False),
    ]:
        for listed in jobs:
            job = listed.drawn(options.random)
            name = f"{label}: {job}"
            if not options.wants(f"{label}: {listed}", name):
                continue
            array = job.noise()
            calls = {name: resample_call(job, array, threads), _ONE: resample_call(job, array, 1)}
            if wrong := wrong_row(name, job, array, calls[name]):
                yield wrong
                continue
            paused = {key: Fresh(functools.partial(_after_pause, c)) for key, c in calls.items()}
            times = race(paused if pause else calls, options)
            yield Row(name, times.pop(name), times, target)


def _after_pause(call: Call) -> Call:
    """Calls in quick succession would hide the cost of waking the workers."""
    end = time.perf_counter() + _PAUSE
    while time.perf_counter() < end:  # The caller stays busy, as it would with work of its own.
        pass
    return call
