"""
How do I shrink a segmentation?
===============================

Averaging ids invents new ones along every edge. Nearest keeps the ids, but lets one sample speak
for a whole block, so outlines are ragged. :func:`~cyresample.resample_labels` gives each output the
id that covers most of it.
"""

import matplotlib.pyplot as plt
import numpy as np
from skimage import data, segmentation

from cyresample import resample, resample_labels

SIZE = (40, 40)

labels = segmentation.felzenszwalb(data.astronaut()[:256, 100:356], scale=300, min_size=200)
colours = np.random.default_rng(0).uniform(0.15, 1, (labels.max() + 1, 3))
results = {
    "input": labels,
    "averaged (wrong)": resample(labels, SIZE),
    "nearest": resample_labels(labels, SIZE, method="nearest"),
    "majority": resample_labels(labels, SIZE),
}

figure, panels = plt.subplots(1, 4, figsize=(9, 2.8), layout="constrained")
for panel, (title, result) in zip(panels, results.items(), strict=True):
    panel.imshow(colours[result], interpolation="nearest")
    panel.set(title=title, xticks=[], yticks=[])
    if result is not labels:
        restored = resample_labels(result, labels.shape, method="nearest")
        panel.set_xlabel(f"agrees on {np.mean(restored == labels):.1%}")
plt.show()
