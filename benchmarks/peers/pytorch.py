"""PyTorch. Interleaved channels are its channels-last format, the fast one for uint8."""

from collections.abc import Iterator
from functools import partial

import torch
from torch.nn.functional import interpolate

from ..expected import Dialect
from ..jobs import Array, Job
from ..options import Options
from . import Entry

_MODES = {
    ("linear", 2): "bilinear",
    ("linear", 3): "trilinear",
    ("cubic", 2): "bicubic",
    ("lanczos", 2): "lanczos",
}


def version() -> str:
    return f"{torch.__version__} ({torch.backends.cpu.get_cpu_capability()})"


def entries(job: Job, array: Array, options: Options) -> Iterator[Entry]:
    if job.dtype == "uint16":
        return
    torch.set_num_threads(options.threads)
    # A clone has PyTorch's own alignment.
    tensor = torch.from_numpy(array).clone()
    if job.channels > 1:
        tensor = tensor[None].movedim(-1, 1)
    else:
        tensor = tensor.reshape(*(1, 1, *job.shape[: job.batch])[-2:], *job.sides)

    def unpack(result: torch.Tensor) -> Array:
        return (
            (result.movedim(1, -1) if job.channels > 1 else result).numpy().reshape(job.out_shape)
        )

    resize = partial(interpolate, tensor, job.size)
    if job.kernel == "nearest":
        yield Entry(partial(resize, mode="nearest-exact"), unpack)
    elif job.is_block_mean and tensor.is_floating_point():
        yield Entry(partial(resize, mode="area"), unpack)
    elif mode := _MODES.get((job.kernel, len(job.size))):
        if job.suits(antialias=True) and mode != "trilinear":
            yield Entry(partial(resize, mode=mode, antialias=True), unpack)
        if job.suits(antialias=False) and mode != "lanczos":
            dialect = Dialect(cubic_a=-0.75) if mode == "bicubic" else Dialect()
            yield Entry(partial(resize, mode=mode), unpack, dialect)
