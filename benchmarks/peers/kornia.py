"""kornia-rs. It filters only 8-bit RGB, and never antialiases its linear filter."""

from collections.abc import Iterator
from functools import partial
from importlib import metadata

from kornia_rs import imgproc

from ..jobs import Array, Job
from ..options import Options
from . import Entry

_MODES = {"nearest": "nearest", "linear": "bilinear", "cubic": "bicubic", "lanczos": "lanczos"}


def version() -> str:
    return metadata.version("kornia-rs")


def entries(job: Job, array: Array, options: Options) -> Iterator[Entry]:
    if not (job.is_image and (job.dtype, job.channels) == ("uint8", 3) and job.kernel in _MODES):
        return
    if job.kernel != "linear" or job.suits(antialias=False):
        yield Entry(partial(imgproc.resize, array, job.size, _MODES[job.kernel], job.antialias))
