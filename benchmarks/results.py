"""What a run measured, the verdicts on it, and its JSON form."""

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

OURS = "cyresample"
_NEAR_FLOOR = 1.3


@dataclass(frozen=True)
class Row:
    """One job. Times are in seconds, and a contender whose result was wrong has none."""

    job: str
    ours: float | None
    peers: dict[str, float] = field(default_factory=dict)
    target: float | None = None  #: The least ratio to the fastest peer.
    floor: float | None = None
    limit: float | None = None  #: The most time, for a job that has no peer.
    faults: list[str] = field(default_factory=list)
    listed: bool = True  #: If not, it only counts in the summary.

    @property
    def rival(self) -> str | None:
        """The fastest peer."""
        return min(self.peers, key=self.peers.__getitem__, default=None)

    @property
    def ratio(self) -> float | None:
        return self.peers[self.rival] / self.ours if self.rival and self.ours else None

    @property
    def verdict(self) -> str:
        if self.ours is None:
            return "WRONG"
        if self.limit is not None:
            return "holds" if self.ours <= self.limit else "misses"
        if self.target is None:
            return ""
        if self.ratio is None:
            return "no peer"
        if self.ratio >= self.target:
            return "holds"
        if self.floor and self.ratio >= 1 and self.ours <= _NEAR_FLOOR * self.floor:
            return "at floor"
        return "misses"


@dataclass(frozen=True)
class Run:
    title: str
    command: str
    machine: str
    versions: dict[str, str]
    missing: dict[str, str]  #: The peers that could not be loaded, and why.
    mean_target: float | None
    rows: list[Row] = field(default_factory=list)

    @property
    def mean(self) -> float | None:
        ratios = [row.ratio for row in self.rows if row.ratio]
        return statistics.geometric_mean(ratios) if ratios else None

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @classmethod
    def load(cls, path: Path) -> Self:
        fields = json.loads(path.read_text())
        return cls(**fields | {"rows": [Row(**row) for row in fields["rows"]]})
