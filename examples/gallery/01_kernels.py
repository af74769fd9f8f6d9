"""
Which kernel should I use?
==========================

``"linear"``, the default, is the quickest that is smooth, and never leaves the range of its input.
``"cubic"`` and ``"lanczos"`` are sharper, and their negative weights leave a halo beside edges.
``"mitchell"`` gives up some sharpness for less halo.
"""

import matplotlib.pyplot as plt
import numpy as np
from skimage import data

from cyresample import resample

KERNELS = ["nearest", "linear", "mitchell", "cubic", "lanczos"]
ZOOM = 16

detail = data.page()[10:30, 4:24]
impulse = np.eye(9)[4]  # Enlarging one bright sample traces the kernel.
distances = (np.arange(9 * ZOOM) + 0.5) / ZOOM - 4.5

figure, grid = plt.subplots(2, 5, figsize=(9, 3.9), sharey="row", layout="constrained")
for kernel, (picture, curve) in zip(KERNELS, grid.T, strict=True):
    picture.imshow(resample(detail, scale=ZOOM, kernel=kernel), cmap="gray", vmin=0, vmax=170)
    picture.set(title=kernel, xticks=[], yticks=[])
    curve.axhline(0, color="lightgray")
    curve.plot(distances, resample(impulse, scale=ZOOM, kernel=kernel, border="constant"))
    curve.set(xlabel="distance", xlim=(-3.2, 3.2), xticks=range(-3, 4))
grid[1, 0].set_ylabel("weight")
plt.show()
