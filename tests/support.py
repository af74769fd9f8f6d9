"""Data and checks that the tests share."""

import os
import subprocess
import sys
import textwrap

import numpy as np

from cyresample import backends, resample
from cyresample._model import _kernel

#: The GPU has tests of its own, in cuda/.
ON_HOST = [name for name in backends() if name != "cuda"]
COMPILED = [name for name in ON_HOST if name != "reference"]
KERNELS = tuple(_kernel.KERNELS)
BORDERS = ("renormalize", "edge", "constant", "reflect", "symmetric", "wrap")
GRIDS = ("centers", "corners", "top_left")
INTEGERS = ("u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8")
REALS = (*INTEGERS, "f2", "f4", "f8")


def noise(shape, dtype="f8", seed=0):
    """Random values over an integer type's whole range, both ends included, or over 0..1."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    if dtype.kind == "c":
        return (rng.random(shape) + 1j * rng.random(shape)).astype(dtype)
    if dtype.kind == "f":
        return rng.random(shape).astype(dtype)
    limits = np.iinfo(dtype)
    values = rng.integers(limits.min, limits.max, shape, dtype.type, endpoint=True).astype(dtype)
    values.flat[[0, -1]] = limits.min, limits.max
    return values


def exact(array, *arguments, **options):
    """The unrounded result, from the reference backend."""
    wide = np.complex128 if np.iscomplexobj(array) else np.float64
    return resample(array, *arguments, **options | {"dtype": wide, "backend": "reference"})


def assert_accurate(actual, unrounded, magnitude=1.0, byte_error=1.0):
    """`actual` is as near as its type promises, for input of up to this magnitude."""
    assert actual.shape == unrounded.shape
    if actual.dtype.kind in "iu":
        limits = np.iinfo(actual.dtype)
        error = np.abs(actual - np.clip(unrounded, limits.min, limits.max)).max()
        # Wider integers are rounded from a float, and float64 cannot hold every 64-bit one.
        allowed = {1: byte_error, 2: 0.6, 4: 0.51, 8: 0.51 + 1e-12 * magnitude}[actual.itemsize]
        assert error < allowed
    else:
        bits = np.finfo(actual.dtype).bits
        tolerance = magnitude * (1e-12 if bits == 64 else 3e-6)
        rounding = 2**-11 if bits == 16 else 0
        np.testing.assert_allclose(actual, unrounded, rounding, tolerance)


def magnitude(dtype):
    """How large `noise` of this type can be."""
    return float(np.iinfo(dtype).max) if np.dtype(dtype).kind in "iu" else 1.0


def run_python(code, **environment):
    """What a new interpreter prints. It sees none of this one's settings for cyresample."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("CYRESAMPLE_", "OMP_"))}
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)],
        env=kept | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
