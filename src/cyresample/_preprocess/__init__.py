"""Batches for a model: a recipe for each image, run into a view of the batch."""

from ._framing import CoordinateMap
from ._preprocess import preprocess

__all__ = ["CoordinateMap", "preprocess"]
