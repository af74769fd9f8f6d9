"""fast_image_resize, through its Python binding cykooz.resizer."""

from collections.abc import Iterator
from functools import cache, partial
from importlib import metadata

import cykooz_resizer as fir
import numpy as np

from ..jobs import Array, Job
from ..options import Options
from . import Entry

_TYPES = {"uint8": "U8", "uint16": "U16", "float32": "F32"}
_FILTERS = {
    "linear": fir.FilterType.bilinear,
    "cubic": fir.FilterType.catmull_rom,
    "lanczos": fir.FilterType.lanczos3,
    "area": fir.FilterType.box,
}
_pool = cache(fir.ResizerThreadPool)
_resizer = fir.Resizer()  # It keeps its scratch memory from call to call.


def version() -> str:
    return f"cykooz.resizer {metadata.version('cykooz.resizer')}"


def entries(job: Job, array: Array, options: Options, alpha: bool = False) -> Iterator[Entry]:
    if not job.is_image or (job.kernel == "area" and not job.is_block_mean):
        return
    if job.kernel == "nearest":
        algorithm = fir.ResizeAlg.nearest()
    else:
        algorithm = fir.ResizeAlg.convolution(_FILTERS[job.kernel])
        if not job.suits(antialias=True):
            algorithm._algorithm = fir.Algorithm.interpolation  # It has no constructor.
    pool = _pool(options.threads) if options.threads > 1 else None
    settings = fir.ResizeOptions(algorithm, use_alpha=alpha, thread_pool=pool)
    pixel = fir.PixelType[_TYPES[job.dtype] + (f"x{job.channels}" if job.channels > 1 else "")]
    source = fir.ImageData(*job.sides[::-1], pixel, array.tobytes())
    out = fir.ImageData(*job.size[::-1], pixel)
    yield Entry(
        partial(_resizer.resize, source, out, settings),
        lambda _: np.frombuffer(out.get_buffer(), job.dtype).reshape(job.out_shape),
    )
