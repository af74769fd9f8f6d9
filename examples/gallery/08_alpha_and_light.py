"""
Why did my edges and highlights go dark?
========================================

A plain average lets the colour of transparent pixels, often black, leak into the edge of a cut-out.
``alpha=True`` weighs colours by their opacity. A plain average of sRGB values also dims small
bright things, such as stars. ``linear_light=True`` averages the light itself.
"""

import matplotlib.pyplot as plt
import numpy as np
from skimage import data

from cyresample import resample

cut_out = np.where(data.horse()[..., None], np.uint8([0, 0, 0, 0]), np.uint8([255, 200, 90, 255]))
sky = data.hubble_deep_field()[:328, :400]

results = {
    "plain": resample(cut_out, scale=0.1),
    "alpha=True": resample(cut_out, scale=0.1, alpha=True),
    "plain ": resample(sky, scale=0.1),
    "linear_light=True": resample(sky, scale=0.1, linear_light=True),
}

figure, grid = plt.subplots(2, 2, figsize=(7, 6.2), layout="constrained")
for panel, (title, result) in zip(grid.flat, results.items(), strict=True):
    panel.imshow(result, interpolation="nearest")
    panel.set(title=title, xticks=[], yticks=[])
plt.show()
