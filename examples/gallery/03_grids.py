"""
Where does each grid sample?
============================

Eight samples become three. ``"centers"`` keeps the outer edges of the cells in place, and
``"corners"`` the first and last samples. ``"top_left"`` keeps only the first sample, so it shifts
the picture. :meth:`~cyresample.Plan.to_input` gives the positions.
"""

import matplotlib.pyplot as plt
import numpy as np

from cyresample import Plan

GRIDS = ["centers", "corners", "top_left"]
INPUTS, OUTPUTS = 8, 3

figure, panel = plt.subplots(figsize=(8, 3.2), layout="constrained")
panel.vlines(np.arange(INPUTS + 1) - 0.5, -0.5, 3.5, color="lightgray")
panel.plot(range(INPUTS), [0] * INPUTS, "o", color="gray")
for row, grid in enumerate(GRIDS, start=1):
    positions = Plan((INPUTS,), float, OUTPUTS, grid=grid).to_input(np.arange(OUTPUTS))
    panel.plot(positions, [row] * OUTPUTS, "o", markersize=10)
    for position in positions:
        panel.text(position, row - 0.28, f"{position:.2f}", ha="center", backgroundcolor="white")
panel.set_yticks(range(4), ["input", *GRIDS])
panel.set(xlabel="position in the input; the lines are the edges of its cells", ylim=(3.5, -0.5))
plt.show()
