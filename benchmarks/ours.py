"""cyresample, called as a user calls it."""

import cyresample

from .jobs import Array, Job
from .timing import Call


def resample_call(job: Job, array: Array, threads: int | None) -> Call:
    size, kernel, antialias = job.size, job.kernel, job.antialias
    axes = job.axes if job.batch else None
    return lambda: cyresample.resample(
        array, size, kernel=kernel, antialias=antialias, axes=axes, threads=threads
    )
