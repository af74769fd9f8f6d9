"""`Plan` gives what `resample` gives, and can be looked into, kept and shared."""

import copy
import inspect
import pickle

import numpy as np
import pytest
from support import BORDERS, GRIDS, KERNELS, assert_accurate, noise

from cyresample import Kernel, Plan, resample
from cyresample._arguments._request import Request

ARRAY = noise((2, 30, 41, 3), "u1")
OPTIONS = {
    "size": (50, 11),
    "axes": (2, 1),
    "kernel": Kernel.cubic(-0.75),
    "antialias": False,
    "grid": "corners",
    "border": "constant",
    "cval": 9,
    "box": [(0, 30.5), (2, 30)],
    "dtype": np.float32,
}


@pytest.fixture
def plan(backend):
    return Plan(ARRAY.shape, ARRAY.dtype, **OPTIONS, backend=backend)


def test_it_gives_what_resample_gives(plan, backend):
    expected = resample(ARRAY, **OPTIONS, backend=backend)
    np.testing.assert_array_equal(plan(ARRAY), expected, strict=True)
    out = np.empty_like(expected)
    assert plan(list(ARRAY), out) is out
    np.testing.assert_array_equal(out, expected)


def test_it_describes_itself(plan, backend):
    assert (plan.input_shape, plan.input_dtype) == (ARRAY.shape, np.uint8)
    assert (plan.output_shape, plan.output_dtype) == ((2, 11, 50, 3), np.float32)
    assert (plan.axes, plan.backend) == ((2, 1), backend)
    assert f"(2, 30, 41, 3) uint8 to (2, 11, 50, 3) float32 on {backend}" in repr(plan)


def test_an_axis_that_does_not_change_has_no_pass(backend):
    described = repr(Plan((30, 40), "f4", (30, 9), kernel="lanczos", backend=backend))
    assert "axis 1" in described
    assert "axis 0" not in described


@pytest.mark.parametrize(
    "clone", [lambda p: pickle.loads(pickle.dumps(p)), copy.copy, copy.deepcopy]
)
def test_a_copy_does_the_same(plan, clone):
    assert repr(clone(plan)) == repr(plan)
    np.testing.assert_array_equal(clone(plan)(ARRAY), plan(ARRAY))


def test_it_is_immutable():
    size = [4, 5]
    plan = Plan((8, 8), "f8", size)
    size[0] = 99
    plan.matrix(0)[:] = 0
    for name in ("axes", "_program", "new"):
        with pytest.raises(AttributeError, match="immutable"):
            setattr(plan, name, None)
        with pytest.raises(AttributeError, match="immutable"):
            delattr(plan, name)
    np.testing.assert_allclose(copy.copy(plan)(np.ones((8, 8))), np.ones((4, 5)))
    np.testing.assert_allclose(plan.matrix(0).sum(axis=1), 1)


def test_it_takes_either_byte_order(backend):
    plan = Plan((2,), ">u2", 4, backend=backend)
    for dtype in ("<u2", ">u2"):
        assert plan(np.array([0, 1000], dtype)).tolist() == [0, 250, 750, 1000]


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("kernel", KERNELS)
def test_its_matrices_are_the_resize_and_its_adjoint(kernel, border, backend):
    plan = Plan((13, 4, 3), "f8", (5, 11), kernel=kernel, border=border, backend=backend)
    matrices = [plan.matrix(axis) for axis in (0, 1, -1)]
    x, y = noise(plan.input_shape), noise(plan.output_shape)
    assert_accurate(plan(x), np.einsum("ai,bj,ck,ijk->abc", *matrices, x, optimize=True))
    assert_accurate(plan.adjoint(y), np.einsum("ai,bj,ck,abc->ijk", *matrices, y, optimize=True))


@pytest.mark.parametrize(
    ("dtype", "result"), [("u1", "f8"), ("f2", "f2"), (">f4", "f4"), ("c8", "c8")]
)
def test_the_adjoint_follows_the_gradients_type_and_ignores_cval(dtype, result, backend):
    plan = Plan((9,), "u1", 4, border="constant", cval=200, backend=backend)
    gradient = noise(4, dtype)
    actual = plan.adjoint(gradient)
    assert actual.dtype == result
    assert_accurate(actual, gradient @ plan.matrix(0))
    out = np.empty_like(actual)
    assert plan.adjoint(gradient, out) is out
    np.testing.assert_array_equal(out, actual)


@pytest.mark.parametrize("grid", GRIDS)
def test_coordinates_follow_the_samples(grid):
    """Linear interpolation of each sample's own position gives the positions of the outputs."""
    options = {"axes": (1, 0), "box": [(2.5, 17), (1, 8.25)], "grid": grid, "antialias": False}
    plan = Plan((10, 20, 2), "f8", (7, 30), **options)
    inputs, outputs = (np.dstack(np.indices(shape, float)[::-1]) for shape in [(10, 20), (30, 7)])
    np.testing.assert_allclose(plan.to_input(outputs), plan(inputs), atol=1e-12)
    np.testing.assert_allclose(plan.to_output(plan(inputs)), outputs, atol=1e-12)


@pytest.mark.parametrize("function", [resample, Plan])
def test_the_options_are_the_fields_of_a_request(function):
    """Both pass them on by position, which is quickest."""
    parameters = inspect.signature(function).parameters.values()
    defaults = [(each.name, each.default) for each in parameters if each.name in Request._fields]
    assert defaults == list(Request._field_defaults.items())
