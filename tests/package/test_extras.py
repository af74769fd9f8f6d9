"""Without a library that it needs, a feature names the extra that installs it."""

import tomllib
from pathlib import Path

import pytest
from support import run_python

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]


@pytest.mark.parametrize(
    ("module", "extra", "use"),
    [
        ("torch", "torch", "import cyresample.compat.torch"),
        ("torch", "torch", "cyresample.compat.torch.interpolate"),
        ("PIL", "pillow", "from cyresample.compat.pillow import resize"),
        ("PIL", "pillow", "from cyresample.compat import pillow"),
    ],
)
def test_a_missing_library_is_an_error_that_names_its_extra(module, extra, use):
    code = f"""
        import sys
        sys.modules[{module!r}] = None  # As if it were not installed.
        import cyresample
        try:
            {use}
        except ImportError as error:
            print(error)
    """
    message = run_python(code)
    assert module in message
    assert f'pip install ".[{extra}]"' in message
    assert extra in PROJECT["optional-dependencies"]
