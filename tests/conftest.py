"""Settings for the whole suite, and a summary of what it really ran."""

import collections

import hypothesis
import peers
import pytest

import cyresample
from cyresample._running._backends import cuda_obstacle

pytest.register_assert_rewrite("support", "skimage_support")

from support import ON_HOST  # noqa: E402 (only now are its assertions rewritten)

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.register_profile(
    "search", hypothesis.settings.get_profile("seeded"), derandomize=False, max_examples=5000
)
hypothesis.settings.load_profile("seeded")

_passed_on = collections.Counter()


def pytest_addoption(parser):
    parser.addoption(
        "--require-peers", action="store_true", help="fail, not skip, if a peer is not installed"
    )


def pytest_configure(config):
    peers.required = config.getoption("--require-peers")
    if "scalar" not in cyresample.backends():
        raise pytest.UsageError("the compiled extension is not built: pip install '.[test]'")


@pytest.fixture(params=ON_HOST)
def backend(request):
    """Runs a test once on each backend of this machine's CPU."""
    return request.param


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Only reports travel from the workers of pytest-xdist to the process that sums up."""
    report = yield
    report.backend = (getattr(item, "funcargs", None) or {}).get("backend")
    return report


def pytest_runtest_logreport(report):
    if report.when == "call" and report.passed:
        _passed_on[report.backend] += 1


def pytest_terminal_summary(terminalreporter):
    ran = ", ".join(f"{name} {_passed_on[name]}" for name in ON_HOST)
    terminalreporter.write_line(f"tests passed on each backend: {ran}")
    absent = [t for t in ("avx512", "avx2", "sse41", "neon") if t not in cyresample.backends()]
    terminalreporter.write_line(f"not tested, as this processor lacks them: {', '.join(absent)}")
    if obstacle := cuda_obstacle():
        terminalreporter.write_line(f"CUDA code ran only under emulation: {obstacle}")
    if peers.missing:
        terminalreporter.write_line(
            f"left out: comparisons with {', '.join(sorted(peers.missing))} "
            "(pip install '.[peers]')"
        )
