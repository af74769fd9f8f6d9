"""Compile a C file on demand and load it."""

import ctypes
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from .jobs import Array


def load(source: Path, *flags: str) -> ctypes.CDLL:
    """Raises OSError if there is no compiler or the file does not build."""
    compiler = shlex.split(os.environ.get("CC", "cc"))
    with tempfile.TemporaryDirectory() as folder:
        library = str(Path(folder, source.stem + ".so"))
        command = [*compiler, "-O3", "-shared", "-fPIC", str(source), "-o", library, *flags]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise OSError(f"{source.name} does not build: {done.stderr.splitlines()[:1]}")
        return ctypes.CDLL(library)


def pointer(array: Array) -> ctypes.c_void_p:
    """The array's address. The pointer keeps the array alive."""
    return array.ctypes.data_as(ctypes.c_void_p)
