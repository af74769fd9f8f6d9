"""volresample. It takes planes as volumes of depth 1."""

from collections.abc import Iterator
from functools import partial

import volresample

from ..jobs import Array, Job
from ..options import Options
from . import Entry


def version() -> str:
    return volresample.__version__


def entries(job: Job, array: Array, options: Options) -> Iterator[Entry]:
    plain_linear = job.kernel == "linear" and job.suits(antialias=False)
    if job.dtype == "float32" and job.channels == 1 and (plain_linear or job.is_block_mean):
        volresample.set_num_threads(options.threads)
        volumes = array.reshape(-1, *(1, *job.sides)[-3:])
        yield Entry(
            partial(volresample.resample, volumes, (1, *job.size)[-3:], job.kernel),
            lambda result: result.reshape(job.out_shape),
        )
