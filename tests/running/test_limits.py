"""What is too large is refused before any work, and memory does not creep."""

import sys

import numpy as np
import pytest
from support import run_python

from cyresample import resample
from cyresample._running._cache import cache

LIKES = [None, "torch", "paddle", "pillow", "opencv", "onnx", "onednn", "acl", "nncase"]

REFUSALS = [
    *[f"ValueError resample(small, (2**29 + 1, 1), like={like!r})" for like in LIKES],
    *[f"MemoryError resample(small, (10**7, 10**7), like={like!r})" for like in LIKES],
    *[f"MemoryError resample(small, (10**8, 1), like={like!r})" for like in LIKES],
    "ValueError resample(small, (2**29 + 1, 1), backend='reference')",
    "ValueError resample(long, (4, 1))",
    "ValueError resample(long, (4, 1), kernel='area', like='torch')",
    "ValueError resample(long, (3, 1), kernel='area', like='opencv', dtype='f4')",
    "ValueError resample(long, (4, 1), kernel='box', like='pillow')",
    "ValueError resample(small, 400, kernel=Kernel.lanczos(10**6))",
    "ValueError resample(small, 4, kernel=Kernel.lanczos(10**7))",
    "MemoryError Plan((10**8,), 'f4', 4, kernel='nearest').adjoint(np.ones(4, 'f4'))",
    "MemoryError resample_labels(small, (10**7, 10**7))",
    "MemoryError preprocess([small], (10**7, 10**7))",
    "MemoryError resize(small, (10**7, 10**7))",
    "ValueError resize(small, (2**29 + 1, 1), order=0)",
    "ValueError resize(long, (4, 1))",
    "ValueError resize(small, (4, 4), anti_aliasing_sigma=1e9)",
    "ValueError resize_local_mean(long, (4, 1))",
    "MemoryError pyramid_expand(small, 1e6)",
    "MemoryError window_mean(small, 2, padding=10**7, border='edge')",
    "ValueError window_mean(long, (2**30, 1))",
    "MemoryError opencv.resize(small, (10**7, 10**7))",
    "MemoryError onnx.resize(small, sizes=[10**7, 10**7])",
    "ValueError onnx.resize(small, sizes=[2**29 + 1, 1])",
    "MemoryError pillow.resize(Image.fromarray(small), (10**7, 10**7))",
]


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_what_is_too_large_is_refused_before_its_tables_are_made():
    """Tables are written as they are made, so the peak of memory tells if any were."""
    code = f"""
        import resource
        import numpy as np
        from PIL import Image
        from cyresample import *
        from cyresample.compat import onnx, opencv, pillow

        def peak():
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10

        small, long = np.ones((8, 8), np.uint8), np.broadcast_to(np.uint8(1), (2**30, 1))
        mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (mapped + (2 << 30), -1))
        for refusal in {REFUSALS!r}:
            call, before = refusal.partition(" ")[2], peak()
            try:
                eval(call)
            except (MemoryError, ValueError) as error:
                print(type(error).__name__, call + " did work" * (peak() > before + (50 << 20)))
        assert resample(small, 20).all()
    """
    assert run_python(code).splitlines() == REFUSALS


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_memory_may_run_out_at_any_point():
    code = """
        import resource
        import numpy as np
        from cyresample import Plan, resample_labels

        array = np.arange(600_000).reshape(200_000, 3)
        calls = [
            lambda n: Plan(array.shape, array.dtype, (70_000, 5), kernel="cubic", threads=n)(array),
            lambda n: resample_labels(array, (2, 1), threads=n),
        ]
        for call in calls:
            expected = call(1)  # This also grows the stack, which could not grow under the cap.
            for spare in range(0, 1 << 30, 1 << 20):
                mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
                resource.setrlimit(resource.RLIMIT_AS, (mapped + spare, -1))
                try:
                    result = call(3)
                    break
                except MemoryError:
                    pass
                finally:
                    resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
            print(spare > 0, np.array_equal(result, expected))
    """
    # Otherwise the allocator would serve these calls from what it has kept.
    settings = {"MALLOC_MMAP_THRESHOLD_": "65536", "MALLOC_ARENA_MAX": "1"}
    assert run_python(code, **settings).split() == ["True"] * 4


def test_changing_sizes_leave_no_objects_behind():
    array = np.ones((64, 64), np.uint8)

    def blocks_after(sizes):
        for size in sizes:
            for _ in range(2):
                resample(array[: size % 61 + 1], (size % 97 + 1, size // 97 + 1))
        return sys.getallocatedblocks()

    settled = blocks_after(range(2000))
    assert blocks_after(range(2000, 7000)) < settled + 2500
    assert cache.nbytes <= 64 << 20
