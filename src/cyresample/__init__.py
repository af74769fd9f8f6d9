"""Fast, accurate resizing of images, volumes and tensors."""

from . import compat
from ._labels import resample_labels
from ._model._kernel import Kernel
from ._multiscale import Level, multiscale
from ._plan import Plan
from ._preprocess import CoordinateMap, preprocess
from ._resample import resample
from ._running._backends import backends
from ._skimage import (
    downscale_local_mean,
    pyramid_expand,
    pyramid_gaussian,
    pyramid_laplacian,
    pyramid_reduce,
    rescale,
    resize,
    resize_local_mean,
)
from ._window_mean import window_mean

__version__ = "0.1.0"

__all__ = [
    "CoordinateMap",
    "Kernel",
    "Level",
    "Plan",
    "backends",
    "compat",
    "downscale_local_mean",
    "multiscale",
    "preprocess",
    "pyramid_expand",
    "pyramid_gaussian",
    "pyramid_laplacian",
    "pyramid_reduce",
    "resample",
    "resample_labels",
    "rescale",
    "resize",
    "resize_local_mean",
    "window_mean",
]
