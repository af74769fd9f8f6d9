"""OpenCV. Only its area filter antialiases, and its Lanczos has another radius."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

from ..expected import Dialect
from ..jobs import Array, Job
from ..options import Options
from . import Entry

_METHODS = {
    "nearest": [
        (cv2.INTER_NEAREST, Dialect(grid="top_left")),
        (cv2.INTER_NEAREST_EXACT, Dialect()),
    ],
    "linear": [(cv2.INTER_LINEAR, Dialect())],
    "cubic": [(cv2.INTER_CUBIC, Dialect(cubic_a=-0.75))],
    "area": [(cv2.INTER_AREA, Dialect())],
}


def version() -> str:
    return cv2.__version__


def entries(job: Job, array: Array, options: Options) -> Iterator[Entry]:
    if not job.is_image or not (job.kernel == "area" or job.suits(antialias=False)):
        return
    cv2.setNumThreads(options.threads)
    out = np.empty(job.out_shape, job.dtype)
    for method, dialect in _METHODS.get(job.kernel, []):
        yield Entry(partial(cv2.resize, array, job.size[::-1], out, 0, 0, method), dialect=dialect)
