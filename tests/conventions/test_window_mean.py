"""`window_mean` against its definition. test_like_onnx.py compares it with AveragePool."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from support import noise

from cyresample import window_mean


@pytest.mark.parametrize(
    "border", ["renormalize", "edge", "constant", "reflect", "symmetric", "wrap"]
)
@pytest.mark.parametrize(
    ("dtype", "atol"), [("u1", 0.6), ("i2", 0.6), (">f4", 3e-6), ("f8", 1e-12)]
)
def test_it_is_the_mean_of_a_padded_window(border, dtype, atol, backend):
    array, pads = noise((11, 23, 3), dtype), [(2, 1), (3, 4)]
    mode = (
        {"mode": "constant", "constant_values": np.nan}
        if border == "renormalize"
        else {"mode": border}
    )
    padded = np.pad(array.astype(float), [*pads, (0, 0)], **mode)
    windows = sliding_window_view(padded, (3, 7), (0, 1))[::2, ::3, :, :, ::2]
    options = {"stride": (2, 3), "dilation": (1, 2), "padding": pads, "border": border}
    result = window_mean(array, (3, 4), backend=backend, **options)
    assert result.dtype == array.dtype.newbyteorder("=")
    np.testing.assert_allclose(result, np.nanmean(windows, (3, 4)), rtol=0, atol=atol)


def test_the_output_length():
    for n, window, stride, dilation, padding in np.random.default_rng(0).integers(1, 9, (200, 5)):
        length = (n + padding - (window - 1) * dilation - 1) // stride + 1
        options = {"stride": stride, "dilation": dilation, "padding": padding, "border": "edge"}
        if length > 0:
            assert window_mean(np.ones(n), window, **options).shape == (length,)
        else:
            with pytest.raises(ValueError, match="window spans"):
                window_mean(np.ones(n), window, **options)


def test_the_forms_of_padding():
    ramp = np.arange(4.0)
    for padding in 3, [3], (1, 2), [(1, 2)]:
        assert window_mean(ramp, 4, padding=padding).tolist() == [1, 1.5, 2, 2.5]


def test_a_dilated_window_skips_nan(backend):
    assert window_mean([1, np.nan, 3], 2, dilation=2, backend=backend).tolist() == [2]


def test_dtype_clamp_cval_and_out():
    out = np.empty(3, "f4")
    options = {"padding": 2, "border": "constant", "cval": 9, "dtype": "f4", "clamp": (0, 5)}
    assert window_mean(np.uint8([0, 3]), 2, out=out, **options) is out
    assert out.tolist() == [4.5, 1.5, 5]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 0}, "window must be positive"),
        ({"window": (2, 2, 2)}, "window has 3 entries"),
        ({"stride": (1, 0)}, "stride must be positive"),
        ({"dilation": 1.5}, "dilation"),
        ({"padding": -1}, "padding takes"),
        ({"padding": [(1, 1, 1), 0]}, "padding takes"),
        ({"padding": [(2, 0), 0]}, "no sample of the array"),
        ({"padding": [(0, 2), 0]}, "no sample of the array"),
        ({"padding": 10, "dilation": 5}, "no sample of the array"),
        ({"border": "zero"}, "border must be one of"),
        ({"array": np.ones((0, 4))}, "array is empty"),
    ],
)
def test_errors(options, message):
    with pytest.raises(ValueError, match=message):
        window_mean(**{"array": np.ones((4, 4)), "window": 2} | options)
