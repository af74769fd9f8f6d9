"""cyresample, called as a user calls it."""

import cyresample

from .expected import Dialect, Expected
from .jobs import Array, Job
from .results import OURS, Row
from .timing import Call


def resample_call(job: Job, array: Array, threads: int | None) -> Call:
    size, kernel, antialias = job.size, job.kernel, job.antialias
    axes = job.axes if job.batch else None
    return lambda: cyresample.resample(
        array, size, kernel=kernel, antialias=antialias, axes=axes, threads=threads
    )


def wrong_row(name: str, job: Job, array: Array, call: Call) -> Row | None:
    """The row that reports a wrong result, or None if the call gives the right one."""
    fault = Expected(job, array, Dialect()).fault(call(), strict=True)
    return Row(name, None, faults=[f"{OURS} {fault}"]) if fault else None
