"""Our own convention, which serves when ``like=`` is not given: every option, on exact grids."""

from .._model._geometry import GRIDS
from .._model._kernel import KERNELS
from .._model._recipe import BORDERS
from ._record import Convention, Method
from ._stages import rounded_length

MAX_AXES = 64  # NumPy's own limit.


OWN = Convention(
    "cyresample",
    tuple(
        Method(name, grids=GRIDS, borders=BORDERS, antialias=antialias, max_axes=MAX_AXES)
        for name in KERNELS
        for antialias in (True, False)
    ),
    length=rounded_length,
    has_box=True,
    other_kernels="linear",
)
