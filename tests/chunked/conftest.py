import pytest
from peers import peer

pytest.register_assert_rewrite("chunked_support")


@pytest.fixture(autouse=True)
def _one_thread():
    """Thousands of tiny tasks run soonest without a pool. Tests of schedulers name their own."""
    with peer("dask").config.set(scheduler="synchronous"):
        yield
