"""What the command line asks of a run."""

import os
import re
from dataclasses import dataclass, fields, replace
from typing import Self


@dataclass(frozen=True)
class Options:
    threads: int = 1
    avx2: bool = False
    random: int | None = None  #: The seed for drawing other sizes.
    draws: int = 500  #: The calls in a sweep.
    only: str = ""
    rounds: int = 3  #: At least this many per job,
    seconds: float = 1.5  #: and more until this much time is spent.

    def wants(self, *names: str) -> bool:
        return any(re.search(self.only, name) for name in names)

    def brief(self) -> Self:
        """For a suite of hundreds of jobs, which gives each a 30th of the time."""
        return replace(self, seconds=self.seconds / 30)

    def conditions(self) -> list[str]:
        """What sets this run apart, for its title."""
        notes = [
            self.threads > 1 and f"{self.threads} threads",
            self.avx2 and "held to AVX2",
            self.random is not None and "random sizes",
        ]
        return [note for note in notes if note]

    def switches(self) -> list[str]:
        """The command line that repeats this run."""
        words = []
        for field in fields(self):
            if (value := getattr(self, field.name)) != field.default:
                words += [f"--{field.name}"] if value is True else [f"--{field.name}", str(value)]
        return words

    def export(self) -> None:
        """Set what libraries read once, at import."""
        # BLAS only computes expected results, and its idle workers would spin during the timing.
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
        os.environ["RAYON_NUM_THREADS"] = str(self.threads)
        if self.avx2:
            os.environ["CYRESAMPLE_BACKEND"] = os.environ["ATEN_CPU_CAPABILITY"] = "avx2"
