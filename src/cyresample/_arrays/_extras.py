"""Libraries that only an extra installs: importing them, and recognising their objects."""

import contextlib
import sys
from collections.abc import Iterator


def is_a(value: object, module: str, name: str) -> bool:
    """It imports nothing: where there is an object of a library, that has been imported."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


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
