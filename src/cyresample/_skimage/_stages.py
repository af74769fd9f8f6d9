"""SciPy's Gaussian filter and spline zoom, as the stages of one axis."""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from .._model._kernel import KERNELS, Kernel
from .._model._limits import check_table
from .._model._recipe import Sampling, Stage, Taps

#: For each degree, the roots inside the unit circle of the B-spline sampled at whole numbers.
_POLES = {
    2: (-0.17157287525380990,),
    3: (-0.26794919243112271,),
    4: (-0.36134122590022018, -0.013725429297339121),
    5: (-0.43057534709997379, -0.043096288203264654),
}
_SPLINES = {degree: Kernel.bspline(degree) for degree in range(1, 6)}

#: SciPy's prefilter has no exact end condition for these modes. It pads each side by
#: `_PADDING` samples in the mode, and solves the longer line with the border given here.
_PADDED_BORDERS = {"edge": "symmetric", "constant": "reflect"}
_PADDING = 12

#: A sigma may be this large or, as the default can be on a long axis, the axis's length.
_MAX_SIGMA = 10**6
#: The most weights that a blur may add to a table, beyond a few per input sample.
_MAX_WEIGHTS = 2**28


def centered(n: int, m: int, kernel: Kernel, border: str, margin: int = 0) -> Sampling:
    """`m` cells spread over `n` cells, which have `margin` more on each side."""
    unit = 2 * m
    return Sampling(n + 2 * margin, m, kernel, border, n - m + margin * unit, 2 * n, unit, unit)


def zoom(n: int, m: int, order: int, mode: str) -> tuple[Stage, ...]:
    """Sample the interpolating spline of degree `order` through `n` samples at `m` centres."""
    if n == m:
        return ()
    check_table(m, order + 1)
    if order == 0:
        # Ties fall as float64 rounds this very expression, which exact arithmetic would not.
        positions = np.floor(((np.arange(m) + 0.5) * (n / m) - 0.5) + 0.5)
        return (Sampling(n, m, KERNELS["nearest"], "edge", 0, n / m, 1, 1, positions),)
    if order == 1:
        return (centered(n, m, _SPLINES[1], mode),)
    if mode not in _PADDED_BORDERS:
        return _convolve(n, _prefilter(order), mode), centered(n, m, _SPLINES[order], mode)
    padded, border = n + 2 * _PADDING, _PADDED_BORDERS[mode]
    return (
        Taps(n, padded, range(-_PADDING, n + _PADDING), np.ones(1), mode),
        _convolve(padded, _prefilter(order), border),
        centered(n, m, _SPLINES[order], border, _PADDING),
    )


def blur(name: str, sigma: float, n: int, mode: str, outputs: int) -> tuple[Stage, ...]:
    """A Gaussian cut off at 4 `sigma`, on `n` samples of an axis that ends up with `outputs`."""
    radius = int(4 * min(sigma, 2**53) + 0.5)
    if radius == 0:
        return ()
    if sigma > max(_MAX_SIGMA, n) or outputs * min(2 * radius, n) > _MAX_WEIGHTS + 16 * n:
        raise ValueError(f"{name} of {sigma:g} is too large for an axis of {n} samples")
    check_table(outputs, min(2 * radius, n))
    offsets = np.arange(-radius, radius + 1)
    weights = np.exp(offsets * offsets * (-0.5 / sigma**2))
    if radius > n:
        weights = np.bincount(_shortened(offsets, n, mode) + n, weights, 2 * n + 1).astype(float)
    return (_convolve(n, weights / weights.sum(), mode),)


def _shortened(offsets: NDArray[np.int64], n: int, mode: str) -> NDArray[np.int64]:
    """Offsets of at most `n` that lead to the same samples from anywhere on the axis."""
    period = {"wrap": n, "symmetric": 2 * n, "reflect": max(2 * n - 2, 1)}.get(mode)
    return np.clip(offsets, -n, n) if period is None else (offsets + n) % period - n


def _convolve(n: int, weights: NDArray[np.float64], border: str) -> Taps:
    radius = len(weights) // 2
    return Taps(n, n, range(-radius, n - radius), weights, border)


@functools.cache
def _prefilter(order: int) -> NDArray[np.float64]:
    """The filter that turns samples into spline coefficients, until it decays to 2**-53."""
    poles = _POLES[order]
    radius = math.ceil(math.log(2.0**-53) / math.log(-poles[0]))
    distances = np.abs(np.arange(-radius, radius + 1))
    response = np.where(distances == 0, 1.0, 0.0)
    for pole in poles:
        response = np.convolve(response, pole**distances, "same")
    response /= response.sum()
    return response
