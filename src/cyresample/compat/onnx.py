"""ONNX's Resize operator, as of opset 19. The onnx package need not be installed."""

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arguments import _axes
from .._arguments._scalars import finite, one_of, real, whole
from .._arrays._admission import as_array
from .._conventions._onnx import NEAREST_MODES, ONNX, positions_on, stage_at
from .._conventions._stages import Positions, counted, ratio, single
from .._model._dtypes import BFLOAT16, is_number, native
from .._model._geometry import Axis
from .._model._kernel import Kernel
from .._model._limits import check_result, check_table
from .._model._recipe import Recipe, Stage
from .._running._memo import prepared
from .._running._program import Program

__all__ = ["resize"]

_GRIDS = {
    "half_pixel": "centers",
    "half_pixel_symmetric": "centers",
    "pytorch_half_pixel": "centers",
    "align_corners": "corners",
    "asymmetric": "top_left",
    "tf_crop_and_resize": "corners",
}
_POLICIES = {"stretch": None, "not_larger": min, "not_smaller": max}
_SLACK = 1e-9  # Keeps a position that rounding puts just outside the input.


def resize(
    X: ArrayLike,
    roi: ArrayLike | None = None,
    scales: ArrayLike | None = None,
    sizes: ArrayLike | None = None,
    *,
    antialias: int = 0,
    axes: Sequence[int] | None = None,
    coordinate_transformation_mode: str | bytes = "half_pixel",
    cubic_coeff_a: float = -0.75,
    exclude_outside: int = 0,
    extrapolation_value: float = 0.0,
    keep_aspect_ratio_policy: str | bytes = "stretch",
    mode: str | bytes = "nearest",
    nearest_mode: str | bytes = "round_prefer_floor",
) -> NDArray[Any]:
    """Evaluate a Resize node.

    Parameters
    ----------
    X, roi, scales, sizes : array_like
        The operator's inputs. Give one of `scales` and `sizes`; an empty one counts as absent.
    antialias, axes, coordinate_transformation_mode, cubic_coeff_a, exclude_outside
        The operator's attributes, with its defaults.
    extrapolation_value, keep_aspect_ratio_policy, mode, nearest_mode
        Likewise. Strings may be bytes, as they are in a model.

    Returns
    -------
    numpy.ndarray
        Of the type of `X`. Integers are rounded to nearest and saturated.

    Examples
    --------
    >>> from cyresample.compat.onnx import resize
    >>> resize([0.0, 3.0], sizes=[4], mode="linear", coordinate_transformation_mode="align_corners")
    array([0., 1., 2., 3.])
    """
    array = as_array("X", X)
    job = prepared(
        _Job, array.shape, array.dtype, _listed("roi", roi), _listed("scales", scales),
        _listed("sizes", sizes), _listed("axes", axes), antialias, coordinate_transformation_mode,
        cubic_coeff_a, exclude_outside, extrapolation_value, keep_aspect_ratio_policy, mode,
        nearest_mode,
    )  # fmt: skip
    if job.program is None:
        return np.empty(job.out_shape, native(array.dtype))
    result = (
        job.program.run(array.view(BFLOAT16)).view(array.dtype)
        if job.bfloat16
        else job.program.run(array)
    )
    for outside in job.outside:
        result[outside] = job.fill
    return result


def _listed(name: str, tensor: Any) -> tuple[Any, ...]:
    return () if tensor is None else tuple(as_array(name, tensor).ravel().tolist())


def _named(name: str, value: Any, options: Any) -> str:
    return one_of(name, value.decode() if isinstance(value, bytes) else value, options)


class _Job:
    def __init__(
        self,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        roi: tuple[Any, ...],
        scales: tuple[Any, ...],
        sizes: tuple[Any, ...],
        axes: tuple[Any, ...],
        antialias: Any,
        transformation: Any,
        cubic_coeff_a: Any,
        exclude_outside: Any,
        extrapolation_value: Any,
        policy: Any,
        mode: Any,
        nearest_mode: Any,
    ) -> None:
        transformation = _named("coordinate_transformation_mode", transformation, _GRIDS)
        nearest_mode = _named("nearest_mode", nearest_mode, NEAREST_MODES)
        mode = _named("mode", mode, ("nearest", "linear", "cubic"))
        if whole("antialias", antialias) and mode == "nearest":
            raise ValueError("antialias needs mode 'linear' or 'cubic'")
        self.bfloat16 = dtype.name == "bfloat16"  # As the ml_dtypes package defines it.
        stored = BFLOAT16 if self.bfloat16 else native(dtype)
        if mode != "nearest" and not is_number(stored):
            raise TypeError(f"X has dtype {dtype}, which needs mode 'nearest'")
        kernel = Kernel.cubic(finite("cubic_coeff_a", cubic_coeff_a)) if mode == "cubic" else mode
        border = "renormalize" if whole("exclude_outside", exclude_outside) else "edge"
        _, style = ONNX.choose(kernel, bool(antialias), None, border, 1, stored)

        resized = _resized(shape, scales, sizes, axes, policy)
        self.out_shape = tuple(
            resized[i].length if i in resized else n for i, n in enumerate(shape)
        )
        if math.prod(self.out_shape) * stored.itemsize > sys.maxsize:
            raise ValueError(
                f"scales or sizes ask for a result that is too large: {self.out_shape}"
            )
        crops = transformation == "tf_crop_and_resize"
        if crops and len(roi) != 2 * len(resized):
            raise ValueError(f"roi must hold {len(resized)} starts and as many ends, not {roi}")
        self.fill = _fill(extrapolation_value, dtype) if crops else 0
        #: Indices of the outputs that take `fill`.
        self.outside: list[tuple[Any, ...]] = []
        self.program, self.nbytes = None, 0
        if 0 in self.out_shape:
            return
        check_result("scales or sizes", self.out_shape, stored)
        for axis in resized.values():
            check_table(axis.length, style.taps(axis))

        stages: list[tuple[Stage, ...]] = [()] * len(shape)
        for k, (index, axis) in enumerate(resized.items()):
            if crops:
                positions = _cropped(
                    axis, *(finite("roi", edge) for edge in roi[k :: len(resized)])
                )
                inside = np.clip(positions, 0, axis.source - 1)
                if (outside := np.flatnonzero(np.abs(positions - inside) > _SLACK)).size:
                    self.outside.append((*[slice(None)] * index, outside))
                positions = inside
            elif axis.length == axis.source and ratio(axis) == 1:
                continue
            else:
                positions = _positions(axis, transformation)
            stages[index] = (stage_at(axis, style, positions, nearest_mode),)
        self.program = Program(Recipe(shape, stored, stored, tuple(stages)), None)
        self.nbytes = self.program.nbytes


def _resized(
    shape: tuple[int, ...],
    scales: tuple[Any, ...],
    sizes: tuple[Any, ...],
    axes: tuple[Any, ...],
    policy: Any,
) -> dict[int, Axis]:
    choose = _POLICIES[_named("keep_aspect_ratio_policy", policy, _POLICIES)]
    if bool(scales) == bool(sizes):
        raise ValueError("give either scales or sizes")
    name = "scales" if scales else "sizes"
    indices = _axes.resized_axes(name, None, axes or range(len(shape)), len(shape))
    given = _axes.per_axis(name, scales or sizes, len(indices))
    sources = [shape[index] for index in indices]
    factors: Sequence[float | None] = [None] * len(indices)
    if scales:
        factors = ratios = [single(finite(name, scale)) for scale in given]
        if not 0 < min(ratios) <= max(ratios) < math.inf:
            raise ValueError(f"scales must be positive, not {scales}")
        lengths = [math.floor(n * f) for n, f in zip(sources, ratios, strict=True)]
    else:
        lengths = [whole(name, size) for size in given]
        pairs = list(zip(sources, lengths, strict=True))
        if any(m < 0 or n == 0 < m for n, m in pairs):
            raise ValueError(f"sizes {sizes} cannot be made from X of shape {shape}")
        if choose:
            common = choose([m / n for n, m in pairs if n], default=1)
            factors, lengths = [common] * len(indices), [int(n * common + 0.5) for n in sources]
    return {
        index: Axis(n, m, 0, n, factor)
        for index, n, m, factor in zip(indices, sources, lengths, factors, strict=True)
    }


def _positions(axis: Axis, transformation: str) -> Positions:
    if transformation == "pytorch_half_pixel" and axis.length == 1:
        return counted(axis)
    if transformation == "half_pixel_symmetric":
        shift = axis.source / 2 * (1 - axis.length / (ratio(axis) * axis.source))
        return shift + counted(axis, 0.5) / ratio(axis) - 0.5
    return positions_on(_GRIDS[transformation], axis)


def _cropped(axis: Axis, start: float, end: float) -> Positions:
    last = axis.source - 1
    if axis.length == 1:
        return counted(axis) + (start + end) * last / 2
    return counted(axis) * (end - start) * last / (axis.length - 1) + start * last


def _fill(extrapolation_value: Any, dtype: np.dtype[Any]) -> float:
    if dtype.kind not in "iu":
        return real("extrapolation_value", extrapolation_value)
    limits = np.iinfo(dtype)
    return min(
        max(round(finite("extrapolation_value", extrapolation_value)), limits.min), limits.max
    )
