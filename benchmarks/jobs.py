"""A resize to be timed, its input, and others of its kind."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Job:
    dtype: str
    shape: tuple[int, ...]
    size: tuple[int, ...]
    kernel: str  #: Or, for scikit-image, the order.
    antialias: bool = True
    batch: int = 0  #: Leading axes that pass through. Any after the resized ones are channels.

    def __str__(self) -> str:
        shape, size = ("x".join(map(str, sides)) for sides in (self.shape, self.size))
        return f"{self.dtype} {shape} to {size} {self.kernel}{'' if self.antialias else ' plain'}"

    @property
    def axes(self) -> tuple[int, ...]:
        return tuple(range(self.batch, self.batch + len(self.size)))

    @property
    def sides(self) -> tuple[int, ...]:
        """The input's lengths along the resized axes."""
        return tuple(self.shape[axis] for axis in self.axes)

    @property
    def out_shape(self) -> tuple[int, ...]:
        return self._shape_with(self.size)

    @property
    def channels(self) -> int:
        return self.shape[-1] if self.axes[-1] < len(self.shape) - 1 else 1

    @property
    def steps(self) -> tuple[float, ...]:
        return tuple(n / m for n, m in zip(self.sides, self.size, strict=True))

    @property
    def is_image(self) -> bool:
        return self.axes == (0, 1)

    @property
    def is_block_mean(self) -> bool:
        return self.kernel == "area" and all(step.is_integer() for step in self.steps)

    def suits(self, *, antialias: bool) -> bool:
        """Whether a peer that does (or does not) stretch its kernel has this job's support."""
        return antialias == self.antialias or self.kernel == "nearest" or max(self.steps) <= 1

    def with_sides(self, sides: tuple[int, ...]) -> Self:
        return replace(self, shape=self._shape_with(sides))

    def _shape_with(self, sides: tuple[int, ...]) -> tuple[int, ...]:
        return (*self.shape[: self.batch], *sides, *self.shape[self.axes[-1] + 1 :])

    def drawn(self, seed: int | None) -> Self:
        """A job of this kind with other sizes and ratios; this very job without a seed."""
        if seed is None:
            return self
        rng = random.Random(f"{seed} {self}")
        sides, size = [], []
        for side, step in zip(self.sides, self.steps, strict=True):
            side = round(side * rng.uniform(0.75, 1.25))
            if self.is_block_mean:  # Some peers can do nothing else.
                side -= side % int(step)
            else:  # A power keeps shrinking and enlarging apart.
                step **= rng.uniform(0.8, 1.2)
            sides.append(side)
            size.append(round(side / step))
        return replace(self.with_sides(tuple(sides)), size=tuple(size))

    def noise(self) -> Array:
        """An input that tells filters apart.

        It keeps clear of the ends of the range, so that no overshoot is clamped: some peers
        clamp between passes and others do not.
        """
        levels = np.random.default_rng(0).integers(48, 208, self.shape, np.uint8)
        return np.multiply(levels, self.level, dtype=self.dtype)

    @property
    def level(self) -> float:
        """One 8-bit level, in this job's type."""
        return np.iinfo(self.dtype).max // 255 if np.dtype(self.dtype).kind in "iu" else 1 / 255


class NewSizes:
    """Jobs close to given ones, and so of nearly equal cost, whose shapes never repeat."""

    def __init__(self, seen: Iterable[Job] = ()) -> None:
        self._rng = random.Random(0)
        self._seen = {job.sides for job in seen}

    def near(self, job: Job) -> Job:
        reach = 6
        while True:
            sides = tuple(side + self._rng.randint(-reach, reach) for side in job.sides)
            if sides not in self._seen:
                self._seen.add(sides)
                return job.with_sides(sides)
            reach += 1
