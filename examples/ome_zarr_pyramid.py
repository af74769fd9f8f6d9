"""Write a volume and its smaller levels as an OME-Zarr, reading it only once, and read that back.

pip install ".[ome-zarr]"
python examples/ome_zarr_pyramid.py [FOLDER]
"""

import sys

import dask.array as da
import ngff_zarr
import numpy as np
import zarr
from dask.diagnostics import ProgressBar

from cyresample import multiscale

folder = sys.argv[1] if len(sys.argv) > 1 else "volume.ome.zarr"
dims, spacing = ("z", "y", "x"), np.array([2.0, 0.5, 0.5])  # micrometres

# Any Dask, Zarr or HDF5 array can stand here.
volume = da.random.default_rng(0).integers(0, 4096, (75, 301, 400), np.uint16, chunks=128)

levels = multiscale(volume, 4, axes=(0, 1, 2), chunks=128)
images = [
    ngff_zarr.NgffImage(
        level.array,
        dims,
        scale=dict(zip(dims, (spacing * level.scale).tolist(), strict=True)),
        translation=dict(zip(dims, (spacing * level.translation).tolist(), strict=True)),
    )
    for level in levels
]
datasets = [
    ngff_zarr.Dataset(
        str(index),
        [
            ngff_zarr.Scale(list(image.scale.values())),
            ngff_zarr.Translation(list(image.translation.values())),
        ],
    )
    for index, image in enumerate(images)
]
axes = [ngff_zarr.Axis(name, "space", "micrometer") for name in dims]
metadata = ngff_zarr.Metadata(axes=axes, datasets=datasets, coordinateTransformations=None)

# ngff-zarr lays out the store. It would fill one level at a time, so Dask fills them together.
ngff_zarr.to_ome_zarr(
    folder, ngff_zarr.NgffMultiscales(images, metadata), overwrite=False, metadata_only=True
)
targets = [zarr.open_array(folder, path=dataset.path, mode="r+") for dataset in datasets]
with ProgressBar():
    da.store([level.array for level in levels], targets, lock=False)

for image in ngff_zarr.from_ome_zarr(folder).images:
    print(image.data.shape, f"mean {image.data.mean().compute():.1f}, step {image.scale}")
