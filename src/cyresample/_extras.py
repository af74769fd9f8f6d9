"""Importing the libraries that only an extra installs."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def needing(extra: str) -> Iterator[None]:
    """Put this around an import. If a module is missing, the error says how to get it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{error}. This needs cyresample's {extra!r} extra: "
            f'in a clone of cyresample, run pip install ".[{extra}]"',
            name=error.name,
        ) from error
