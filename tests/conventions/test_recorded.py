"""Real outputs of Paddle, oneDNN, the Arm Compute Library and nncase: see recorded/README.md."""

import json
from pathlib import Path

import numpy as np
import pytest

from cyresample import Plan, resample


def _load():
    for path in sorted(Path(__file__).with_name("recorded").glob("*.npz")):
        with np.load(path, allow_pickle=False) as file:
            for index, case in enumerate(json.loads(str(file["cases"]))):
                names = ("input", "output", "grad_output", "grad_input")
                arrays = {n: file[f"{n}_{index}"] for n in names if f"{n}_{index}" in file}
                yield pytest.param(case | arrays, id=f"{path.stem}-{case['name']}")


CASES = list(_load())


def _distance(result, expected):
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    wide = np.float64 if result.dtype.kind == "f" else object  # Some integers exceed 2**53.
    return np.abs(result.astype(wide) - expected.astype(wide)).max()


def test_every_case_is_here():
    assert len(CASES) == 180


@pytest.mark.parametrize("case", CASES)
def test_recorded(case, backend):
    array, options = case["input"], case["kwargs"] | {"backend": backend}
    assert _distance(resample(array, **options), case["output"]) <= case["atol"]
    if "grad_output" in case:
        gradient = Plan(array.shape, array.dtype, **options).adjoint(case["grad_output"])
        assert _distance(gradient, case["grad_input"]) <= case["atol"]
