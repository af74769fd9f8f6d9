"""The options of `resample` and `Plan`, and how they become a recipe.

In a data set every image has a new shape and the same options. So the options are checked once,
into `Options`, and only `Options.recipe` runs for each shape.
"""

import math
import sys
from typing import Any, NamedTuple

import numpy as np

from .._conventions import CONVENTIONS, OWN, Convention
from .._model._dtypes import native
from .._model._geometry import GRIDS, Axis, Line, lay_grid
from .._model._kernel import KERNELS, Kernel
from .._model._limits import SHORT_AXIS, check_result, check_table
from .._model._recipe import BORDERS, Recipe, Stage, quickly
from .._running._cache import Cache
from .._running._memo import as_key, is_lasting
from . import _axes, _blend, _values
from ._scalars import flag, one_of, refuse_empty


class Request(NamedTuple):
    """A caller's arguments, unchecked, and all that they need to know of the array."""

    rank: int
    source: np.dtype[Any]
    size: Any = None
    scale: Any = None
    axes: Any = None
    kernel: Any = "linear"
    antialias: Any = None
    like: Any = None
    grid: Any = None
    border: Any = None
    cval: Any = 0
    box: Any = None
    dtype: Any = None
    quantization: Any = None
    out_quantization: Any = None
    clamp: Any = None
    bits: Any = None
    nan: Any = "propagate"
    alpha: Any = None
    linear_light: Any = False


class Options:
    """A checked request."""

    def __init__(self, request: Request) -> None:
        if (request.size is None) == (request.scale is None):
            raise TypeError("give either size or scale")
        self._name = "size" if request.scale is None else "scale"
        #: The resized axes, in the caller's order.
        self.axes = _axes.resized_axes(
            self._name, getattr(request, self._name), request.axes, request.rank
        )
        self._indices = sorted(self.axes)
        self._convention = _convention(request)
        self._method, self._style = self._convention.choose(
            *_style_options(request, self._convention), len(self.axes), native(request.source)
        )
        self._read_extents(request)
        self._read_values(request)
        own_function = callable(getattr(request.kernel, "function", None))
        #: Whether these arguments will mean the same next time, so that a result may be kept.
        self.repeatable = not own_function and is_lasting(request)

    def _read_extents(self, request: Request) -> None:
        count = len(self.axes)
        wanted: list[Any] = (
            _axes.positive_lengths("size", request.size, count)
            if request.scale is None
            else _axes.positive_scales(request.scale, count)
        )
        boxes = [None] * count if request.box is None else _axes.boxes(request.box, count)
        self._entries = sorted(zip(self.axes, wanted, boxes, strict=True))

    def _read_values(self, request: Request) -> None:
        only_picks = self._style.kernel.function == "nearest"
        source, target = _values.types(request.source, request.dtype, only_picks)
        self._source, self._target = source, target
        self._most_items = sys.maxsize // max(target.itemsize, 1)
        self._cval = _values.border_value(self._style.border, request.cval, target)
        self._scaling, self._channels = _values.requantization(
            request.quantization, request.out_quantization, source, target, request.rank, self.axes
        )
        bits = _values.sample_bits(request.bits, source, target)
        self._bits = _values.bits_within(bits, source)
        self._clamp = _values.store_bounds(request.clamp, bits, target)
        blend = _blend.blend(
            request.nan, request.alpha, request.linear_light, source, target, bits, self._cval
        )
        if blend:
            _blend.check_fit(blend, request.rank, self.axes, self._scaling is not _values.UNSCALED)
        self._blend = None if only_picks else blend
        # A system rounds between its passes only where it stores the input's own codes.
        same_codes = source == target and self._scaling is _values.UNSCALED and not blend
        rounds = same_codes and source.char in self._convention.stepwise_types
        self._stepwise = self._method.stepwise if rounds else None

    def recipe(self, shape: tuple[int, ...], allocates: bool = False, runs: bool = True) -> Recipe:
        """Unless it `runs` as it is, it may be too large to. Nor must its result fit in memory,
        unless the caller `allocates` that.
        """
        if 0 in shape:
            refuse_empty("array", shape)
        if self._channels:
            self._channels.check(shape)
        if self._blend and self._blend.alpha:
            _blend.check_channels(shape)
        axes = self._lay_out(shape)
        stages: list[tuple[Stage, ...]] = [()] * len(shape)
        items, long = math.prod(shape), False
        for axis in axes:
            items = items // axis.source * axis.length
            long = long or axis.source + axis.length > SHORT_AXIS
        if items > self._most_items:
            lengths = [axis.length for axis in axes]
            raise ValueError(f"{self._name} asks for a result that is too large: {lengths}")
        if long and runs:
            self._check_limits(shape, axes, allocates)
        place, indices = self._method.place, self._indices
        for i, axis in enumerate(axes):
            stages[indices[i]] = (place(axis, axes, self._style),)
        order = self._stepwise and tuple([indices[i] for i in self._convention.order(axes)])
        gain, offset, channel_axis = self._scaling
        fields = (
            shape, self._source, self._target, tuple(stages), self._cval, gain, offset,
            channel_axis, None, self._bits, self._stepwise, order, False, self._blend, self._clamp,
        )  # fmt: skip
        return quickly(Recipe, fields)

    def _check_limits(self, shape: tuple[int, ...], axes: list[Axis], allocates: bool) -> None:
        out_shape = list(shape)
        for index, axis in zip(self._indices, axes, strict=True):
            check_table(axis.length, self._style.taps(axis))
            out_shape[index] = axis.length
        if allocates:
            check_result(self._name, out_shape, self._target)

    def lines(self, shape: tuple[int, ...]) -> dict[int, Line]:
        """Where the outputs lie along each of `axes`."""
        axes = dict(zip(self._indices, self._lay_out(shape), strict=True))
        return {index: Line(*lay_grid(self._style.grid, axes[index])) for index in self.axes}

    def _lay_out(self, shape: tuple[int, ...]) -> list[Axis]:
        """The resized axes, in the array's order."""
        axes, by_scale = [], self._name == "scale"
        for index, wanted, box in self._entries:
            source = shape[index]
            start, stop = box or (0, source)
            if box and not 0 <= start < stop <= source:
                raise ValueError(
                    f"box must have 0 <= start < stop <= {source} on axis {index}, not {box}"
                )
            length = self._scaled(stop - start, wanted) if by_scale else wanted
            axes.append(quickly(Axis, (source, length, start, stop, None)))
        if by_scale and (factor := self._convention.factor):
            return [
                Axis(*axis[:-1], factor(scale, axis, axes, self._style))
                for axis, (_, scale, _) in zip(axes, self._entries, strict=True)
            ]
        return axes

    def _scaled(self, span: float, scale: float) -> int:
        assert self._convention.length
        if span * scale > sys.maxsize:
            raise ValueError(f"scale is too large: {scale!r}")
        length = self._convention.length(span, scale)
        if length < 1:
            raise ValueError(
                f"scale {scale!r} leaves nothing of {span} samples "
                f"with like={self._convention.name!r}"
            )
        return length


def _convention(request: Request) -> Convention:
    like = request.like
    if like is None:
        return OWN
    convention = (
        like if type(like) is Convention else CONVENTIONS[one_of("like", like, CONVENTIONS)]
    )
    if request.scale is not None and not convention.length:
        raise convention.lacks("scale: give a size")
    if request.box is not None and not convention.has_box:
        raise convention.lacks("box")
    return convention


def _style_options(
    request: Request, convention: Convention
) -> tuple[str | Kernel, bool | None, str | None, str | None]:
    kernel = request.kernel
    if not isinstance(kernel, Kernel) and (convention is OWN or not isinstance(kernel, str)):
        one_of("kernel", kernel, KERNELS)
    return (
        kernel,
        flag("antialias", request.antialias),
        None if request.grid is None else one_of("grid", request.grid, GRIDS),
        None if request.border is None else one_of("border", request.border, BORDERS),
    )


_checked = Cache(max_newcomers=256)


def interpret(request: tuple[Any, ...]) -> Options:
    """The options for a `Request`, or for a plain tuple of its fields."""
    key: tuple[Any, ...] | None = request
    try:
        options: Options | None = _checked.get(key)
    except TypeError:
        key = as_key(request)
        options = _checked.get(key)
    if options is None:
        options = Options(Request._make(request))
        if key is not None and options.repeatable:
            _checked.put(key, options, 0)
    return options
