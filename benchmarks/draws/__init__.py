"""Random calls of every public function and drop-in, each beside the library that it replaces."""

import random
from collections.abc import Iterator

from . import dropins, own, skimage
from .parts import Draw

_KINDS = [*own.KINDS, *skimage.KINDS, *dropins.KINDS]


def draws(seed: int, count: int) -> Iterator[Draw]:
    """A call depends only on the seed and on its place, which leads its name."""
    for index in range(count):
        draw = _KINDS[index % len(_KINDS)](random.Random(f"{seed} {index}"))
        yield draw._replace(name=f"#{index} {draw.name}")
