"""
What does antialiasing prevent?
===============================

The rings of a zone plate get finer from the centre outwards. Those too fine for the smaller image
should fade to grey, so every ring away from the centre is false. Without antialiasing, which is how
OpenCV and PyTorch resize by default, they are as strong as the real ones.
"""

import matplotlib.pyplot as plt
import numpy as np

from cyresample import resample

rows, columns = np.ogrid[-400:400, -400:400]
plate = np.cos(np.pi * (rows**2 + columns**2) / 1200)

CHOICES = {
    "linear, antialias=False": {"antialias": False},
    "area": {"kernel": "area"},
    "linear (the default)": {},
    "lanczos": {"kernel": "lanczos"},
}

figure, panels = plt.subplots(1, 4, figsize=(9, 2.6), layout="constrained")
for panel, (title, options) in zip(panels, CHOICES.items(), strict=True):
    panel.imshow(resample(plate, (160, 160), **options), cmap="gray", vmin=-1, vmax=1)
    panel.set(title=title, xticks=[], yticks=[])
plt.show()
