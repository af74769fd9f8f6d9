"""The options that act on values as they are loaded and stored."""

import cmath
import math
import numbers
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._model._dtypes import DType, Reals, is_number, native
from .._model._recipe import Clamp
from ._scalars import as_dtype, entries, real, whole


def types(source: DType, dtype: Any, only_picks: bool) -> tuple[DType, DType]:
    """The types of the input and of the result."""
    source = native(source)
    target = source if dtype is None else as_dtype("dtype", dtype)
    if target == source and (only_picks or is_number(source)):
        return source, target
    if dtype is None or not (is_number(source) or source.kind == "b"):
        advice = ", or a numeric dtype=" if source.kind == "b" else " and no other dtype="
        raise TypeError(f"array has dtype {source}, which needs kernel='nearest'{advice}")
    if not is_number(target):
        raise TypeError(f"dtype must be an integer, float or complex type, not {target}")
    if source.kind == "c" and target.kind != "c":
        raise TypeError(f"dtype {target} would drop the array's imaginary part")
    return source, target


def border_value(border: str, cval: Any, target: DType) -> complex:
    if border != "constant":
        return 0.0
    if not isinstance(cval, numbers.Complex if target.kind == "c" else numbers.Real):
        raise TypeError(f"cval must be a number that dtype {target} can hold, not {cval!r}")
    value = complex(real("cval", cval) if isinstance(cval, numbers.Real) else cval)
    if target.kind in "iu" and not cmath.isfinite(value):
        raise ValueError(f"cval must be finite for dtype {target}, not {cval!r}")
    if isinstance(cval, numbers.Integral) and target.kind in "iu":
        return int(cval)  # A float would lose a 64-bit integer's last digits.
    return value


def _require_real(name: str, target: DType) -> None:
    if not is_number(target) or target.kind == "c":
        raise TypeError(f"{name} needs a result of real numbers, not of dtype {target}")


def _pair(name: str, value: Any, form: str) -> tuple[Any, ...]:
    pair = entries(value)
    if pair is None or len(pair) != 2:
        raise ValueError(f"{name} must be {form}, not {value!r}")
    return pair


# clamp and bits


def sample_bits(bits: Any, source: DType, target: DType) -> int:
    """How many bits a sample has, or 0 for all that its type has."""
    if bits is None:
        return 0
    width = max((8 * t.itemsize for t in (source, target) if t.kind in "iu"), default=0)
    if not width:
        raise TypeError(f"bits needs an array or result of integers, not {source} and {target}")
    count = whole("bits", bits)
    if not 1 <= count <= width:
        raise ValueError(f"bits must be 1 to {width}, not {bits!r}")
    return count


def bits_within(bits: int, dtype: DType) -> int:
    """`bits` if that narrows the type, or else 0."""
    return bits if dtype.kind in "iu" and bits < 8 * dtype.itemsize else 0


def store_bounds(clamp: Any, bits: int, target: DType) -> Clamp | None:
    """What the store saturates to, where that is less than the type's range."""
    bits = bits_within(bits, target)
    if clamp is None and not bits:
        return None
    _require_real("clamp", target)
    given = (None, None) if clamp is None else _pair("clamp", clamp, "(low, high)")
    low = -math.inf if given[0] is None else real("clamp", given[0])
    high = math.inf if given[1] is None else real("clamp", given[1])
    if not low <= high:
        raise ValueError(f"clamp must have low <= high, not {clamp!r}")
    if target.kind not in "iu":
        return low, high

    count = bits or 8 * target.itemsize
    least = -(1 << (count - 1)) if target.kind == "i" else 0
    most = least + (1 << count) - 1
    low, high = max(float(np.ceil(low)), least), min(float(np.floor(high)), most)
    if low > high:
        raise ValueError(f"clamp {clamp!r} holds no integer from {least} to {most}")
    # Beyond 53 bits the nearest float is too large by one, which only a full type saturates away.
    return float(low), math.nextafter(high, 0) if bits and float(high) > most else float(high)


# quantization and out_quantization


class Scaling(NamedTuple):
    """The fields of a `Recipe` that turn the input's codes into the output's."""

    gain: float | Reals = 1.0
    offset: float | Reals = 0.0
    channel_axis: int = -1


UNSCALED = Scaling()


class Channels(NamedTuple):
    """An argument has `count` entries, which must be the length of an axis of the array."""

    name: str
    axis: int
    entry_count: int

    def check(self, shape: tuple[int, ...]) -> None:
        if shape[self.axis] != self.entry_count:
            raise ValueError(
                f"{self.name} has {self.entry_count} entries along axis {self.axis}, "
                f"which do not broadcast to the array's shape {shape}"
            )


def requantization(
    quantization: Any,
    out_quantization: Any,
    source: DType,
    target: DType,
    rank: int,
    resized: Sequence[int],
) -> tuple[Scaling, Channels | None]:
    """A code stands for ``(code - zero_point) * scale``, on either side."""
    if quantization is None and out_quantization is None:
        return UNSCALED, None
    if quantization is not None and source.kind not in "iu":
        raise TypeError(f"quantization needs an array of integers, not of dtype {source}")
    if out_quantization is not None and target.kind not in "iu":
        raise TypeError(f"out_quantization needs an integer dtype, not {target}")
    _require_real("quantization", target)
    if out_quantization is None and target.kind in "iu":
        out_quantization = quantization

    found: list[Channels] = []
    values = []
    for name, pair in ("quantization", quantization), ("out_quantization", out_quantization):
        for parameter in _parameters(name, (1, 0) if pair is None else pair):
            if parameter.size > 1 or parameter.ndim > rank:
                found.append(_channels(name, parameter.shape, rank, resized))
            values.append(parameter.ravel())
    for other in found[1:]:
        if other[1:] != found[0][1:]:
            raise ValueError(
                f"{found[0].name} has {found[0].entry_count} entries along axis {found[0].axis}, "
                f"which do not broadcast with {other.name}'s {other.entry_count} "
                f"along axis {other.axis}"
            )

    scale, zero_point, out_scale, out_zero_point = values
    with np.errstate(all="ignore"):
        gain = scale / out_scale
        offset = out_zero_point - zero_point * gain
    if not np.isfinite(offset).all():
        raise ValueError("the scales of quantization and out_quantization are too far apart")
    channels = found[0] if found else None
    if channels and (np.ptp(gain) or np.ptp(offset)):
        return Scaling(gain, offset, channels.axis), channels
    scaling = Scaling(float(gain[0]), float(offset[0]))
    return UNSCALED if scaling == UNSCALED else scaling, channels


def _parameters(name: str, pair: Any) -> list[Reals]:
    given = _pair(name, pair, "(scale, zero_point)")
    try:
        parameters = [np.asarray(p).astype(np.float64, casting="same_kind") for p in given]
    except (TypeError, ValueError):
        raise TypeError(f"{name} must hold numbers or arrays of them, not {pair!r}") from None
    if not all(p.size and np.isfinite(p).all() for p in parameters) or parameters[0].min() <= 0:
        raise ValueError(f"{name} needs a positive scale and a finite zero point, not {pair!r}")
    return parameters


def _channels(name: str, shape: tuple[int, ...], rank: int, resized: Sequence[int]) -> Channels:
    """The axis that a parameter runs along. A flat one is for the last that is not resized."""
    kept = [axis for axis in range(rank) if axis not in resized]
    varying = [axis for axis, n in enumerate(shape, rank - len(shape)) if n > 1]
    if len(shape) == 1:
        varying = kept[-1:]
    if len(shape) > rank or len(varying) != 1 or varying[0] not in kept:
        raise ValueError(
            f"{name} has a parameter of shape {shape}, which does not broadcast "
            "along one axis of the array that is not resized"
        )
    return Channels(name, varying[0], math.prod(shape))
