"""``compat.onnx.resize``, ``like="onnx"`` and `window_mean` against ONNX's own evaluator."""

import inspect

import numpy as np
import pytest
from peers import peer
from support import noise

from cyresample import Kernel, resample, window_mean
from cyresample.compat.onnx import resize

onnx = peer("onnx")
Evaluator = peer("onnx.reference").ReferenceEvaluator
Resize = peer("onnx.reference.ops.op_resize").Resize

TRANSFORMATIONS = [
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
    "tf_crop_and_resize",
]


def resize_in_float64(inputs, **attributes):
    """The evaluator's arithmetic. In a node, a float32 ``cubic_coeff_a`` makes the weights so."""
    defaults = inspect.signature(resize).parameters
    options = {name: parameter.default for name, parameter in defaults.items()}
    return Resize._run(None, **options | inputs | attributes)[0]


def evaluator_slips(inputs, attributes):
    """It reads a whole sample too early at a position just above a whole number, as in 10 to 14."""
    plain = attributes | {"antialias": 0, "exclude_outside": 0, "mode": "linear"}
    for ramp in np.indices(inputs["X"].shape, float):
        given = inputs | {"X": ramp}
        errors = resize(**given, **plain) - resize_in_float64(given, **plain)
        if np.isclose(errors, 1, rtol=0, atol=1e-12).any():
            return True
    return False


def test_a_position_just_above_a_whole_number():
    assert resize(np.arange(10.0), sizes=[14], mode="linear")[10] == pytest.approx(7, abs=1e-14)


def test_the_official_cases():
    peer("onnx.backend.test.case.node.resize")  # Importing it fills the list.
    cases = peer("onnx.backend.test.case.node")._NodeTestCases
    cases = [case for case in cases if case.name.startswith("test_resize")]
    assert len(cases) >= 39
    for case in cases:
        node, (tensors, (expected,)) = case.model.graph.node[0], case.data_sets[0]
        given = iter(tensors)
        attributes = {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}
        result = resize(*[next(given) if name else None for name in node.input], **attributes)
        np.testing.assert_allclose(
            result, expected, case.rtol, case.atol, err_msg=case.name, strict=True
        )


@pytest.mark.parametrize("transformation", TRANSFORMATIONS)
@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
@pytest.mark.parametrize(("dtype", "atol"), [("f8", 1e-12), ("f4", 3e-6), ("u1", 1)])
def test_random_nodes(transformation, mode, dtype, atol):
    rng = np.random.default_rng(list(f"{transformation}{mode}{dtype}".encode()))
    compared = 0
    for seed in range(40):
        shape = rng.integers(1, 12, rng.integers(1, 5))
        axes = rng.permutation(len(shape))[: rng.integers(1, 4)]
        inputs, sizes = {"X": noise(shape, dtype, seed)}, rng.integers(1, 16, len(axes))
        attributes = {"mode": mode, "coordinate_transformation_mode": transformation}
        attributes["axes"] = (axes - len(shape) * rng.integers(2)).tolist()
        if rng.random() < 0.5:
            inputs["scales"] = ((sizes + rng.random(len(axes))) / shape[axes]).astype("f4")
        else:
            inputs["sizes"] = sizes
            attributes["keep_aspect_ratio_policy"] = rng.choice(
                ["stretch", "not_larger", "not_smaller"]
            )
        if mode == "nearest":
            attributes["nearest_mode"] = rng.choice(
                ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]
            )
        else:
            attributes["antialias"], attributes["exclude_outside"] = rng.integers(
                2, size=2
            ).tolist()
            attributes["cubic_coeff_a"] = float(rng.choice([-0.5, -0.75]))
        if transformation == "tf_crop_and_resize":
            inputs["roi"] = rng.uniform(-0.2, 1.2, 2 * len(axes))
            attributes["extrapolation_value"] = 7.0
        if evaluator_slips(inputs, attributes):
            continue
        compared += 1
        result, expected = resize(**inputs, **attributes), resize_in_float64(inputs, **attributes)
        assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
        distance = np.abs(result.astype(float) - expected).max(initial=0)
        assert distance <= (0 if mode == "nearest" else atol), (shape, inputs, attributes)
    assert compared >= 30


@pytest.mark.parametrize(
    ("options", "attributes"),
    [
        ({"kernel": "nearest"}, {}),
        ({"grid": "top_left"}, {"mode": "linear", "coordinate_transformation_mode": "asymmetric"}),
        (
            {"kernel": "cubic", "grid": "corners", "antialias": True},
            {"mode": "cubic", "coordinate_transformation_mode": "align_corners", "antialias": 1},
        ),
        (
            {"kernel": Kernel.cubic(-0.5), "border": "renormalize"},
            {"mode": "cubic", "cubic_coeff_a": -0.5, "exclude_outside": 1},
        ),
    ],
)
def test_like_onnx_on_every_backend(options, attributes, backend):
    array, scales = noise((10, 13)), (0.7, 2.15)
    expected = resize_in_float64({"X": array, "scales": np.float32(scales)}, **attributes)
    result = resample(array, scale=scales, like="onnx", backend=backend, **options)
    np.testing.assert_allclose(result, expected, atol=1e-12, strict=True)


def test_other_tensor_types():
    assert resize(np.array(["a", "bc"], object), sizes=[4]).tolist() == ["a", "a", "bc", "bc"]
    assert resize([True, False], [], [2.0], []).tolist() == [True, True, False, False]
    halves = np.array([0, 4], peer("ml_dtypes").bfloat16)
    result = resize(halves, sizes=[4], mode="linear")
    assert (result.dtype, result.tolist()) == (halves.dtype, [0, 1, 3, 4])
    assert resize(np.zeros((0, 4)), scales=[1, 2]).shape == (0, 8)


def test_extrapolation_saturates_and_spares_the_last_sample():
    crop = {"coordinate_transformation_mode": "tf_crop_and_resize", "extrapolation_value": 300}
    assert resize(np.uint8([1, 2, 3]), [0, 2], sizes=[3], **crop).tolist() == [1, 3, 255]
    for start in np.linspace(0, 0.9, 10, dtype="f4"):
        assert resize(np.arange(8.0), [start, 1], sizes=[7], **crop)[-1] == 7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": None}, "either scales or sizes"),
        ({"scales": [2, 2]}, "either scales or sizes"),
        ({"sizes": [3]}, "sizes has 1 entries"),
        ({"sizes": [3, -1]}, "sizes"),
        ({"sizes": [2**40, 2**40]}, "too large"),
        ({"sizes": None, "scales": [1, 0]}, "scales must be positive"),
        ({"axes": [0, -2]}, "axes names an axis twice"),
        ({"mode": "area"}, "mode must be one of"),
        ({"nearest_mode": "up"}, "nearest_mode"),
        ({"keep_aspect_ratio_policy": "fit"}, "keep_aspect_ratio_policy"),
        ({"coordinate_transformation_mode": "tf_half_pixel"}, "coordinate_transformation_mode"),
        ({"coordinate_transformation_mode": "tf_crop_and_resize"}, "roi must hold 2 starts"),
        ({"antialias": 1}, "antialias needs"),
    ],
)
def test_errors(options, message):
    with pytest.raises(ValueError, match=message):
        resize(np.zeros((4, 4)), **{"sizes": [3, 3]} | options)


@pytest.mark.parametrize("count_include_pad", [0, 1])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_window_mean_is_average_pool(count, count_include_pad, backend):
    rng = np.random.default_rng([count, count_include_pad])
    for seed in range(12):
        window, stride, dilation = rng.integers(1, (5, 4, 3), (count, 3)).T
        pads = rng.integers(0, window, (2, count))
        sides = (window - 1) * dilation + rng.integers(1, 12 // count, count)
        array = noise((1, 2, *sides), "f8", seed)
        attributes = {
            "kernel_shape": window,
            "strides": stride,
            "dilations": dilation,
            "pads": pads.ravel(),
        }
        attributes = {name: value.tolist() for name, value in attributes.items()}
        attributes["count_include_pad"] = count_include_pad
        node = onnx.helper.make_node("AveragePool", ["X"], ["Y"], **attributes)
        expected = Evaluator(node).run(None, {"X": array})[0]
        result = window_mean(
            array,
            window,
            stride=stride,
            dilation=dilation,
            padding=pads.T,
            axes=range(2, 2 + count),
            border="constant" if count_include_pad else "renormalize",
            backend=backend,
        )
        np.testing.assert_allclose(result, expected, atol=1e-12, strict=True)
