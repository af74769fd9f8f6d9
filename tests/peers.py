"""Other libraries that tests compare with, and that only the `peers` extra installs."""

import importlib
import importlib.util

import pytest

#: The peers that were asked for and are not installed.
missing = set()
#: Set by ``--require-peers``.
required = False


def peer(name):
    """Import a module, or leave out the calling test or test module if it is not installed."""
    package = name.partition(".")[0]
    if not required and importlib.util.find_spec(package) is None:
        missing.add(package)
        pytest.skip(f"{package} is not installed", allow_module_level=True)
    return importlib.import_module(name)
