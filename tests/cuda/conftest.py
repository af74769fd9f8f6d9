"""Where the CUDA target runs in these tests: always on an emulation, and on a GPU if there is one."""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest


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

    cmake("-S", Path(__file__).parent, "-B", folder, "-GNinja", f"-DPython_EXECUTABLE={sys.executable}")
    return build
