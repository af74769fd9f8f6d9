"""The options that change how samples are averaged: `nan`, `alpha` and `linear_light`."""

import cmath
from collections.abc import Sequence
from typing import Any

from .._model._dtypes import DType, is_number
from .._model._recipe import Blend
from ._scalars import flag, one_of

_MAX_CHANNELS = 64
_MAX_RANK = 63  # The weights take an axis.


def blend(
    nan: Any, alpha: Any, linear_light: Any, source: DType, target: DType, bits: int, cval: complex
) -> Blend | None:
    omits = one_of("nan", nan, ("propagate", "omit")) == "omit"
    alpha, linear_light = bool(flag("alpha", alpha)), flag("linear_light", linear_light)
    if not (omits or alpha or linear_light):
        return None
    name = "alpha" if alpha else "linear_light" if linear_light else "nan='omit'"
    if omits and alpha:
        raise ValueError("nan='omit' and alpha cannot be combined: give missing pixels no alpha")
    if "c" in (source.kind, target.kind) and (alpha or linear_light):
        raise TypeError(f"{name} needs real numbers, not dtype {target}")
    if cmath.isinf(cval):
        raise ValueError(f"cval must not be infinite with {name}")
    white = _white(source, bits) if linear_light else 0.0
    return Blend(alpha, white, "signed" if omits else None)


def _white(dtype: DType, bits: int) -> float:
    if dtype.kind == "u":
        return 2.0 ** min(bits or 64, 8 * dtype.itemsize) - 1
    if dtype.kind == "i" or not (is_number(dtype) or dtype.kind == "b"):
        raise TypeError(f"linear_light needs unsigned integers or floats, not dtype {dtype}")
    return 1.0


def check_fit(blend: Blend, rank: int, resized: Sequence[int], quantized: bool) -> None:
    if blend.alpha and rank - 1 in resized:
        raise ValueError("alpha needs the channels on the last axis, but that axis is resized")
    if quantized and (blend.alpha or blend.white):
        raise ValueError("quantization cannot be combined with alpha or linear_light")
    if blend.omit and rank > _MAX_RANK:
        raise ValueError(f"nan='omit' takes arrays of up to {_MAX_RANK} axes")


def check_channels(shape: tuple[int, ...]) -> None:
    if not 2 <= shape[-1] <= _MAX_CHANNELS:
        raise ValueError(f"alpha needs 2 to {_MAX_CHANNELS} channels, not the shape {shape}")
