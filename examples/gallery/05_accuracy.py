"""
How far is an 8-bit result from the exact one?
==============================================

Three libraries shrink a photograph with the same cubic filter, and PyTorch in float64 is the judge.
Rounding alone costs up to half a level. Pillow and PyTorch also round and clamp between their two
passes, which cuts off the overshoot at sharp edges. cyresample rounds to 8 bits once.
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

figure, panels = plt.subplots(1, 3, figsize=(9, 3.3), layout="constrained")
for panel, (name, result) in zip(panels, results.items(), strict=True):
    errors = np.abs(result - exact)
    shown = panel.imshow(errors.max(axis=-1), cmap="magma", vmin=0.4, vmax=1)
    panel.set(title=name, xticks=[], yticks=[])
    panel.set_xlabel(f"worst {errors.max():.2f}; {np.mean(errors > 0.5):.1%} misrounded")
figure.colorbar(shown, ax=panels, label="error in levels", extend="both", shrink=0.8)
plt.show()
