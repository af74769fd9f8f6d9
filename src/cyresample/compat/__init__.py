"""Drop-ins with another library's signature and results.

`torch.interpolate`, `pillow.resize`, `opencv.resize` and `onnx.resize`. Each module is imported
when it is first used, and only the first two need their library.
"""

import importlib
from types import ModuleType


def __getattr__(name: str) -> ModuleType:
    if name not in ("onnx", "opencv", "pillow", "torch"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f"{__name__}.{name}")
