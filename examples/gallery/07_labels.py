"""
How do I shrink a segmentation?
===============================

Averaging ids invents new ones along every edge. Nearest keeps the ids, but lets one sample speak
for a whole block, so a speck grows to fill one. :func:`~cyresample.resample_labels` gives each
output the id that covers most of it.
"""

import matplotlib.pyplot as plt
import numpy as np
from skimage import data, filters

from cyresample import resample, resample_labels

SIZE = (64, 64)

# Three classes of brightness. The ids are names, so their order means nothing.
photo = data.camera()
labels = np.uint8([1, 2, 10])[np.digitize(photo, filters.threshold_multiotsu(photo))]
results = {
    "input": labels,
    "averaged (wrong)": resample(labels, SIZE),
    "nearest": resample_labels(labels, SIZE, method="nearest"),
    "majority": resample_labels(labels, SIZE),
}

figure, panels = plt.subplots(1, 4, figsize=(9, 2.7), layout="constrained")
for panel, (title, result) in zip(panels, results.items(), strict=True):
    panel.imshow(result, cmap="Paired", vmin=-0.5, vmax=11.5, interpolation="nearest")
    panel.set(title=title, xticks=[], yticks=[])
    if result is not labels:
        restored = resample_labels(result, labels.shape, method="nearest")
        panel.set_xlabel(f"agrees on {np.mean(restored == labels):.1%}")
plt.show()
