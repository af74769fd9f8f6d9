"""dask-image, whose `affine_transform` resizes a Dask array, without antialiasing."""

from importlib import metadata
from typing import Any

import numpy as np
from dask_image.ndinterp import affine_transform


def version() -> str:
    return f"{metadata.version('dask-image')} on Dask {metadata.version('dask')}"


def resized(array: Any, size: tuple[int, ...], chunks: tuple[int, ...]) -> Any:
    steps = np.divide(array.shape, size)
    return affine_transform(array, np.diag(steps), (steps - 1) / 2, size, 1, chunks)
