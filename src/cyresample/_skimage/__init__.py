"""scikit-image's resizing functions, with its signatures, defaults, result types and values."""

from ._local_mean import downscale_local_mean, resize_local_mean
from ._pyramids import pyramid_expand, pyramid_gaussian, pyramid_laplacian, pyramid_reduce
from ._resize import rescale, resize

__all__ = [
    "downscale_local_mean",
    "pyramid_expand",
    "pyramid_gaussian",
    "pyramid_laplacian",
    "pyramid_reduce",
    "rescale",
    "resize",
    "resize_local_mean",
]
