"""What a resize is, as data. Public functions write a recipe; backends run it."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._kernel import Kernel

#: What a sample outside the array stands for. "renormalize" drops it and rescales the other
#: weights of that output, or is "edge" if there are none; the rest
#: are the modes of `numpy.pad`.
BORDERS = ("renormalize", "edge", "constant", "reflect", "symmetric", "wrap")

#: ``quickly(Record, fields)`` takes every field, and half the time of ``Record(*fields)``.
quickly = tuple.__new__


class Sampling(NamedTuple):
    """A kernel placed at one input position per output.

    Output ``o`` lies at ``x = (origin + step * o) / unit``, where input ``j`` lies at ``j``, and
    gives that input the weight ``kernel((j - x) * unit / width)``. An output's weights are
    scaled to sum to 1 before the border is applied. The common `unit` keeps the usual grids in
    whole numbers, so that ties and zero weights are exact.

    "nearest" takes input ``floor(x + 1/2)``, clamped to the array. "area" weighs each input's
    cell by its overlap with a cell of ``step / unit`` around ``x``. Both ignore `width`.
    "box" is 1 on (-1/2, 1/2].
    """

    source: int  #: Input samples.
    length: int  #: Output samples.
    kernel: Kernel
    border: str
    origin: float
    step: float
    unit: float
    width: float
    positions: NDArray[np.float64] | None = None  #: Replaces ``origin + step * o``.


class Taps(NamedTuple):
    """Explicit weights: output ``o`` gives input ``starts[o] + k`` the weight ``weights[o, k]``.

    One-dimensional `weights` serve every output. They are used as they are, unscaled.
    """

    source: int
    length: int
    starts: range | NDArray[np.int64]
    weights: NDArray[np.float64]
    border: str


Stage = Sampling | Taps
Stepwise = Literal["22-bit", "axis", "output"]
#: The least and the most that a result may hold, in its own units. NaN stays as it is.
Clamp = tuple[float, float]

#: A part of a result. For each axis: the first output, how many there are, and the rising indices
#: of the inputs that the array holds for them, or None if the axis passes through.
Window = tuple[tuple[int, int, NDArray[np.int64] | None], ...]


class Blend(NamedTuple):
    """Averaging as light, or under weights that the samples bring with them.

    It comes between the load and `Recipe.gain`, and only if some stage mixes samples.
    """

    #: The last axis ends with alpha, which weighs the others. Where none is left, they are 0.
    alpha: bool = False
    white: float = 0.0  #: Unless 0, samples other than alpha are sRGB, and this one stands for 1.
    #: NaN and masked samples get no weight, and the rest is rescaled; an output with none is NaN.
    #: "signed" also gives NaN for 0.4713 of the weight or less, if any weight is negative.
    #: "absolute" drops the weights' signs.
    omit: Literal["signed", "absolute"] | None = None


class InputRange(NamedTuple):
    """scikit-image's clip, for a result whose input cannot be looked at from the host."""

    gain: float
    cval: float | None


class Recipe(NamedTuple):
    """``out = resized(array) * gain + offset``, rounded and saturated if `out_dtype` is integer.

    If every stage only picks samples, the types agree and nothing else is asked, items of any
    type are copied bit for bit.
    """

    shape: tuple[int, ...]
    dtype: np.dtype[Any]  #: In native byte order. Arrays may come in either.
    out_dtype: np.dtype[Any]  #: Likewise.
    #: For each axis of the array, the stages that it goes through, first to last; often none.
    stages: tuple[tuple[Stage, ...], ...]
    cval: complex = 0.0  #: The "constant" border's value, in the input's units.
    gain: float | NDArray[np.float64] = 1.0  #: An array has one entry per channel.
    offset: float | NDArray[np.float64] = 0.0
    channel_axis: int = -1  #: The axis that such arrays run along.
    floor: float | None = None  #: Smaller input values are loaded as this.
    bits: int = 0  #: Integer input keeps only this many low bits, sign-extended if signed.
    #: Round half away from zero and saturate to the integer input type after every pass, as some
    #: libraries do. For uint8 the value also says how they round weights: "22-bit" to that many
    #: fraction bits; "axis" and "output" to the most bits, up to 22, that keep the largest weight
    #: of the axis, or of each output, within int16.
    stepwise: Stepwise | None = None
    order: tuple[int, ...] | None = None  #: The order of the axes' passes, where that matters.
    #: Apply each axis's transposed matrix. `shape` is then the shape of the stages' output.
    transposed: bool = False
    blend: Blend | None = None
    #: No table depends on it, so engines are told it with each run, which may bring another.
    clamp: Clamp | None = None

    @property
    def out_shape(self) -> tuple[int, ...]:
        return tuple(
            [
                n if not stages else stages[0].source if self.transposed else stages[-1].length
                for n, stages in zip(self.shape, self.stages, strict=True)
            ]
        )

    def adjoint(self, dtype: np.dtype[Any]) -> "Recipe":
        """The transpose of the linear part, for gradients of type `dtype`."""
        if self.blend:
            raise ValueError(
                "nan='omit', alpha and linear_light are not linear: there is no adjoint"
            )
        return Recipe(
            self.out_shape,
            dtype,
            np.dtype(np.float64) if dtype.kind in "iu" else dtype,
            self.stages,
            gain=self.gain,
            channel_axis=self.channel_axis,
            transposed=not self.transposed,
        )
