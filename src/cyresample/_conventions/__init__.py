"""One record per ``like=``. To add a system, write its `Convention` and list it here."""

from ._onnx import ONNX
from ._opencv import OPENCV
from ._own import OWN
from ._pillow import PILLOW, PILLOW12
from ._record import Convention
from ._runtimes import ACL, NNCASE, ONEDNN
from ._torch import PADDLE, TORCH

CONVENTIONS = {
    convention.name: convention
    for convention in (TORCH, PADDLE, ONEDNN, ACL, NNCASE, PILLOW, PILLOW12, OPENCV, ONNX)
}

__all__ = ["CONVENTIONS", "OWN", "Convention"]
