"""``Plan.adjoint`` is the transpose of the plan: ``<Ax, y> == <x, A'y>``."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import noise

from cyresample import Kernel, Plan
from cyresample._conventions import CONVENTIONS
from cyresample._model._geometry import GRIDS
from cyresample._model._kernel import KERNELS
from cyresample._model._recipe import BORDERS

LENGTHS = st.integers(1, 40)


def assert_adjoint(plan, seed):
    x = noise(plan.input_shape, plan.input_dtype, seed)
    y = noise(plan.output_shape, plan.input_dtype, seed + 1)
    forward, backward = np.vdot(plan(x), y.astype(float)), np.vdot(x.astype(float), plan.adjoint(y))
    assert backward == pytest.approx(forward, rel=1e-12 if x.dtype == np.float64 else 3e-6)


@pytest.mark.parametrize("kernel", [*KERNELS, Kernel.bspline(4), Kernel(np.cos, 1.2)], ids=str)
def test_every_kernel_grid_and_border(kernel, backend):
    rng = np.random.default_rng(0)
    for grid in GRIDS:
        for seed, border in enumerate(BORDERS):
            shape, size = (*rng.integers(1, 20, 2), 3), rng.integers(1, 20, 2)
            options = {"kernel": kernel, "grid": grid, "border": border, "backend": backend}
            assert_adjoint(Plan(shape, "f8", size, **options), seed)


@settings(max_examples=max(settings().max_examples, 300))
@given(st.data(), st.sampled_from([None, *CONVENTIONS]), st.sampled_from(["f4", "f8"]))
def test_any_plan(data, like, dtype):
    def pick(choices):
        return data.draw(st.sampled_from(choices))

    shape = data.draw(st.lists(LENGTHS, min_size=1, max_size=3))
    axes = data.draw(st.permutations(range(len(shape))))[: pick([1, 2, 3])]
    if like:
        method = pick(CONVENTIONS[like].methods)
        axes, options = (
            axes[: method.max_axes],
            {"kernel": method.name, "antialias": method.antialias},
        )
        options |= {"grid": pick(method.grids), "border": pick(method.borders)}
    else:
        options = {"kernel": pick(list(KERNELS)), "antialias": pick([False, True])}
        options |= {"grid": pick(GRIDS), "border": pick(BORDERS)}
        options["box"] = [(pick([0, 0.3]) * shape[a], pick([1, 0.8]) * shape[a]) for a in axes]
    size = [data.draw(LENGTHS) for _ in axes]
    assert_adjoint(Plan(shape, dtype, size, axes=axes, like=like, **options), pick(range(9)))


def test_threads_do_not_change_a_bit():
    options = {"axes": (2, 3), "kernel": "cubic", "antialias": True, "like": "torch"}
    plans = [Plan((2, 8, 300, 400), "f4", (170, 610), threads=n, **options) for n in (1, 2, 5)]
    gradient = noise(plans[0].output_shape, "f4")
    for plan in plans[1:]:
        np.testing.assert_array_equal(plan.adjoint(gradient), plans[0].adjoint(gradient))


def test_the_quantisation_scales_are_part_of_the_weights(backend):
    scales, gradient = np.array([0.5, 2, 3]), noise((3, 4, 9))
    options = {"size": (4, 9), "axes": (1, 2), "backend": backend}
    plan = Plan((3, 7, 5), "u1", quantization=(scales, 7), out_quantization=(4, 1), **options)
    expected = Plan((3, 7, 5), "f8", **options).adjoint(gradient) * scales[:, None, None] / 4
    np.testing.assert_allclose(plan.adjoint(gradient), expected, atol=1e-12)
