"""Data and checks that the tests share."""

import numpy as np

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
    values = rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    values.flat[[0, -1]] = limits.min, limits.max
    return values
