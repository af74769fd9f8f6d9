"""A `Blend`, as the ratio of two plain resizes."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .._model._dtypes import Reals
from .._model._recipe import Blend

_KNEE = 0.04045


def _to_light(values: Reals | float, white: float) -> Reals:
    x: Reals = np.asarray(values) / (white or 1)
    return np.where(x > _KNEE, ((x + 0.055) / 1.055) ** 2.4, x / 12.92) if white else x


def _from_light(light: Reals, white: float) -> Reals:
    if not white:
        return light
    curve = 1.055 * light ** (1 / 2.4) - 0.055
    return white * np.where(light > _KNEE / 12.92, curve, light * 12.92)


def blended(
    blend: Blend,
    mix: Callable[[Reals, float], Reals],
    values: Reals,
    cval: float,
    least_weight: float,
    mask: NDArray[np.bool_] | None,
    out_mask: NDArray[np.bool_] | None,
) -> Reals:
    """`mix` resizes values beside a constant border."""
    light, border = _to_light(values, blend.white), float(_to_light(cval, blend.white))
    if blend.alpha:
        alpha = values[..., -1:]
        cover = mix(alpha, cval)
        colours = mix(np.where(alpha == 0, 0, light[..., :-1] * alpha), border * cval)
        colours = _from_light(np.where(cover <= 0, 0, colours / cover), blend.white)
        return np.concatenate([colours, cover], axis=-1)
    if not blend.omit:
        return _from_light(mix(light, border), blend.white)
    present = ~np.isnan(values) if mask is None else ~np.isnan(values) & ~mask
    support = mix(present.astype(np.float64), float(border == border))
    total = mix(np.where(present, light, 0), border if border == border else 0)
    if out_mask is not None:
        out_mask[...] = support <= least_weight
    return _from_light(np.where(support > least_weight, total / support, np.nan), blend.white)
