"""An error names its argument, and comes before anything is written."""

import numpy as np
import pytest
from support import noise

from cyresample import Kernel, Plan, resample

ARRAY = noise((6, 8, 3), "u1")
AxisError = np.exceptions.AxisError

# The first changed argument is the one at fault.
BAD_OPTIONS = [
    *[(ValueError, {"size": (n, 5)}) for n in (0, -4, 4.5, np.nan, np.inf, 2**63, 10**400)],
    *[(TypeError, {"size": (n, 5)}) for n in (None, "4", 4j, (4,))],
    (ValueError, {"size": (2**40, 2**40)}),
    (ValueError, {"size": (2**40, 5)}),
    (ValueError, {"size": (4, 5, 3, 1)}),
    (ValueError, {"size": ()}),
    (TypeError, {"size": None}),
    (TypeError, {"scale": 2}),
    *[(ValueError, {"scale": s, "size": None}) for s in (0, -1, np.nan, np.inf, 1e300, 10**400)],
    *[(TypeError, {"scale": s, "size": None}) for s in ("2", 2j, (2, None))],
    (ValueError, {"axes": (0,)}),
    (ValueError, {"axes": (0, -3)}),
    (AxisError, {"axes": (0, 3)}),
    (AxisError, {"axes": (0, -4)}),
    (TypeError, {"axes": "xy"}),
    (ValueError, {"kernel": "bicubic"}),
    (ValueError, {"kernel": 3}),
    (ValueError, {"kernel": Kernel(np.zeros_like, 1)}),
    (ValueError, {"kernel": Kernel(lambda x: x * np.nan, 1)}),
    (ValueError, {"kernel": Kernel(lambda x: np.ones(2), 1)}),
    (ValueError, {"kernel": Kernel.lanczos(1e6), "size": (400, 5)}),
    (TypeError, {"antialias": "yes"}),
    (ValueError, {"grid": "centres"}),
    (ValueError, {"border": "mirror"}),
    (ValueError, {"border": ["edge", "wrap"]}),
    (ValueError, {"cval": np.nan, "border": "constant"}),
    (ValueError, {"cval": 10**400, "border": "constant"}),
    (TypeError, {"cval": 1j, "border": "constant"}),
    (TypeError, {"cval": "0", "border": "constant"}),
    *[(ValueError, {"box": [(0, 6), ends]}) for ends in [(3, 3), (5, 2), (-1, 4), (0, 9), (0,)]],
    (ValueError, {"box": [(0, 6), (0, np.nan)]}),
    (ValueError, {"box": (0, 0, 6, 8)}),
    (ValueError, {"box": 4}),
    (TypeError, {"box": [(0, 6), (0, None)]}),
    *[(TypeError, {"dtype": dtype}) for dtype in ("abacus", str, bool, object, np.longdouble)],
    (ValueError, {"threads": 0}),
    (ValueError, {"threads": 10**6}),
    (TypeError, {"threads": 1.5}),
    (ValueError, {"backend": "abacus"}),
    (ValueError, {"backend": ["scalar"]}),
]

BAD_ARRAYS = [
    (ValueError, {"array": ARRAY[:0]}),
    (ValueError, {"array": ARRAY[..., :0]}),
    (ValueError, {"array": ARRAY[0, 0]}),
    (ValueError, {"array": np.uint8(3)}),
    (ValueError, {"array": None}),
    (ValueError, {"array": [[1, 2], [3]]}),
    *[(TypeError, {"array": ARRAY.astype(t)}) for t in (bool, str, object, np.longdouble, "m8[s]")],
    (TypeError, {"array": list(np.ma.masked_less(ARRAY, 9))}),
    (TypeError, {"dtype": np.uint8, "array": ARRAY * 1j}),
]


@pytest.mark.parametrize(("error", "changes"), BAD_OPTIONS + BAD_ARRAYS)
def test_resample_names_the_argument_and_leaves_out_alone(error, changes):
    valid = {"array": ARRAY, "size": (4, 5)}
    out = np.zeros_like(resample(**valid))  # A cached plan must not let a near miss through.
    with pytest.raises(error, match=next(iter(changes))):
        resample(**valid | changes, out=out)
    assert not out.any()


@pytest.mark.parametrize(
    ("error", "changes"),
    [
        *BAD_OPTIONS,
        *[(ValueError, {"input_shape": shape}) for shape in [(), (6, 0), (6, -8), (6, 8.5)]],
        (TypeError, {"input_shape": None}),
        (TypeError, {"input_dtype": "abacus"}),
    ],
)
def test_a_plan_is_refused_when_it_is_made(error, changes):
    with pytest.raises(error, match=next(iter(changes))):
        Plan(**{"input_shape": ARRAY.shape, "input_dtype": ARRAY.dtype, "size": (4, 5)} | changes)


def test_an_unsuitable_out(backend):
    memory = np.full(1000, 7, np.uint8)
    array, out = memory[:144].reshape(6, 8, 3), memory[500:560].reshape(4, 5, 3)
    array[...] = ARRAY
    before, read_only = memory.copy(), out.view()
    read_only.flags.writeable = False
    plan = Plan(array.shape, array.dtype, (4, 5), backend=backend)
    for error, message, bad in [
        (TypeError, "must be a NumPy array", out.tolist()),
        (ValueError, "has shape", out[:3]),
        (ValueError, "has shape", out[np.newaxis]),
        (TypeError, "has dtype", out.view(np.int8)),
        (ValueError, "is read-only", read_only),
        (ValueError, "overlaps the input", array[:4, :5]),
        (ValueError, "overlaps the input", memory[143:203].reshape(out.shape)),
        (ValueError, "has elements that overlap", np.ndarray(out.shape, "u1", out, 0, (3, 3, 1))),
    ]:
        with pytest.raises(error, match=f"out {message}"):
            resample(array, (4, 5), out=bad, backend=backend)
        with pytest.raises(error, match=f"out {message}"):
            plan(array, bad)
    np.testing.assert_array_equal(memory, before)


def test_a_plan_checks_what_it_is_given():
    plan = Plan(ARRAY.shape, ARRAY.dtype, (4, 5))
    for error, name, method, value in [
        (ValueError, "array", plan, ARRAY[1:]),
        (TypeError, "array", plan, ARRAY.view(np.int8)),
        (ValueError, "gradient", plan.adjoint, ARRAY),
        (TypeError, "gradient", plan.adjoint, plan(ARRAY).astype(str)),
        (AxisError, "axis", plan.matrix, 3),
        (ValueError, "points", plan.to_input, [1, 2, 3]),
        (ValueError, "points", plan.to_output, 1),
    ]:
        with pytest.raises(error, match=name):
            method(value)


@pytest.mark.parametrize(
    ("error", "name", "make"),
    [
        (TypeError, "function", lambda: Kernel("lanczos", 3)),
        (ValueError, "radius", lambda: Kernel(np.cos, 0)),
        (ValueError, "radius", lambda: Kernel.lanczos(np.inf)),
        (ValueError, "parameters", lambda: Kernel.cubic(np.nan)),
        (ValueError, "degree", lambda: Kernel.bspline(6)),
    ],
)
def test_a_kernel_checks_its_arguments(error, name, make):
    with pytest.raises(error, match=name):
        make()


def test_an_error_in_the_callers_kernel_comes_through(backend):
    with pytest.raises(ZeroDivisionError):
        resample(ARRAY, (4, 5), kernel=Kernel(lambda x: 1 / 0, 1), backend=backend)


def test_a_result_too_large_for_memory():
    with pytest.raises(MemoryError):
        resample(np.ones((2, 2, 2)), (10**5,) * 3)
