"""The filters of ``csrc/kernels/filters.c``, under the same names, from their definitions.

Each is written so that its zeros at whole distances are exact.
"""

import numpy as np

from .._model._dtypes import Reals


def box(x: Reals) -> Reals:
    return np.where((x > -0.5) & (x <= 0.5), 1.0, 0.0)


def linear(x: Reals) -> Reals:
    return np.where(np.abs(x) < 1, 1 - np.abs(x), 0.0)


def cubic(x: Reals, b: float, c: float) -> Reals:
    x = np.minimum(np.abs(x), 2)
    inner = ((12 - 9 * b - 6 * c) * x**3 + (12 * b + 6 * c - 18) * x**2 + 6 - 2 * b) / 6
    outer = (2 - x) ** 2 * (b * (2 - x) / 6 + c * (1 - x))
    return np.where(x < 1, inner, outer)


def _sinc(x: Reals) -> Reals:
    return np.where(x == np.rint(x), x == 0, np.sinc(x))


def lanczos(x: Reals, lobes: float) -> Reals:
    return _sinc(x) * _sinc(x / lobes)


def hamming(x: Reals, constant: float, cosine: float) -> Reals:
    return _sinc(x) * (constant + cosine * np.cos(np.pi * x))


def bspline(x: Reals, degree: float) -> Reals:
    if degree == 1:
        return linear(x)
    radius = (degree + 1) / 2
    left, right = bspline(x + 0.5, degree - 1), bspline(x - 0.5, degree - 1)
    return ((radius + x) * left + (radius - x) * right) / degree
