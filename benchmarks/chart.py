"""A run's ratios as a chart."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from . import table
from .results import Run

_FASTER, _SLOWER, _GREY = "#2b6cb0", "#c53030", "#666666"


def draw(run: Run, path: Path) -> None:
    """One bar per job, from parity, on a logarithmic scale: losses look as large as gains."""
    rows = [(row, row.ratio) for row in run.rows if row.ratio]
    if not rows:
        raise SystemExit(f"there are no ratios to draw in {run.title!r}")
    ratios = [ratio for _, ratio in rows]
    places = range(len(rows))

    figure = Figure(figsize=(10, 1.4 + 0.27 * len(rows)), layout="constrained")
    axes = figure.subplots()
    colours = [_FASTER if ratio >= 1 else _SLOWER for ratio in ratios]
    axes.barh(places, [ratio - 1 for ratio in ratios], left=1, height=0.68, color=colours)
    for place, (row, ratio) in enumerate(rows):
        label = f"{table.times(ratio)}  {row.rival}"
        point = max(ratio, 1), place
        axes.annotate(label, point, (4, 0), textcoords="offset points", va="center", size=8.5)

    axes.set_xscale("log")
    low, high = min(1, *ratios), max(2, *ratios)
    axes.set_xlim(low, high * (high / low) ** 0.3)  # With room for the longest bar's label.
    ticks = [m * 10.0**e for e in range(-3, 5) for m in (1, 2, 5) if low <= m * 10.0**e <= high]
    axes.set_xticks(ticks, [f"{tick:g}x" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel("Speed of cyresample, relative to the library named", size=9)
    axes.set_yticks(places, [row.job for row, _ in rows])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.tick_params(length=0, labelsize=8.5)
    axes.grid(axis="x", color="#e8e8e8")
    axes.set_axisbelow(True)
    axes.axvline(1, color=_GREY, linewidth=1, clip_on=False)
    axes.spines[:].set_visible(False)
    figure.suptitle(f"{run.title}: geometric mean {table.times(run.mean)}", weight="bold")
    without = f"; without {', '.join(run.missing)}" if run.missing else ""
    figure.supxlabel(run.machine + without, size=8, color=_GREY)

    with rc_context({"svg.hashsalt": "chart"}):  # The same results give the same file.
        figure.savefig(path, dpi=130, metadata={"Date": None})
