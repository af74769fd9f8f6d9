"""How many threads a call uses."""

import functools
import math
import operator
import os
import sys
from pathlib import Path

MAX_THREADS = 1024

_limit = MAX_THREADS


def checked(threads: int) -> int:
    try:
        number = operator.index(threads)
    except TypeError:
        raise TypeError(f"threads must be an integer, not {threads!r}") from None
    if not 1 <= number <= MAX_THREADS:
        raise ValueError(f"threads must be 1 to {MAX_THREADS}, not {number}")
    return number


def count(threads: int | None, useful: int = MAX_THREADS) -> int:
    """For a caller's `threads`, and a job that is large enough to repay `useful` of them."""
    if threads is not None:
        return min(checked(threads), useful)
    return min(default(), useful) if useful > 1 else 1


def default() -> int:
    return min(allowed(), _limit)


def limit(threads: int) -> None:
    """Lower the default. Setting it back to what it was lifts the limit."""
    global _limit
    _limit = max(threads, 1) if threads < allowed() else MAX_THREADS


def allowed() -> int:
    """What the user's settings, the process's share of the machine and its siblings allow."""
    if number := _from_environment("CYRESAMPLE_NUM_THREADS"):
        return min(number, MAX_THREADS)
    multiprocessing = sys.modules.get("multiprocessing")
    if multiprocessing and multiprocessing.parent_process():
        return 1  # A data loader's other workers fill the other cores.
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, _cgroup_cores(), _from_environment("OMP_NUM_THREADS") or MAX_THREADS)


def _from_environment(name: str) -> int:
    """The variable's count, or 0. OpenMP's may list one count per level of nesting."""
    text = os.environ.get(name, "").partition(",")[0].strip()
    return int(text) if text.isdecimal() else 0


@functools.cache
def _cgroup_cores(root: Path = Path("/sys/fs/cgroup")) -> int:
    """A container's processor quota, rounded up, under cgroup version 2 or 1."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = " ".join((root / name).read_text() for name in names).split()
        except OSError:
            continue
        if quota.isdecimal():
            return min(math.ceil(int(quota) / int(period)), MAX_THREADS)
    return MAX_THREADS
