"""
How do I build a pyramid of an image that is in chunks?
=======================================================

Shrinking each chunk on its own leaves seams, because the filter stops at its edges.
:func:`~cyresample.multiscale` takes the Dask array whole, and gives the levels that it would give
in memory. Computing them together reads each chunk once.
"""

import dask
import dask.array as da
import matplotlib.pyplot as plt
import numpy as np
from skimage import data

from cyresample import multiscale, resample

image = data.camera()
chunked = da.from_array(image, chunks=128)

levels = multiscale(chunked, 3, axes=(0, 1), kernel="lanczos")
pyramid = dask.compute(*[level.array for level in levels])

in_memory = multiscale(image, 2, axes=(0, 1), kernel="lanczos")[1].array
each_alone = chunked.map_blocks(
    resample, scale=0.5, kernel="lanczos", chunks=(64, 64), meta=image[:0, :0]
).compute()

figure, panels = plt.subplots(1, 3, figsize=(10, 3), width_ratios=(3, 2, 2), layout="constrained")
sheet = np.full((512, 768), 255, np.uint8)
sheet[:, :512], sheet[:256, 512:], sheet[256:384, 512:640] = pyramid
panels[0].imshow(sheet, cmap="gray")
panels[0].set(title="three levels, from 16 chunks", xticks=[], yticks=[])
for panel, title, level in zip(
    panels[1:], ("each chunk alone", "multiscale"), (each_alone, pyramid[1]), strict=True
):
    error = np.abs(level.astype(int) - in_memory)
    panel.imshow(error, cmap="gray_r", vmin=0, vmax=2, interpolation="nearest")
    panel.set(title=f"{title}: off by up to {error.max()}", xticks=[], yticks=[])
plt.show()
