"""
How do photographs become a batch for a detector?
=================================================

:func:`~cyresample.preprocess` letterboxes images of any sizes, grey or colour, into one normalised
batch. Its maps carry a box that the model finds in a frame back to the photograph.
"""

import matplotlib.pyplot as plt
from skimage import data

from cyresample import preprocess

photos = [data.chelsea(), data.astronaut()[:, 80:370], data.coins()]
batch, maps = preprocess(photos, 224, fit="pad", fill=114, return_maps=True)
print(batch.shape, batch.dtype)

# Stand-ins for a model's output: (left, top, right, bottom) in each frame.
detections = [(66, 78, 108, 112), (90, 28, 134, 78), (182, 114, 224, 152)]


def show(panel, image, box):
    rows, columns = image.shape[:2]
    left, top, right, bottom = box
    panel.imshow(image, cmap="gray", extent=(0, columns, rows, 0))
    panel.add_patch(plt.Rectangle((left, top), right - left, bottom - top, fill=False, ec="lime"))


figure, (above, below) = plt.subplots(2, 3, figsize=(9, 5.6), layout="constrained")
for i, box in enumerate(detections):
    show(above[i], batch[i].transpose(1, 2, 0).clip(0, 1), box)
    show(below[i], photos[i], maps[i].boxes_to_input(box))
    above[i].set_title(f"batch[{i}]")
    below[i].set_title(f"photos[{i}]")
plt.show()
