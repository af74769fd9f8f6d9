"""What ``like=`` does to the other options, whatever the system."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from support import noise

from cyresample import Kernel, Plan, resample
from cyresample._conventions import CONVENTIONS

#: Every method of every system, on each of its grids and borders.
CALLS = [
    {"like": name, "kernel": method.name, "antialias": method.antialias, "grid": g, "border": b}
    for name, convention in CONVENTIONS.items()
    for method in convention.methods
    for g in method.grids
    for b in method.borders
]
every_call = pytest.mark.parametrize("options", CALLS, ids=lambda o: "-".join(map(str, o.values())))


@every_call
@pytest.mark.parametrize("dtype", ["u1", "i2", "f4"])
def test_the_engine_agrees_with_the_reference(options, dtype):
    for seed, (shape, size) in enumerate(
        [((23, 9, 3), (7, 31)), ((1, 50), (5, 1)), ((6, 8), (6, 4))]
    ):
        array = noise(shape, dtype, seed)
        result = resample(array, size, **options)
        expected = resample(array, size, backend="reference", **options)
        assert np.abs(result.astype(float) - expected).max() <= (3e-6 if dtype == "f4" else 1)


@every_call
def test_flat_stays_flat(options):
    result = resample(np.full((17, 40), 255, np.uint8), (40, 17), cval=255, **options)
    assert (result == 255).all()


@pytest.mark.parametrize("like", CONVENTIONS)
def test_input_as_users_hold_it(like):
    array = noise((11, 14, 3), "u2")
    expected = resample(array, (7, 20), like=like)
    for held in array.astype(">u2"), np.asfortranarray(array), array[::-1].copy()[::-1]:
        np.testing.assert_array_equal(resample(held, [7, 20], like=like), expected)
    np.testing.assert_array_equal(resample(array, (20, 7), axes=(1, 0), like=like), expected)


@pytest.mark.parametrize("like", CONVENTIONS)
def test_a_plan_takes_the_same_options_and_pickles(like):
    array, scales = noise((9, 12, 3), "u1"), np.array([0.5, 0.25, 1])
    options = {"like": like, "clamp": [10, 200], "bits": 7, "out_quantization": (0.5, 3)}
    expected = resample(array, (5, 20), quantization=(scales, 9), **options)
    plan = Plan(array.shape, array.dtype, (5, 20), quantization=(scales, 9), **options)
    scales[:] = 1
    np.testing.assert_array_equal(plan(array), expected)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(plan))(array), expected)


@pytest.mark.parametrize(
    ("like", "source", "scale", "length", "step"),
    [
        (None, 100, 0.286, 29, 100 / 29),
        ("torch", 100, 0.29, 28, 1 / 0.29),
        ("paddle", 100, 0.29, 28, 1 / 0.29),
        ("onednn", 100, 0.286, 28, 100 / 28),
        ("nncase", 10, 0.7, 6, 1 / 0.7),
        ("onnx", 10, 0.7, 6, 1 / 0.7),
        ("opencv", 10, 0.25, 2, 4),
        ("pillow", 10, 0.26, 3, 10 / 3),
    ],
)
def test_a_scale_follows_the_systems_rule(like, source, scale, length, step):
    plan = Plan((source,), "f8", scale=scale, like=like)
    assert plan.output_shape == (length,)
    np.testing.assert_allclose(plan.to_input([0, 1]), np.array([0.5, 1.5]) * step - 0.5, rtol=1e-6)


@pytest.mark.parametrize(
    ("like", "kernel", "defaults"),
    [
        ("torch", "nearest", {"grid": "top_left"}),
        ("torch", "cubic", {"kernel": Kernel.cubic(-0.75), "antialias": False, "border": "edge"}),
        ("torch", "lanczos", {}),
        ("acl", "linear", {"antialias": False}),
        ("opencv", "lanczos", {"kernel": Kernel.lanczos(4), "antialias": False, "border": "edge"}),
        ("pillow", "cubic", {}),
    ],
)
def test_defaults(like, kernel, defaults):
    array = noise((16, 6))
    expected = resample(array, (5, 24), **{"kernel": kernel} | defaults)
    np.testing.assert_allclose(
        resample(array, (5, 24), kernel=kernel, like=like), expected, atol=3e-6
    )


def test_a_kernel_object_replaces_the_systems_coefficients():
    array, options = noise((16, 6)), {"kernel": Kernel.cubic(-0.6), "antialias": False}
    expected = resample(array, (5, 24), border="edge", **options)
    np.testing.assert_allclose(
        resample(array, (5, 24), like="torch", **options), expected, atol=1e-12
    )


@pytest.mark.parametrize(
    ("like", "options", "message"),
    [
        ("paint", {}, "like must be one of 'torch', "),
        ("onednn", {"kernel": "cubic"}, "has no kernel='cubic'; it has 'nearest', 'linear'"),
        ("torch", {"kernel": Kernel(np.cos, 1)}, "has no kernel=Kernel"),
        ("pillow12", {"kernel": "mks2021"}, "has no kernel='mks2021'"),
        (None, {"kernel": "mks2021"}, "kernel must be one of"),
        ("acl", {"antialias": True}, "has no antialias=True for kernel 'linear'"),
        ("pillow", {"antialias": False}, "has no antialias=False"),
        ("torch", {"kernel": "lanczos", "antialias": False}, "has no antialias=False"),
        ("torch", {"grid": "top_left"}, "has no grid='top_left' .* it has 'centers', 'corners'"),
        ("paddle", {"kernel": "nearest", "grid": "centers"}, "has no grid='centers'"),
        ("onednn", {"grid": "corners"}, "has no grid='corners'"),
        ("nncase", {"border": "constant"}, "has no border='constant'"),
        ("opencv", {"box": [(0, 2), (0, 2)]}, "has no box"),
        ("acl", {"size": None, "scale": 2}, "has no scale"),
        ("torch", {"size": (3, 3, 3), "kernel": "cubic"}, "resizes at most 2 axes"),
        ("torch", {"size": None, "scale": 0.2}, "scale 0.2 leaves nothing"),
    ],
)
def test_an_option_that_the_system_lacks_is_an_error(like, options, message):
    options = {"size": (3, 3), "like": like} | options
    with pytest.raises(ValueError, match=message):
        resample(np.zeros((4, 4, 4)), **options)
    with pytest.raises(ValueError, match=message):
        Plan((4, 4, 4), "f8", **options)


@pytest.mark.parametrize(
    ("like", "array", "size", "options", "expected"),
    [
        ("paddle", np.arange(8.0), 1, {}, [3.5]),
        ("onednn", np.int32([16777217, 1]), 3, {"kernel": "nearest"}, [16777217, 1, 1]),
        ("nncase", np.int8([-2, 2]), 1, {}, [0]),
        ("acl", np.uint8([10, 20]), 2, {"kernel": "nearest", "out_quantization": (2, 1)}, [6, 11]),
        ("acl", np.float16([100, 100]), 4, {"border": "constant"}, [75, 100, 100, 75]),
    ],
)
def test_a_systems_faults_are_not_copied(like, array, size, options, expected, backend):
    assert resample(array, size, like=like, backend=backend, **options).tolist() == expected


def test_no_other_library_is_imported_until_its_drop_in_is_used():
    script = """
import sys, cyresample
cyresample.resample([[1.0, 2.0]], (3, 3), like="torch")
cyresample.compat.opencv.resize([[1.0, 2.0]], (3, 3))
cyresample.compat.onnx.resize([1.0, 2.0], sizes=[3])
print(sorted({"torch", "PIL", "cv2", "onnx"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
