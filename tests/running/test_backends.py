"""Which backend serves a call, and what the package needs in order to run."""

import importlib.resources
import platform
import re
import shutil
import sys
from pathlib import Path

import pytest
from support import ON_HOST, run_python

import cyresample
from cyresample import Plan, backends, resample

FASTEST_FIRST = ["avx512", "avx2", "sse41", "neon", "scalar", "reference"]
NEEDS = {
    "avx512": {"avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512vbmi", "avx512_vnni"},
    "avx2": {"avx2", "fma", "f16c"},
    "sse41": {"sse4_1"},
    "neon": {"asimd"},
}


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc/cpuinfo")
def test_every_instruction_set_of_the_processor_is_offered():
    features = set(Path("/proc/cpuinfo").read_text().split())
    expected = [name for name in FASTEST_FIRST if NEEDS.get(name, set()) <= features]
    assert expected == ON_HOST


def test_a_backend_that_cannot_run_is_an_error():
    foreign = "neon" if platform.machine() == "x86_64" else "avx2"
    with pytest.raises(ValueError, match=f"backend '{foreign}' cannot run here"):
        resample([1.0], 2, backend=foreign)


def test_the_list_is_the_callers_own():
    backends().clear()
    assert Plan((2,), "u1", 3, backend="scalar").backend in backends()


def test_the_environment_chooses_unless_the_call_does():
    code = """
        from cyresample import Plan
        print(Plan((2,), "u1", 3).backend, Plan((2,), "u1", 3, backend="reference").backend)
    """
    assert run_python(code) == f"{backends()[0]} reference"
    assert run_python(code, CYRESAMPLE_BACKEND="scalar") == "scalar reference"
    with pytest.raises(AssertionError, match="ValueError: CYRESAMPLE_BACKEND 'abacus' is unknown"):
        run_python(code, CYRESAMPLE_BACKEND="abacus")


@pytest.mark.parametrize("damaged", [False, True], ids=["missing", "damaged"])
def test_the_reference_serves_with_a_warning_if_the_extension_does_not_load(damaged, tmp_path):
    package = tmp_path / "cyresample"
    shutil.copytree(
        Path(cyresample.__file__).parent, package, ignore=shutil.ignore_patterns("*.so")
    )
    if damaged:
        (package / "_native/_engine.so").write_text("not a library")
    code = f"""
        import sys, warnings
        sys.path.insert(0, {str(tmp_path)!r})
        sys.meta_path = [f for f in sys.meta_path if "cyresample" not in f.__module__]  # Editable.
        with warnings.catch_warnings(record=True) as caught:
            import cyresample
        print(*[f"{{w.category.__name__}}: {{w.message}}" for w in caught], sep="; ")
        print(cyresample.backends())
        print(cyresample.resample([0, 100], 4), cyresample.resize([0.0, 100.0], (4,), mode="edge"))
        try:
            cyresample.resample([0, 100], 4, backend="scalar")
        except ValueError as error:
            print(error)
    """
    warning, available, results, refusal = run_python(code).splitlines()
    assert re.match("RuntimeWarning: .*extension cannot be loaded", warning)
    assert available == "['reference']"
    assert results == "[  0  25  75 100] [  0.  25.  75. 100.]"
    assert "'scalar' cannot run here" in refusal


def test_numpy_is_the_only_package_that_is_imported():
    code = """
        import sys
        import numpy as np
        sys.modules["threadpoolctl"] = None  # Where it is installed, the pool registers with it.
        before = set(sys.modules)
        import cyresample
        cyresample.resample(np.ones((9, 9)), 4)
        list(cyresample.pyramid_laplacian(cyresample.resize(np.ones((9, 9)), (4, 4), order=3)))
        loaded = [m for name, m in sys.modules.items() if name not in before]
        names = {m.__name__.partition(".")[0] for m in loaded if hasattr(m, "__file__")}
        print(*sorted(names - sys.stdlib_module_names - {"numpy"}))
    """
    assert run_python(code) == "cyresample"


def test_the_package_ships_its_types():
    files = importlib.resources.files(cyresample)
    assert (files / "py.typed").is_file()
    assert (files / "_native" / "_engine.pyi").is_file()


def test_resizing_on_the_host_does_not_start_the_driver():
    code = """
        from PIL import Image
        from cyresample import compat
        from cyresample._running import _backends
        compat.pillow.resize(Image.new("RGBA", (4, 4)), (3, 3))
        print(_backends.cuda_obstacle.cache_info().misses)
    """
    assert run_python(code) == "0"
