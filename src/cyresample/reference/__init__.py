"""The "reference" backend: every recipe, in plain NumPy and float64.

It checks the compiled engine and stands in for it, so it derives its weights from the
definitions and shares no logic with it.
"""

from ._labels import majority
from ._reference import Reference
from ._weights import matrix

__all__ = ["Reference", "majority", "matrix"]
