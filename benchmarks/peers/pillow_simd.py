"""Pillow-SIMD, from the folder that PILLOW_SIMD_PATH names."""

from collections.abc import Iterator
from functools import partial

import PIL
from PIL import Image

from ..jobs import Array, Job
from ..options import Options
from . import Entry

if ".post" not in PIL.__version__:
    raise ImportError(f"PIL is plain Pillow {PIL.__version__}; set PILLOW_SIMD_PATH")

_MODES = {
    ("uint8", 1): "L",
    ("uint8", 3): "RGB",
    ("uint8", 4): "CMYK",  # RGBA would be premultiplied, which is more work.
    ("uint16", 1): "I;16",
    ("float32", 1): "F",
}
_FILTERS = {
    "nearest": Image.Resampling.NEAREST,
    "linear": Image.Resampling.BILINEAR,
    "cubic": Image.Resampling.BICUBIC,
    "lanczos": Image.Resampling.LANCZOS,
}


def version() -> str:
    return PIL.__version__


def entries(job: Job, array: Array, options: Options, alpha: bool = False) -> Iterator[Entry]:
    mode = "RGBA" if alpha else _MODES.get((job.dtype, job.channels))
    if not (mode and job.is_image and job.suits(antialias=True)):
        return
    image = Image.frombytes(mode, job.sides[::-1], array.tobytes())
    if job.is_block_mean:
        yield Entry(partial(image.resize, job.size[::-1], Image.Resampling.BOX))
        yield Entry(partial(image.reduce, tuple(int(step) for step in job.steps[::-1])))
    elif job.kernel in _FILTERS:
        yield Entry(partial(image.resize, job.size[::-1], _FILTERS[job.kernel]))
