"""The thread pool, Python's own threads, forks and signals."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import noise, run_python

from cyresample import Plan, resample

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="counts threads through /proc")

#: Defines `threads_used`, for a job that is worth many threads.
COUNTING = """
import multiprocessing, os
import numpy as np
from cyresample import resample

def threads_used(side=2000, **options):
    before = len(os.listdir("/proc/self/task"))
    result = resample(np.full((side, side), 7, np.uint8), scale=0.7, kernel="lanczos", **options)
    assert (result == 7).all()
    return len(os.listdir("/proc/self/task")) - before + 1
"""


@on_linux
@pytest.mark.parametrize(
    ("arguments", "environment", "expected"),
    [
        ("threads=3", {}, 3),
        ("threads=1", {"CYRESAMPLE_NUM_THREADS": "4"}, 1),
        ("side=20, threads=3", {}, 1),
        ("", {"CYRESAMPLE_NUM_THREADS": "4", "OMP_NUM_THREADS": "1"}, 4),
        ("", {"OMP_NUM_THREADS": "1"}, 1),
    ],
)
def test_the_number_of_threads(arguments, environment, expected):
    assert run_python(f"{COUNTING}print(threads_used({arguments}))", **environment) == str(expected)


@on_linux
def test_the_default_follows_cpu_affinity():
    code = "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); print(threads_used())"
    assert run_python(COUNTING + code) == "1"


@on_linux
def test_a_forked_worker_uses_one_thread_unless_it_asks_and_then_has_its_own():
    code = """
print(threads_used(threads=3))
with multiprocessing.get_context("fork").Pool(1) as pool:
    for options in ({}, {"threads": 3}):
        print(pool.apply_async(threads_used, (), options).get(60))
"""
    assert run_python(COUNTING + code).split() == ["3", "1", "3"]


def test_a_fork_in_the_middle_of_another_threads_resize():
    code = """
        import os, signal, threading
        import numpy as np
        from cyresample import resample

        array = np.full((1000, 1000), 7, np.uint8)

        def keep_resizing():
            for size in range(10**9):
                resample(array, 500 + size % 400, threads=3)

        threading.Thread(target=keep_resizing, daemon=True).start()
        for size in range(300, 330):
            if not (child := os.fork()):
                signal.alarm(60)
                os._exit(int((resample(array, size, threads=3) != 7).any()))
            print(os.waitpid(child, 0)[1])
    """
    assert run_python(code).split() == ["0"] * 30


def test_threads_share_a_plan_and_the_pool(backend):
    arrays = [noise((300, 400, 3), "u1", seed) for seed in range(4)]
    plan = Plan(arrays[0].shape, "u1", (170, 390), kernel="cubic", threads=3, backend=backend)
    expected = [plan(array) for array in arrays]
    with ThreadPoolExecutor(4) as executor:
        np.testing.assert_array_equal(list(executor.map(plan, arrays * 4)), expected * 4)


def test_threads_share_the_cache_while_it_overflows():
    def resized(size):
        return resample(np.full((9, 9), 7, np.uint8), (size, 2)).sum() / (2 * size)

    with ThreadPoolExecutor(4) as executor:
        assert set(executor.map(resized, [*range(1, 700)] * 3)) == {7}


def test_python_runs_while_a_resize_does():
    """Only with the GIL released can this thread see a result that is partly written."""
    array, out = np.ones((64, 64), np.float32), np.empty((4000, 4000), np.float32)
    plan = Plan(array.shape, array.dtype, out.shape, backend="scalar", threads=1)
    seen = False
    for _ in range(50):
        out[0, 0] = out[-1, -1] = 0
        worker = threading.Thread(target=plan, args=(array, out))
        worker.start()
        while worker.is_alive():
            seen |= bool(out[0, 0] and not out[-1, -1])
        if seen:
            break
    assert seen


@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_stops_a_long_resize(threads):
    code = f"""
        import signal
        import numpy as np
        from cyresample import Plan, resample

        endless = np.broadcast_to(np.uint8(7), (30_000,) * 3)
        plan = Plan(endless.shape, endless.dtype, (100,) * 3, threads={threads})
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        try:
            plan(endless)
        except KeyboardInterrupt:
            print(resample(endless[0, :2000, :2000], 900, threads={threads}).mean())
    """
    assert run_python(code) == "7.0"
