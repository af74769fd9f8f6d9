"""tinybrain, which averages blocks of 2x2 or 2x2x2 of an array in Fortran order."""

from collections.abc import Iterator
from functools import partial
from importlib import metadata

import tinybrain

from ..jobs import Array, Job
from ..options import Options
from . import Entry


def version() -> str:
    return metadata.version("tinybrain")


def entries(job: Job, array: Array, options: Options) -> Iterator[Entry]:
    if job.is_block_mean and job.steps == (2,) * array.ndim:
        yield Entry(
            partial(tinybrain.downsample_with_averaging, array.T, (2,) * array.ndim),
            lambda levels: levels[0].T,
        )
