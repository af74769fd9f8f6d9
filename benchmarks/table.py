"""Results as text: line by line for a terminal, or whole as Markdown."""

from .results import OURS, Row, Run

#: Each column's title, and its alignment and width in a terminal.
_COLUMNS = {
    "Job": "<58",
    OURS: ">10",
    "Against": "<17",
    "Its time": ">9",
    "Floor": ">9",
    "Ratio": ">7",
    "Target": ">7",
    "Verdict": "<8",
}


def _time(seconds: float | None) -> str:
    if seconds is None:
        return ""
    for unit, scale in ("µs", 1e6), ("ms", 1e3):
        if abs(seconds * scale) < 999.5:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds:.3g} s"


def times(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.{2 if ratio < 10 else 0}f}x"


def _cells(row: Row) -> list[str]:
    return [
        row.job,
        _time(row.ours),
        row.rival or "",
        _time(row.peers[row.rival]) if row.rival else "",
        _time(row.floor),
        times(row.ratio),
        f"{row.target:.3g}x" if row.target else _time(row.limit),
        row.verdict,
    ]


def _setting(run: Run) -> list[str]:
    versions = ", ".join(f"{name} {version}" for name, version in run.versions.items())
    missing = [f"MISSING: {name} ({why})." for name, why in run.missing.items()]
    return [f"Machine: {run.machine}.", f"Versions: {versions}.", *missing]


def summary(run: Run) -> str:
    verdicts = [row.verdict for row in run.rows if row.verdict]
    text = f"{verdicts.count('holds') + verdicts.count('at floor')} of {len(verdicts)} jobs hold."
    if run.mean and run.mean_target:
        verdict = "reaches" if run.mean >= run.mean_target else "misses"
        text += f" The geometric mean, {times(run.mean)}, {verdict} its target of"
        text += f" {run.mean_target:g}x."
    if run.missing:
        text += f" Without {', '.join(run.missing)}, the ratios may flatter us."
    return text


def _aligned(cells: list[str]) -> str:
    return "  ".join(map(format, cells, _COLUMNS.values())).rstrip()


def terminal_head(run: Run) -> str:
    return "\n".join([run.title, *_setting(run), "", _aligned(list(_COLUMNS))])


def terminal_row(row: Row, every_peer: bool) -> str:
    notes = [f"not timed: {fault}" for fault in row.faults]
    if every_peer and row.peers:
        notes.append(", ".join(f"{name} {_time(seconds)}" for name, seconds in row.peers.items()))
    return "\n    ".join([_aligned(_cells(row)), *notes])


def markdown(run: Run) -> str:
    rule = ["---:" if layout[0] == ">" else "---" for layout in _COLUMNS.values()]
    body = [_cells(row) for row in run.rows if row.listed]
    used = [i for i in range(len(_COLUMNS)) if any(cells[i] for cells in body)]
    lines = [f"| {' | '.join(cells[i] for i in used)} |" for cells in [[*_COLUMNS], rule, *body]]
    faults = [f"Not timed on {row.job}: {fault}." for row in run.rows for fault in row.faults]
    notes = [f"- {note}" for note in [f"Command: `{run.command}`", *_setting(run), *faults]]
    return "\n".join([f"## {run.title}", "", summary(run), "", *lines, "", *notes, ""])
