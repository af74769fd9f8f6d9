"""A real cluster of two worker processes, on the loopback interface."""

import gc
import os
import signal

import numpy as np
import pytest
from chunked_support import assert_same, da, dask, kinds_of_task, stored, task_size, zarr
from peers import peer
from support import noise

from cyresample import resample, resample_labels, resize

distributed = peer("distributed")

# A worker that is killed leaves connections and coroutines for the garbage collector to close.
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)

VOLUME = noise((100, 90, 110), "u1")
SIZE = (40, 36, 44)


@pytest.fixture(scope="module")
def client():
    patient = {
        "distributed.comm.timeouts.connect": "120s",
        "distributed.scheduler.worker-ttl": None,
    }
    with (
        dask.config.set(patient),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            memory_limit=None,
        ) as cluster,
        distributed.Client(cluster, timeout=120) as client,
    ):
        yield client
        client.wait_for_workers(2, timeout=300)  # Closing would race with a restart.
    gc.collect()


@pytest.fixture(autouse=True)
def _on_the_cluster(_one_thread, client):
    with dask.config.set(scheduler="distributed"), task_size("1 MB"):
        yield


def test_results(client):
    array = client.persist(da.from_array(VOLUME, 50))
    assert_same(resample_labels(array, SIZE).compute(), resample_labels(VOLUME, SIZE))
    assert_same(resize(array[0], (9, 7)).compute(), resize(VOLUME[0], (9, 7)))
    assert_same(resize(array[0], (99, 70), 3).compute(), resize(VOLUME[0], (99, 70), 3))


def test_every_out_gets_the_result(client, tmp_path):
    source, expected = stored(tmp_path / "source", VOLUME, (50, 45, 55)), resample(VOLUME, SIZE)
    for array in source, client.persist(da.from_zarr(source)):
        for out in (
            stored(tmp_path / "out", np.zeros(SIZE, "u1"), (20, 20, 20), overwrite=True),
            zarr.zeros(SIZE, dtype="u1"),
            np.memmap(tmp_path / "mapped", "u1", "w+", shape=SIZE),
        ):
            resample(array, SIZE, out=out)
            assert_same(np.asarray(out), expected)


def test_an_unreadable_chunk_raises(tmp_path):
    source = stored(tmp_path, VOLUME, (50, 45, 55))
    (tmp_path / "c/1/0/1").write_bytes(b"not a chunk")
    with pytest.raises(RuntimeError, match="decompression"):
        resample(da.from_zarr(source), SIZE).compute()


def test_a_worker_is_killed(tmp_path):
    mark = tmp_path / "killed"

    def kill_once(block, block_id):
        if block_id == (1, 1, 0) and not mark.exists():
            mark.write_text(str(os.getpid()))
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return block

    array = da.from_zarr(stored(tmp_path / "source", VOLUME, (34, 45, 55)))
    lazy = resample(array.map_blocks(kill_once, meta=array._meta), SIZE, chunks=20)
    assert "condense" in kinds_of_task(lazy)
    assert_same(lazy.compute(), resample(VOLUME, SIZE))
    assert int(mark.read_text()) != os.getpid()
