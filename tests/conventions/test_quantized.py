"""``quantization``, ``out_quantization``, ``clamp`` and ``bits``, against their definitions."""

import numpy as np
import pytest
from support import INTEGERS, noise

from cyresample import Plan, resample


def assert_stored(result, real, dtype):
    """`result` is `real` in that type: rounded and saturated, or to the type's precision."""
    assert result.dtype == dtype
    if result.dtype.kind == "f":
        np.testing.assert_allclose(result, real, rtol=0, atol=3e-6 * np.abs(real).max())
    else:
        limits = np.iinfo(dtype)
        assert np.abs(result - np.clip(real, limits.min, limits.max)).max() <= 0.6


@pytest.mark.parametrize("size", [(9, 40), (21, 8), (21, 17)])
@pytest.mark.parametrize("kernel", ["nearest", "linear", "cubic"])
@pytest.mark.parametrize(
    ("source", "target"), [("u1", "u1"), ("i1", "i1"), ("u1", "i1"), ("i2", "u1"), ("i1", "i4")]
)
def test_requantisation(source, target, kernel, size, backend):
    codes, options = noise((21, 17, 3), source), {"kernel": kernel, "border": "constant"}
    for scale, zero, out_scale, out_zero in [
        (0.02, 100, 0.033, 90),
        (0.5, -3, 0.11, 7),
        ([0.02, 0.05, 0.01], 100, 0.033, [0, 90, 30]),
    ]:
        result = resample(
            codes,
            size,
            quantization=(scale, zero),
            out_quantization=(out_scale, out_zero),
            cval=40,
            dtype=target,
            backend=backend,
            **options,
        )
        real = (resample(codes.astype(float), size, cval=40, **options) - zero) * scale
        assert_stored(result, real / out_scale + out_zero, target)


@pytest.mark.parametrize("shape", [(4,), (4, 1, 1), (1, 4, 1, 1)])
def test_channels_first(shape, backend):
    codes, scales = noise((2, 4, 6, 4), "i1"), np.array([1, 2, 3, 4], "f4")
    options = {"size": (9, 5), "axes": (2, 3), "backend": backend}
    result = resample(codes, quantization=(scales.reshape(shape), -5), dtype="f4", **options)
    assert_stored(result, resample((codes + 5.0) * scales[:, None, None], **options), "f4")


def test_floats_are_quantised_at_the_store(backend):
    real = noise((12, 9), "f4") * 4 - 2
    result = resample(real, (5, 20), out_quantization=(0.01, -20), dtype="i1", backend=backend)
    assert_stored(result, resample(real, (5, 20), dtype="f8") / 0.01 - 20, "i1")


@pytest.mark.parametrize("parameters", [(0.1, 7), ([0.1, 0.2, 0.3], [7, 8, 9])])
def test_the_same_parameters_on_both_sides_cancel(parameters):
    codes = noise((30, 20, 3), "u1")
    plain = Plan(codes.shape, "u1", (11, 33))
    for out_quantization in None, parameters:
        options = {"quantization": parameters, "out_quantization": out_quantization}
        plan = Plan(codes.shape, "u1", (11, 33), **options)
        assert repr(plan) == repr(plain)
        np.testing.assert_array_equal(plan(codes), plain(codes))


@pytest.mark.parametrize("dtype", ["u1", "i1"])
def test_8_bit_requantisation_runs_in_fixed_point(dtype):
    options = {"quantization": (0.02, 100), "out_quantization": (0.03, 90), "backend": "scalar"}
    assert "float" not in repr(Plan((60, 80, 16), dtype, (100, 50), like="acl", **options))


def test_parameters_that_change_between_calls():
    class Observer:  # Like a tensor, it hashes by identity.
        scale = 1.0

        def __array__(self, dtype=None, copy=None):
            return np.array(self.scale)

    codes, scales, observer = np.ones((4, 2), np.uint8), np.ones(2), Observer()
    for observer.scale in 1.0, 3.0:
        scales[:] = observer.scale
        for scale in scales, observer:
            result = resample(codes, (2,), quantization=(scale, 0), dtype="f4")
            assert (result == observer.scale).all()


@pytest.mark.parametrize("like", [None, "nncase", "torch"])
@pytest.mark.parametrize("kernel", ["nearest", "linear"])
@pytest.mark.parametrize("dtype", ["u1", "i1", "i2", "f4"])
def test_clamp_bounds_the_stored_result(dtype, kernel, like, backend):
    array = noise((13, 18, 2), dtype) * (200 if dtype == "f4" else 1)
    for size in (20, 7), (13, 18):
        options = {"size": size, "kernel": kernel, "like": like, "backend": backend}
        for clamp in (20, 96), (None, 96), (20, None):
            expected = np.clip(resample(array, **options), *clamp)
            np.testing.assert_array_equal(
                resample(array, clamp=clamp, **options), expected, strict=True
            )


def test_an_integer_result_stays_within_fractional_bounds():
    assert resample(np.uint8([0, 9]), 2, clamp=(0.5, 5.5)).tolist() == [1, 5]


@pytest.mark.parametrize("kernel", ["nearest", "cubic"])
@pytest.mark.parametrize("dtype", INTEGERS)
def test_bits_are_extended_on_load_and_saturated_on_store(dtype, kernel, backend):
    array = noise((14, 11), dtype)
    for bits in 1, 5, min(8 * array.itemsize, 20):
        low = -(2 ** (bits - 1)) if dtype[0] == "i" else 0
        samples = ((array.astype(object) - low) % 2**bits + low).astype(float)
        expected = np.clip(resample(samples, (25, 8), kernel=kernel), low, low + 2**bits - 1)
        result = resample(array, (25, 8), kernel=kernel, bits=bits, backend=backend)
        assert_stored(result, expected, dtype)


def test_bits_apply_to_whichever_side_is_an_integer(backend):
    assert resample(
        np.int16([0xFFF, 0x1001]), 2, bits=12, dtype="f4", backend=backend
    ).tolist() == [-1, 1]
    assert resample([-9.0, 5000.0], 2, bits=12, dtype="u2", backend=backend).tolist() == [0, 4095]
    assert 0 < 2**60 - resample([1e19], 1, bits=60, dtype="u8", backend=backend).item() <= 128


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"quantization": 0.5}, ValueError, r"quantization must be \(scale, zero_point\)"),
        ({"quantization": (0, 1)}, ValueError, "quantization needs a positive scale"),
        ({"out_quantization": (1, np.nan)}, ValueError, "out_quantization needs .* finite"),
        ({"quantization": ([], 0)}, ValueError, "quantization needs"),
        ({"quantization": ("1", 0)}, TypeError, "quantization must hold numbers"),
        ({"quantization": ([1, 2], 0)}, ValueError, "quantization .* not broadcast"),
        ({"quantization": ([1, 1], 0)}, ValueError, "quantization .* not broadcast"),
        ({"quantization": ([1, 2, 3], [0, 1])}, ValueError, "quantization .* not broadcast"),
        ({"quantization": (np.ones((4, 1, 1)), 0)}, ValueError, "quantization .* not broadcast"),
        ({"quantization": (np.ones((1,) * 4), 0)}, ValueError, "quantization .* not broadcast"),
        ({"quantization": (1e300, 1), "out_quantization": (1e-300, 0)}, ValueError, "far apart"),
        ({"out_quantization": (1, 0), "dtype": "f4"}, TypeError, "needs an integer dtype"),
        ({"quantization": (1, 0), "dtype": "c8"}, TypeError, "quantization needs .* real"),
        ({"quantization": (1, 0), "array": np.ones((4, 4))}, TypeError, "array of integers"),
        ({"clamp": 6}, ValueError, r"clamp must be \(low, high\)"),
        ({"clamp": (6, 0)}, ValueError, "clamp must have low <= high"),
        ({"clamp": (np.nan, 0)}, ValueError, "clamp must have low <= high"),
        ({"clamp": ("0", 6)}, TypeError, "clamp"),
        ({"clamp": (300, 400)}, ValueError, "clamp .* no integer from 0 to 255"),
        ({"clamp": (0, 6), "dtype": "c8"}, TypeError, "clamp needs .* real"),
        ({"bits": 0}, ValueError, "bits must be 1 to 8"),
        ({"bits": 9}, ValueError, "bits must be 1 to 8"),
        ({"bits": 4.5}, ValueError, "bits"),
        ({"bits": 4, "array": np.ones((4, 4))}, TypeError, "bits needs .* integers"),
    ],
)
def test_errors(options, error, message):
    with pytest.raises(error, match=message):
        resample(**{"array": np.ones((4, 4, 3), np.uint8), "size": (2, 2)} | options)
