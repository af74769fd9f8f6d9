"""The systems whose records are short. Most have float32 coordinates."""

import math
from collections.abc import Sequence

import numpy as np

from .._model._geometry import GRIDS, Axis
from .._model._recipe import Stage
from ._onnx import ONNX
from ._record import Convention, Method, Style
from ._stages import Positions, counted, pick_below, single, singles, step_of, stepped, weigh_at


def _onednn(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    # It multiplies before it divides, so there is no rounded step.
    centres = singles(counted(axis, 0.5)) * np.float32(axis.source) / np.float32(axis.length)
    return weigh_at(axis, style, centres - np.float32(0.5))


def _onednn_length(span: float, scale: float) -> int:
    return math.floor(single(span * single(scale)))


ONEDNN = Convention(
    "onednn",
    (Method("nearest", _onednn, max_axes=3), Method("linear", _onednn, max_axes=3)),
    length=_onednn_length,
)


def _acl(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    step = single(step_of(axis, style.grid))
    if style.kernel.function == "nearest" and style.grid != "corners":
        first = 0.5 if style.grid == "centers" else 0.0
        return pick_below(axis, singles(counted(axis, first) * step))
    return weigh_at(axis, style, singles(stepped(axis, style.grid, step)))


ACL = Convention(
    "acl",
    tuple(Method(name, _acl, GRIDS, ("edge", "constant")) for name in ("nearest", "linear")),
)


def _nncase_positions(axis: Axis, grid: str) -> Positions:
    step = single(step_of(axis, grid))
    if grid == "centers":
        return singles(counted(axis, 0.5) * step) - np.float32(0.5)
    return singles(counted(axis) * step)


def _nncase_nearest(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    if style.grid != "corners":
        return pick_below(axis, _nncase_positions(axis, style.grid))
    products = singles(counted(axis) * (axis.source - 1))
    return pick_below(axis, products / np.float32(max(axis.length - 1, 1)))


def _nncase_linear(axis: Axis, axes: Sequence[Axis], style: Style) -> Stage:
    return weigh_at(axis, style, _nncase_positions(axis, style.grid))


NNCASE = Convention(
    "nncase",
    (Method("nearest", _nncase_nearest, GRIDS), Method("linear", _nncase_linear, GRIDS)),
    length=ONNX.length,  # It compiles ONNX models.
    factor=ONNX.factor,
)
