"""Runs the main jobs of an installed cyresample against its reference, with NumPy alone.

Usage: python installed.py [BACKEND]    If a backend is named, it must be the default.
"""

import functools
import sys

import numpy as np

import cyresample

backend = cyresample.backends()[0]
assert backend != "reference", "the compiled extension did not load"
assert sys.argv[1:] in ([], [backend]), f"the default backend is {backend}"

# Large enough for two threads to share.
photo = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
calls = [  # Each with the largest difference that it may have.
    (functools.partial(cyresample.resample, photo, (224, 224), kernel="lanczos"), 1),
    (functools.partial(cyresample.resample, photo.astype("f4"), (500, 300), kernel="cubic"), 1e-3),
    (functools.partial(cyresample.resample_labels, photo[:60, :80, 0] // 64, (30, 40)), 0),
    (functools.partial(cyresample.preprocess, [photo, photo[:99]], 64, fit="pad"), 1 / 255),
]
for call, tolerance in calls:
    actual, expected = call(threads=2), call(backend="reference")
    np.testing.assert_allclose(actual.astype(float), expected, rtol=0, atol=tolerance)

# scikit-image's call has no `backend`. Its default filter leaves a ramp as it is, but for the ends.
ramp = cyresample.resize(np.tile(np.arange(64.0), (64, 1)), (32, 32))
np.testing.assert_allclose(ramp[7, 2:-2], np.arange(0.5, 64, 2)[2:-2])

print(f"cyresample {cyresample.__version__} works on {backend}, with NumPy {np.__version__}")
