"""Resize a photograph with cyresample and with scikit-image, and compare the two."""

import sys
import timeit

import numpy as np
from skimage import data, io, transform, util

import cyresample

SIZE = (224, 224)

photo = data.astronaut()
path = sys.argv[1] if len(sys.argv) > 1 else "quick_start.png"


def milliseconds(resize):
    return 1000 * min(timeit.repeat(lambda: resize(photo, SIZE), number=1, repeat=10))


ours, theirs = cyresample.resize(photo, SIZE), transform.resize(photo, SIZE)
io.imsave(path, util.img_as_ubyte(np.hstack([theirs, ours])))

print(f"resize from {photo.shape} to {ours.shape}")
print(f"  scikit-image  {milliseconds(transform.resize):7.2f} ms")
print(f"  cyresample    {milliseconds(cyresample.resize):7.2f} ms on {cyresample.backends()[0]}")
print(f"  largest difference: {np.abs(ours - theirs).max():.1e}")
print(f"wrote {path}: scikit-image's result on the left, cyresample's on the right")
