"""Other libraries, one module each, and each at its best.

A module has ``version()`` and ``entries(job, array, options)``, which yields every way in which
the library does that job with the same filter at the same support: often one, or none. The input
is put in the library's own container, and the output allocated if the library allows, beforehand.
Channels stay interleaved, though: separate planes are another job.
"""

import functools
import importlib
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from ..expected import Dialect
from ..jobs import Array, Job
from ..options import Options
from ..timing import Call

# Before anything imports PIL, which Pillow and Pillow-SIMD both call themselves.
if folder := os.environ.get("PILLOW_SIMD_PATH"):
    sys.path.insert(0, folder)


def without_pillow_simd() -> None:
    """For a suite that races Pillow itself, which Pillow-SIMD would shadow."""
    if folder in sys.path:
        sys.path.remove(folder)


class Entry(NamedTuple):
    call: Call
    unpack: Callable[[Any], Array] = np.asarray  #: From what `call` returns to an array.
    dialect: Dialect = Dialect()


@dataclass(frozen=True)
class Peer:
    name: str
    module: str

    @functools.cached_property
    def _loaded(self) -> ModuleType | Exception:
        try:
            return importlib.import_module(f"{__name__}.{self.module}")
        except (ImportError, OSError) as error:
            return error

    @property
    def missing(self) -> bool:
        return isinstance(self._loaded, Exception)

    def describe(self) -> str:
        """The version, or why the library cannot be loaded."""
        loaded = self._loaded
        return str(loaded) if isinstance(loaded, Exception) else loaded.version()

    def entries(self, job: Job, array: Array, options: Options, **more: bool) -> list[Entry]:
        loaded = self._loaded
        if isinstance(loaded, Exception):
            return []
        return list(loaded.entries(job, array, options, **more))
