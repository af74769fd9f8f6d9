"""Pillow itself, which only the drop-in is raced against."""

import PIL


def version() -> str:
    return PIL.__version__
