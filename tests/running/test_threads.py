"""The thread pool, Python's own threads, forks and signals."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from peers import peer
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


@on_linux
@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_a_fresh_worker_does_the_same(method, tmp_path):
    (tmp_path / "counting.py").write_text(COUNTING)
    code = f"""
        import multiprocessing, sys
        sys.path.append({str(tmp_path)!r})
        from counting import threads_used
        with multiprocessing.get_context({method!r}).Pool(1) as pool:
            for options in ({{}}, {{"threads": 3}}):
                print(pool.apply_async(threads_used, (), options).get(100))
    """
    assert run_python(code).split() == ["1", "3"]


@on_linux
def test_sixteen_callers_share_the_same_workers():
    code = """
from concurrent.futures import ThreadPoolExecutor
import threading

def call(_):
    together.wait()
    threads_used(threads=3)

together, before = threading.Barrier(16), len(os.listdir("/proc/self/task"))
with ThreadPoolExecutor(16) as executor:
    list(executor.map(call, range(32)))
    print(len(os.listdir("/proc/self/task")) - before - 16)
"""
    assert run_python(COUNTING + code) == "2"


@on_linux
def test_threadpoolctl_sees_and_limits_the_pool():
    code = """
from threadpoolctl import threadpool_info, threadpool_limits

def seen():
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "cyresample"]

with threadpool_limits(2):
    print(*seen(), threads_used())
os.environ["CYRESAMPLE_NUM_THREADS"] = "5"
print(*seen(), threads_used() + 1)
"""
    assert run_python(COUNTING + code, CYRESAMPLE_NUM_THREADS="4").split() == ["2", "2", "5", "5"]


def test_beside_pytorchs_openmp_and_in_its_data_loader():
    peer("torch")
    code = """
        import numpy as np, torch
        from cyresample import resample

        def resized(_):
            return resample(np.full((1500, 1500), 7, np.uint8), 999, threads=3).mean()

        torch.set_num_threads(3)
        for _ in range(3):
            print(resized(torch.ones(500, 500).exp().sum()))
        loader = torch.utils.data.DataLoader(range(2), num_workers=1, collate_fn=resized)
        print(*loader)
    """
    if sys.platform != "linux":
        code = code.replace("num_workers=1", "num_workers=0")  # Only a fork can take `resized`.
    assert run_python(code).split() == ["7.0"] * 5


def test_python_can_exit_while_other_threads_resize():
    """The interpreter ends a thread that asks for the GIL, and the pool works on its stack."""
    code = """
        import os, threading, time
        import numpy as np
        from cyresample import resample

        class Lingering:
            def __del__(self, sleep=time.sleep, write=os.write, finished=b"finished"):
                sleep(0.5)
                write(1, finished)

        endless = np.broadcast_to(np.uint8(7), (30_000,) * 3)
        for threads in 3, 1:
            options = {"array": endless, "size": (100,) * 3, "threads": threads}
            threading.Thread(target=resample, kwargs=options, daemon=True).start()
        time.sleep(0.2)
        time.lingering = Lingering()
    """
    assert run_python(code) == "finished"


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


def test_ctrl_c_stops_the_making_of_long_tables():
    """Unless the C code asks for signals, their handler runs only once, at its end."""
    code = """
        import signal
        from cyresample import Plan

        def stop_next_time(*_):
            signal.signal(signal.SIGPROF, stop)

        def stop(*_):
            signal.setitimer(signal.ITIMER_PROF, 0)
            raise KeyboardInterrupt

        signal.signal(signal.SIGPROF, stop_next_time)
        signal.setitimer(signal.ITIMER_PROF, 0.02, 0.02)
        try:
            plan = Plan((4,), "u1", 12_000_000)
        except KeyboardInterrupt:
            print("plan" in globals())
    """
    assert run_python(code) == "False"
