"""One record per ``like=``."""

from . import _onnx, _opencv, _pillow, _runtimes, _torch
from ._own import OWN
from ._record import Convention

#: The records that bear their own name, in capitals. The others are variants for the drop-ins.
CONVENTIONS = {
    record.name: record
    for module in (_torch, _runtimes, _pillow, _opencv, _onnx)
    for name, record in vars(module).items()
    if isinstance(record, Convention) and name == record.name.upper()
}

__all__ = ["CONVENTIONS", "OWN", "Convention"]
