"""The cost of a call, beyond its arithmetic"""

import math
import statistics
from collections.abc import Iterator

from ..jobs import Job, NewSizes
from ..options import Options
from ..ours import resample_call, wrong_row
from ..peers import Peer
from ..results import Row
from ..timing import clock, race

PEERS: list[Peer] = []

# So small that the whole time counts as overhead.
_TINY = [Job("uint8", (4, 4, 3), (2, 2), "linear"), Job("float32", (4, 4), (2, 2), "linear")]
_NEW = [Job("uint8", (375, 500, 3), (224, 224), kernel) for kernel in ("linear", "cubic")]
_SIZES_PER_ROUND = 100


def mean_target(options: Options) -> None:
    return None


def rows(options: Options) -> Iterator[Row]:
    for job in _TINY:
        if options.wants(name := f"repeated call: {job}"):
            array = job.noise()
            call = resample_call(job, array, options.threads)
            yield wrong_row(name, job, array, call) or Row(
                name, race({name: call}, options)[name], limit=2e-6
            )
    for listed in _NEW:
        job = listed.drawn(options.random)
        if options.wants(name := f"new size, extra: {job}"):
            array = job.noise()
            call = resample_call(job, array, options.threads)
            yield wrong_row(name, job, array, call) or Row(
                name, _extra_for_new_size(job, options), limit=25e-6
            )


def _extra_for_new_size(job: Job, options: Options) -> float:
    """The first call at a size less the second: the median, in the best round.

    Only a pair of calls does equal work, so best times cannot be compared across sizes.
    """
    sizes = NewSizes(seen=[job])
    medians = []
    for _ in range(options.rounds):
        jobs = [sizes.near(job) for _ in range(_SIZES_PER_ROUND)]
        # Every input is a view of the same memory, so a first call finds it in cache too.
        pixels = max(jobs, key=lambda near: math.prod(near.shape)).noise().ravel()
        extras = []
        for near in jobs:
            array = pixels[: math.prod(near.shape)].reshape(near.shape)
            call = resample_call(near, array, options.threads)
            extras.append(clock(call) - clock(call))
        medians.append(statistics.median(extras))
    return min(medians)
