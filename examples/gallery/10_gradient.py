"""
Which small image enlarges best?
================================

Suppose that a viewer will enlarge a thumbnail linearly. The thumbnail that then comes closest to
the photograph is not its plain reduction, but a sharper one. Gradient descent finds it, with
:meth:`~cyresample.Plan.adjoint` as the backward pass.
"""

import matplotlib.pyplot as plt
import numpy as np
from skimage import data, util

from cyresample import Plan, resample

photo = util.img_as_float(data.camera()[60:252, 150:342])
plain = resample(photo, (48, 48))
enlarge = Plan(plain.shape, plain.dtype, photo.shape)
rate = plain.size / photo.size

best, errors = plain.copy(), []
for _ in range(30):
    residual = enlarge(best) - photo
    errors.append(255 * np.sqrt(np.mean(residual**2)))
    best -= rate * enlarge.adjoint(residual)

figure, (*panels, curve) = plt.subplots(1, 4, figsize=(9.6, 2.7), layout="constrained")
images = {"photograph": photo, "plain, enlarged": enlarge(plain), "best, enlarged": enlarge(best)}
for panel, (title, image) in zip(panels, images.items(), strict=True):
    panel.imshow(image, cmap="gray", vmin=0, vmax=1)
    panel.set(title=title, xticks=[], yticks=[])
curve.plot(errors)
curve.set(title="RMS error in levels", xlabel="step")
plt.show()
