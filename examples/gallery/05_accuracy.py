"""
How far is an 8-bit result from the exact one?
==============================================

Three libraries shrink a photograph with the same cubic filter, and PyTorch in float64 is the judge.
Rounding alone costs up to half a level, shown in blue. Pillow and PyTorch also round and clamp
between their two passes, which cuts off the overshoot at sharp edges. cyresample rounds to 8 bits
once.
"""

import matplotlib.pyplot as plt
import numpy as np
import torch
from PIL import Image
from skimage import data

from cyresample import resample

SIZE = (360, 360)
photo = data.astronaut()


def with_pytorch(image):
    batch = torch.from_numpy(image).permute(2, 0, 1)[None]
    small = torch.nn.functional.interpolate(batch, SIZE, mode="bicubic", antialias=True)
    return small[0].permute(1, 2, 0).numpy()


exact = with_pytorch(photo.astype(np.float64)).clip(0, 255)
results = {
    "cyresample": resample(photo, SIZE, kernel="cubic"),
    "Pillow": np.asarray(Image.fromarray(photo).resize(SIZE, Image.Resampling.BICUBIC)),
    "PyTorch": with_pytorch(photo),
}

edges = np.arange(0, 3.6, 0.1)
figure, panels = plt.subplots(1, 3, figsize=(9, 3.2), sharey=True, layout="constrained")
for panel, (name, result) in zip(panels, results.items(), strict=True):
    errors = np.abs(result - exact).ravel()
    panel.hist([errors[errors < 0.5], errors[errors >= 0.5]], edges, stacked=True, log=True)
    panel.set(title=name, xlabel="error in levels")
    summary = f"worst: {errors.max():.2f}\nmisrounded: {np.mean(errors > 0.5):.1%}"
    panel.text(0.96, 0.95, summary, ha="right", va="top", transform=panel.transAxes)
panels[0].set_ylabel("samples")
plt.show()
