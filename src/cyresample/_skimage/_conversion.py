"""Which type and range a result has."""

from typing import Any, NamedTuple

import numpy as np

from .._arguments._scalars import as_dtype
from .._model._dtypes import native
from .._model._recipe import Recipe, Stage
from ._checks import Shape

FLOAT32: np.dtype[Any] = np.dtype(np.float32)
FLOAT64: np.dtype[Any] = np.dtype(np.float64)


class Conversion(NamedTuple):
    loaded: np.dtype[Any]  #: The image's type, or one it is cast to that backends can read.
    stored: np.dtype[Any]  #: The result's type.
    gain: float = 1.0

    def recipe(self, shape: Shape, stages: list[tuple[Stage, ...]], cval: complex = 0.0) -> Recipe:
        """The recipe for these types; `cval` is in the result's units."""
        return Recipe(shape, self.loaded, self.stored, tuple(stages), cval / self.gain, self.gain)


def to_float(source: np.dtype[Any], preserve_range: bool, dtype: Any) -> Conversion:
    """The rule for interpolation: floats, with an integer type's largest value mapped to 1."""
    if preserve_range and source.kind in "cO":
        loaded = FLOAT64  # For complex numbers the cast warns, as it does in scikit-image.
    elif source.kind == "c":
        raise ValueError(
            f"image has dtype {source}, which has no range to convert; "
            "resize its real and imaginary parts separately"
        )
    else:
        loaded = _readable(source)
    single = loaded.kind == "f" and loaded.itemsize <= 4
    stored = _result_type(dtype, FLOAT32 if single else FLOAT64)
    scaled = loaded.kind in "iu" and stored.kind == "f" and not preserve_range
    return Conversion(loaded, stored, 1 / np.iinfo(loaded).max if scaled else 1.0)


def to_same(source: np.dtype[Any], dtype: Any) -> Conversion:
    """The rule for order 0, which keeps the type and the range."""
    loaded = _readable(source)
    return Conversion(loaded, _result_type(dtype, FLOAT32 if loaded == np.float16 else loaded))


def to_mean(source: np.dtype[Any], dtype: Any) -> Conversion:
    """The rule of `numpy.mean`."""
    loaded = _readable(source)
    return Conversion(loaded, _result_type(dtype, loaded if loaded.kind in "fc" else FLOAT64))


def _readable(source: np.dtype[Any]) -> np.dtype[Any]:
    if source.kind not in "biufc":
        raise ValueError(f"image must hold numbers, but has dtype {source}")
    if source.char in "gG":
        return FLOAT64 if source.char == "g" else np.dtype(np.complex128)
    return native(source)


def _result_type(dtype: Any, default: np.dtype[Any]) -> np.dtype[Any]:
    if dtype is None:
        return default
    wanted = as_dtype("dtype", dtype)
    kinds = "c" if default.kind == "c" else "iuf"
    if wanted != default and (wanted.kind not in kinds or wanted.char in "gG"):
        expected = "complex64 or complex128" if kinds == "c" else "an integer or float16/32/64"
        raise TypeError(f"dtype must be {expected} for this image, not {wanted}")
    return wanted
