"""Labels are resized only on the host."""

import pytest
from support import noise

from cyresample import resample_labels


@pytest.mark.parametrize("method", ["majority", "nearest"])
def test_a_gpu_is_refused_by_name(place, method):
    labels = noise((6, 8), "u1")
    with pytest.raises(TypeError, match="labels is on a GPU"):
        resample_labels(place.put(labels), 4, method=method)
    with pytest.raises(ValueError, match="backend 'cuda' cannot resize labels"):
        resample_labels(labels, 4, method=method, backend="cuda")
