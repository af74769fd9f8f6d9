"""Other libraries that tests compare with, and that only the `peers` extra installs."""

import importlib
import importlib.util

import pytest

#: The peers that were asked for and are not installed.
missing = set()
#: Set by ``--require-peers``.
required = False


def wanted(package):
    """Whether to test with this package. If not, the summary says so."""
    if not required and importlib.util.find_spec(package) is None:
        missing.add(package)
    return package not in missing


def peer(name):
    """Import a module, or leave out the calling test or test module if it is not installed."""
    if not wanted(name.partition(".")[0]):
        pytest.skip(f"{name} is not installed", allow_module_level=True)
    return importlib.import_module(name)
