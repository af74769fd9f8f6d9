"""Random recipes through the kernels' own source and the launch code, against the scalar tier."""

import os
import shutil
import subprocess

import pytest


def fixed_addresses():
    """Older sanitizers cannot start under the address randomisation of newer kernels."""
    prefix = ["setarch", "-R"]
    if (
        shutil.which("setarch")
        and not subprocess.run([*prefix, "true"], capture_output=True).returncode
    ):
        return prefix
    return []


def harness(build, sanitizer, *arguments):
    name = f"harness-{sanitizer}"
    return subprocess.run(
        [*fixed_addresses(), build(name) / name, *map(str, arguments)],
        env=os.environ | {"TSAN_OPTIONS": "halt_on_error=1"},
        capture_output=True,
        text=True,
        timeout=600,
    )


@pytest.mark.parametrize(("sanitizer", "cases"), [("address", 1500), ("thread", 200)])
def test_cuda_kernels_agree_with_scalar(build, sanitizer, cases):
    done = harness(build, sanitizer, cases, 0)
    assert done.returncode == 0, done.stdout + done.stderr
    counts = dict(line.rsplit(" ", 1) for line in done.stdout.splitlines())
    assert int(counts["checked"]) > 0.8 * cases
    for kernel in "without barriers", "down first", "along first", "extremes":
        assert int(counts[kernel]) > cases / 50


@pytest.mark.parametrize("barrier", [1, 2])
def test_a_missing_cuda_barrier_is_found(build, barrier):
    done = harness(build, "thread", 200, 0, barrier)
    assert done.returncode != 0
    assert "ThreadSanitizer: data race" in done.stderr
