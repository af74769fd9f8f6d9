"""One record per ``like=``. To add a system, write its `Convention` and list it here."""

from ._own import OWN
from ._record import Convention

CONVENTIONS: dict[str, Convention] = {}

__all__ = ["CONVENTIONS", "OWN", "Convention"]
