"""The package as it is installed, whether with CUDA or without, and with a driver or without."""

import pytest

from cyresample import backends, resample


def test_the_cuda_backend_runs_or_says_why_not():
    if "cuda" in backends():
        assert resample([0.0, 4.0], 4, backend="cuda").tolist() == [0, 1, 3, 4]
        return
    reasons = "without CYRESAMPLE_CUDA|no CUDA device|NoDevice|InsufficientDriver|StubLibrary"
    with pytest.raises(ValueError, match=f"backend 'cuda' cannot run here .*({reasons})"):
        resample([0.0, 4.0], 4, backend="cuda")
