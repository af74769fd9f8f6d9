"""The filters that weigh input samples."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True, slots=True)
class Kernel:
    """A filter: the weight of an input sample as a function of its distance.

    Parameters
    ----------
    function : callable or str
        Maps a float64 array of signed distances, in input samples, to their weights. The
        weights of each output are rescaled to sum to 1. A string names a built-in function.
    radius : float
        Samples further away than this have no weight.
    parameters : tuple of float
        The coefficients of a built-in function.

    Examples
    --------
    >>> sharper = Kernel.cubic(a=-0.75)
    >>> gaussian = Kernel(lambda x: np.exp(-2 * x * x), radius=2)
    """

    function: Callable[[NDArray[np.float64]], ArrayLike] | str
    radius: float
    parameters: tuple[float, ...] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        if not callable(self.function) and self.function not in _BUILT_IN:
            raise TypeError(f"function must be callable, not {self.function!r}")
        if not 0 < self.radius < math.inf:
            raise ValueError(f"radius must be positive and finite, not {self.radius!r}")
        if not all(map(math.isfinite, self.parameters)):
            raise ValueError(f"a kernel's parameters must be finite, not {self.parameters!r}")

    def _weigh(self, distances: NDArray[np.float64]) -> NDArray[np.float64]:
        """Evaluate the caller's own function, which is only asked about its radius."""
        assert callable(self.function)
        weights = np.zeros(distances.shape)
        within = np.abs(distances) <= self.radius
        values = np.asarray(self.function(distances[within]), np.float64)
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
        return cls("cubic", 2, parameters=(b, c))

    @classmethod
    def lanczos(cls, radius: float = 3) -> "Kernel":
        """A sinc under a sinc window that is `radius` samples wide on each side."""
        return cls("lanczos", radius, parameters=(radius,))

    @classmethod
    def hamming(cls, constant: float = 0.54, cosine: float = 0.46) -> "Kernel":
        """The central lobe of a sinc under the window ``constant + cosine * cos(pi x)``."""
        return cls("hamming", 1, parameters=(constant, cosine))

    @classmethod
    def bspline(cls, degree: int = 3) -> "Kernel":
        """The centred B-spline of degree 1 to 5. Above degree 1 it smooths."""
        if degree not in range(1, 6):
            raise ValueError(f"degree must be 1 to 5, not {degree!r}")
        return cls("bspline", (degree + 1) / 2, parameters=(degree,))


_BUILT_IN = ("nearest", "area", "box", "linear", "cubic", "lanczos", "hamming", "bspline")

KERNELS = {
    "nearest": Kernel("nearest", 0.5),
    "linear": Kernel("linear", 1),
    "cubic": Kernel.cubic(),
    "lanczos": Kernel.lanczos(),
    "area": Kernel("area", 1),
    "box": Kernel("box", 0.5),
    "hamming": Kernel.hamming(),
    "mitchell": Kernel.mitchell(),
}
