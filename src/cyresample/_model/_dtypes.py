"""The types of samples."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

DType = np.dtype[Any]
Reals = NDArray[np.float64]

#: NumPy has no bfloat16, so its bits travel under this type.
BFLOAT16 = np.dtype([("bfloat16", np.uint16)])

#: By the names that NumPy, CuPy and PyTorch share.
_DTYPES: dict[str, np.dtype[Any]] = {
    "bfloat16": BFLOAT16,
    **{np.dtype(code).name: np.dtype(code) for code in "?bBhHiIlLefd"},
}
SHARED_NAMES = {dtype: name for name, dtype in _DTYPES.items()}


def shared_dtype(dtype: object) -> np.dtype[Any] | None:
    """The NumPy type for one of PyTorch's or CuPy's, if the GPU takes it."""
    return _DTYPES.get(str(dtype).removeprefix("torch."))


def native(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """A number type in this machine's byte order. Other items are only ever copied."""
    return dtype if dtype.isnative or dtype.kind not in "iufc" else dtype.newbyteorder("=")


def is_number(dtype: np.dtype[Any]) -> bool:
    """Whether the kernels can compute with this type. Long doubles would lose their point."""
    return dtype.char in "bBhHiIlLqQefdFD" or dtype == BFLOAT16
