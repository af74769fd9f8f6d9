"""Where these tests run: always on an emulation, and also on a GPU if there is one."""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import cuda_places
import pytest
from peers import peer

from cyresample import backends
from cyresample._running import _backends
from cyresample._running._cache import cache

_PLACES = ["emulated cupy", "emulated torch"] + (["cupy", "torch"] if "cuda" in backends() else [])


@pytest.fixture(scope="session")
def build(pytestconfig):
    """Builds a target of CMakeLists.txt, and gives the folder that holds it."""
    if not shutil.which(os.environ.get("CXX", "c++").split()[0]):
        pytest.skip("the emulation of CUDA needs a C++ compiler")
    mark = hashlib.sha256(sys.executable.encode()).hexdigest()[:8]
    folder = pytestconfig.rootpath / "build" / f"cuda-emulation-{mark}"
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])

    def cmake(*arguments):
        done = subprocess.run(
            ["cmake", *arguments], env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr

    def build(target):
        cmake("--build", folder, "--target", target)
        return folder

    cmake(
        "-S",
        Path(__file__).parent,
        "-B",
        folder,
        "-GNinja",
        f"-DPython_EXECUTABLE={sys.executable}",
    )
    return build


@pytest.fixture(scope="session")
def _emulation(build):
    return cuda_places.Emulation(next(build("_cuda_engine").glob("_cuda_engine*.so")))


@pytest.fixture
def emulation(_emulation, monkeypatch):
    """Puts the extension that runs on the emulation in the place of the real one."""

    def forget():
        cache.clear()
        _backends.cuda_obstacle.cache_clear()

    monkeypatch.setitem(sys.modules, _backends.CUDA_EXTENSION, _emulation.extension)
    forget()
    yield _emulation
    _emulation.state.calls_until_error = 0
    _emulation.runtime.emulated_stop()
    forget()


@pytest.fixture
def cupy(emulation, monkeypatch):
    """A stand-in for CuPy, on the emulation."""
    place = cuda_places.EmulatedCuPy(emulation)
    monkeypatch.setitem(sys.modules, "cupy", place)
    yield place
    place.synchronize()


@pytest.fixture(params=_PLACES)
def place(request, monkeypatch):
    """A library and a device, which puts NumPy arrays there and gets them back."""
    if request.param == "emulated cupy":
        return request.getfixturevalue("cupy")
    if request.param == "emulated torch":
        request.getfixturevalue("emulation")
        return cuda_places.EmulatedTorch(peer("torch"), monkeypatch)
    library = peer(request.param)
    return cuda_places.CuPy(library) if request.param == "cupy" else cuda_places.Torch(library)
