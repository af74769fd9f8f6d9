"""scikit-image. Its filters are its own, so it has a suite to itself and no entries."""

import scipy
import skimage


def version() -> str:
    return f"{skimage.__version__} (SciPy {scipy.__version__})"
