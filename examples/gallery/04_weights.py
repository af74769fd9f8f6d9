"""
Which inputs make each output?
==============================

Along one axis a resize is a banded matrix, which :meth:`~cyresample.Plan.matrix` returns. A row
holds the weights of one output, and sums to 1. Antialiasing widens the band; without it, some
inputs count for little or nothing. The border changes only the first and last few rows.
"""

import matplotlib.pyplot as plt
from matplotlib.colors import SymLogNorm

from cyresample import Plan

CHOICES = {
    "lanczos": {"kernel": "lanczos"},
    'lanczos, border="wrap"': {"kernel": "lanczos", "border": "wrap"},
    "linear": {},
    "linear, antialias=False": {"antialias": False},
}

figure, grid = plt.subplots(2, 2, figsize=(9, 3.3), sharex=True, sharey=True, layout="constrained")
for panel, (title, options) in zip(grid.flat, CHOICES.items(), strict=True):
    weights = Plan((40,), float, 12, **options).matrix(0)
    shown = panel.imshow(weights, cmap="RdBu", norm=SymLogNorm(0.05, vmin=-1, vmax=1))
    panel.set(title=title, xlabel="input", ylabel="output")
    panel.label_outer()
figure.colorbar(shown, ax=grid, label="weight", ticks=[-1, -0.1, 0, 0.1, 1], format="%g")
plt.show()
