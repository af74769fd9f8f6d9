"""The filters that weigh input samples."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

_MAX_RADIUS = 10**6


class _Native(str):
    """Stands for the function of this name that each backend has of its own."""


@dataclass(frozen=True, slots=True)
class Kernel:
    """A filter: the weight of an input sample as a function of its distance.

    Parameters
    ----------
    function : callable
        Maps a float64 array of signed distances, in input samples, to their weights. The
        weights of each output are rescaled to sum to 1.
    radius : float
        Samples further away than this have no weight.
    parameters : tuple of float
        Further arguments of `function`.

    Examples
    --------
    >>> sharper = Kernel.cubic(a=-0.75)
    >>> gaussian = Kernel(lambda x: np.exp(-2 * x * x), radius=2)
    """

    function: Callable[..., ArrayLike] | _Native
    radius: float
    parameters: tuple[float, ...] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        if not callable(self.function) and not isinstance(self.function, _Native):
            raise TypeError(f"function must be callable, not {self.function!r}")
        if not 0 < self.radius <= _MAX_RADIUS:
            raise ValueError(
                f"radius must be above 0 and at most {_MAX_RADIUS}, not {self.radius!r}"
            )
        if not all(map(math.isfinite, self.parameters)):
            raise ValueError(f"a kernel's parameters must be finite, not {self.parameters!r}")

    def _weigh(self, distances: NDArray[np.float64]) -> NDArray[np.float64]:
        """Evaluate a Python function, which is only asked about its radius."""
        assert callable(self.function)
        weights = np.zeros(distances.shape)
        within = np.abs(distances) <= self.radius
        values = np.asarray(self.function(distances[within], *self.parameters), np.float64)
        if values.shape != weights[within].shape:
            raise ValueError(f"kernel {self!r} must return one weight per distance")
        weights[within] = values
        return weights

    @classmethod
    def cubic(cls, a: float = -0.5) -> "Kernel":
        """Keys' cubic. PyTorch and OpenCV use ``a=-0.75``."""
        return cls.mitchell(0.0, -a)

    @classmethod
    def mitchell(cls, b: float = 1 / 3, c: float = 1 / 3) -> "Kernel":
        """The Mitchell-Netravali family of cubics."""
        return cls(_Native("cubic"), 2, parameters=(b, c))

    @classmethod
    def lanczos(cls, radius: float = 3) -> "Kernel":
        """A sinc under a sinc window that is `radius` samples wide on each side."""
        return cls(_Native("lanczos"), radius, parameters=(radius,))

    @classmethod
    def hamming(cls, constant: float = 0.54, cosine: float = 0.46) -> "Kernel":
        """The central lobe of a sinc under the window ``constant + cosine * cos(pi x)``."""
        return cls(_Native("hamming"), 1, parameters=(constant, cosine))

    @classmethod
    def bspline(cls, degree: int = 3) -> "Kernel":
        """The centred B-spline of degree 1 to 5. Above degree 1 it smooths."""
        if degree not in range(1, 6):
            raise ValueError(f"degree must be 1 to 5, not {degree!r}")
        return cls(_Native("bspline"), (degree + 1) / 2, parameters=(degree,))


#: What ``kernel=`` can name. A new filter is one entry, as ``Kernel(function, radius)``.
KERNELS = {
    "nearest": Kernel(_Native("nearest"), 0.5),
    "linear": Kernel(_Native("linear"), 1),
    "cubic": Kernel.cubic(),
    "lanczos": Kernel.lanczos(),
    "area": Kernel(_Native("area"), 1),
    "box": Kernel(_Native("box"), 0.5),
    "hamming": Kernel.hamming(),
    "mitchell": Kernel.mitchell(),
}
