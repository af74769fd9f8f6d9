"""What the comparisons with scikit-image share."""

import numpy as np
from skimage import transform

import cyresample

MODES = ("reflect", "symmetric", "edge", "wrap", "constant")


def assert_close(actual, expected, scale=1.0):
    """The same shape and type, and the same values to the type's share of `scale`."""
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    tolerance = {"float64": 1e-9, "float32": 2e-6, "float16": 2**-10}.get(actual.real.dtype.name)
    if tolerance is None:
        np.testing.assert_array_equal(actual, expected)
    else:
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * scale)


def assert_matches(name, image, *arguments, backend, scale=None, **options):
    """Our function of this name agrees with scikit-image's, and leaves its input alone."""
    before = image.copy()
    actual = getattr(cyresample, name)(image, *arguments, **options, backend=backend)
    expected = getattr(transform, name)(image, *arguments, **options)
    if isinstance(expected, np.ndarray):
        actual, expected = [actual], [expected]
    for ours, theirs in zip(actual, expected, strict=True):
        assert_close(ours, theirs, scale or full_scale(image, options))
    np.testing.assert_array_equal(image, before)


def full_scale(image, options):
    kept = image.dtype.kind in "iu" and options.get("preserve_range")
    return float(np.iinfo(image.dtype).max) if kept else 1.0
