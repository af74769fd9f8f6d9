"""The options that a batch's images share, and the recipe that they give for each."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._arguments._axes import positive_lengths
from .._arguments._request import Options, Request, interpret
from .._arguments._scalars import as_dtype, finite, flag, one_of
from .._model._dtypes import BFLOAT16, DType, Reals, native
from .._model._recipe import Recipe
from ._framing import FITS, CoordinateMap, Placement, place
from ._images import Box
from ._memory import Paint

#: The quantisation under which 0..1 spans an 8-bit type.
_WHOLE_RANGE = {"B": (1 / 255, 0), "b": (1 / 255, -128)}


class Framed(NamedTuple):
    """How images of one shape and type, with one box, go into their frames."""

    recipe: Recipe
    options: Options
    rows: Placement
    columns: Placement

    def coordinates(self, flipped: bool) -> CoordinateMap:
        rows, columns = self.options.lines(self.recipe.shape).values()
        return CoordinateMap(self.rows.moved(rows, False), self.columns.moved(columns, flipped))


class Settings:
    """Checked options. Values per channel are in the images' order, which `swap_rb` reverses."""

    nbytes = 0

    def __init__(
        self,
        size: Any,
        fit: Any,
        shortest_edge: Any,
        fill: Any,
        resizing: tuple[Any, Any, Any],
        channels: Any,
        swap_rb: Any,
        normalising: tuple[Any, Any, Any],
        layouts: tuple[Any, Any],
        dtype: Any,
        out_quantization: Any,
    ) -> None:
        if np.ndim(size) and len(size) != 2:
            raise ValueError(f"size must be a number or (rows, columns), not {size!r}")
        rows, columns = positive_lengths("size", size, 2)
        self.size = rows, columns
        self._fit, self._shortest_edge = one_of("fit", fit, FITS), None
        if shortest_edge is not None:
            if fit != "cover":
                raise ValueError(f"shortest_edge needs fit='cover', not fit={fit!r}")
            (self._shortest_edge,) = positive_lengths("shortest_edge", (shortest_edge,), 1)
        self._resizing = resizing
        #: Whether the kernel will mean the same next time.
        self.repeatable = self._options(3, np.dtype(np.uint8), self.size, None).repeatable

        (self.channels,) = positive_lengths("channels", (channels,), 1)
        self._swaps = flag("swap_rb", swap_rb)
        if self._swaps and self.channels != 3:
            raise ValueError(f"swap_rb needs channels=3, not {channels}")
        self.reads_planes = one_of("input_layout", layouts[0], ("HWC", "CHW")) == "CHW"
        self._writes_planes = one_of("layout", layouts[1], ("NCHW", "NHWC")) == "NCHW"
        self.dtype = as_dtype("dtype", dtype)
        if self.dtype.char not in "efdBb" and self.dtype != BFLOAT16:
            raise TypeError(f"dtype must be a float type, uint8 or int8, not {self.dtype}")
        self._fill = self._per_channel("fill", fill)
        self._read_scaling(*normalising, out_quantization)
        self._scalings: dict[DType, dict[str, Any]] = {}

    def _per_channel(self, name: str, value: Any) -> Reals:
        try:
            values = np.asarray(value).astype(np.float64, casting="same_kind").ravel()
        except (TypeError, ValueError):
            raise TypeError(f"{name} must hold real numbers, not {value!r}") from None
        if values.size not in (1, self.channels) or not np.isfinite(values).all():
            raise ValueError(
                f"{name} must be one finite number, or one for each of "
                f"channels={self.channels}, not {value!r}"
            )
        return np.resize(values, self.channels)

    def _read_scaling(self, max_value: Any, mean: Any, std: Any, quantization: Any) -> None:
        self._max_value = None if max_value is None else finite("max_value", max_value)
        if self._max_value is not None and self._max_value <= 0:
            raise ValueError(f"max_value must be positive, not {max_value!r}")
        means, deviations = self._per_channel("mean", mean), self._per_channel("std", std)
        if deviations.min() <= 0:
            raise ValueError(f"std must be positive, not {std!r}")
        if quantization is None:
            if self.dtype.char in _WHOLE_RANGE and (means.any() or (deviations != 1).any()):
                raise ValueError(f"dtype {self.dtype} with a mean or std needs out_quantization")
            quantization = _WHOLE_RANGE.get(self.dtype.char, (1, 0))
        elif self.dtype.char not in _WHOLE_RANGE:
            raise TypeError(f"out_quantization needs dtype uint8 or int8, not {self.dtype}")
        if not hasattr(quantization, "__len__") or len(quantization) != 2:
            raise ValueError(f"out_quantization must be (scale, zero_point), not {quantization!r}")
        scale, zero_point = (self._per_channel("out_quantization", p) for p in quantization)
        if scale.min() <= 0:
            raise ValueError(f"out_quantization needs a positive scale, not {quantization!r}")
        order = slice(None, None, -1 if self._swaps else 1)
        with np.errstate(all="ignore"):
            self._unit = (deviations * scale)[order]
            self._offset = (zero_point - means / (deviations * scale))[order]

    def _scaling(self, source: DType) -> dict[str, Any]:
        """The fields of a recipe that normalise."""
        if source not in self._scalings:
            with np.errstate(all="ignore"):
                gain = 1 / (self._max_value or _max_value_of(source)) / self._unit
            offset = self._offset
            if not np.isfinite(gain + offset).all():
                raise ValueError("max_value, std or the scale of out_quantization is too small")
            alike = not (np.ptp(gain) or np.ptp(offset))
            self._scalings[source] = {
                "out_dtype": self.dtype,
                "gain": float(gain[0]) if alike else gain,
                "offset": float(offset[0]) if alike else offset,
            }
        return self._scalings[source]

    def _options(self, rank: int, source: DType, lengths: tuple[int, int], spans: Any) -> Options:
        # The request keeps the type, so that a convention rounds as it would before normalising.
        kernel, antialias, like = self._resizing
        dtype = np.float32 if source.kind == "b" else None
        request = Request(
            rank, source, lengths, None, (-3, -2), kernel, antialias, like, box=spans, dtype=dtype
        )
        return interpret(request)

    def frame(self, shape: tuple[int, ...], dtype: DType, box: Box | None) -> Framed:
        """For an image, or a stack of them, with its channels last."""
        sides: tuple[float, float] = shape[-3], shape[-2]
        spans = None
        if box:
            left, top, right, bottom = box
            if not (0 <= left < right <= sides[1] and 0 <= top < bottom <= sides[0]):
                raise ValueError(
                    f"its box must have 0 <= left < right <= {sides[1]} "
                    f"and 0 <= top < bottom <= {sides[0]}, not {box}"
                )
            sides, spans = (bottom - top, right - left), ((top, bottom), (left, right))
        rows, columns = place(self._fit, sides, self.size, self._shortest_edge)
        options = self._options(len(shape), native(dtype), (rows.length, columns.length), spans)
        whole = options.recipe(shape, runs=False)
        *before, (down,), (along,), after = whole.stages
        stages = *before, (rows.cropped(down),), (columns.cropped(along),), after
        return Framed(whole._replace(stages=stages, **self._scaling(dtype)), options, rows, columns)

    def paint(self, source: DType) -> Paint:
        """`fill` as a pixel of the batch."""
        scaling = self._scaling(source)
        values = self._fill * scaling["gain"] + scaling["offset"]
        if self.dtype.char in _WHOLE_RANGE:
            values = np.rint(values)
        return Paint(tuple(values.tolist()), self.dtype)

    def batch_shape(self, count: int) -> tuple[int, ...]:
        if math.prod(self.size) * self.channels * count * self.dtype.itemsize >= 2**63:
            raise ValueError(f"size asks for a result that is too large: {self.size}")
        if self._writes_planes:
            return count, self.channels, *self.size
        return count, *self.size, self.channels

    def frames_of(self, batch: NDArray[Any]) -> NDArray[Any]:
        """A view of the batch with the images' axes and order of channels."""
        frames = batch.transpose(0, 2, 3, 1) if self._writes_planes else batch
        return frames[..., ::-1] if self._swaps else frames


def _max_value_of(dtype: DType) -> float:
    if dtype.kind not in "iu":
        return 1
    if dtype.itemsize > 2:
        raise TypeError(
            f"dtype {dtype} does not tell which value is white: "
            "give max_value, or use uint8 or uint16"
        )
    return np.iinfo(dtype).max
