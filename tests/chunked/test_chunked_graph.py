"""What the tasks read and hold, how many there are, and what they are called."""

import pickle

import numpy as np
import pytest
from chunked_support import agrees, da, dask, task_size, watched
from support import noise, run_python

from cyresample import resample, resample_labels, resize
from cyresample._running import _threads


@pytest.mark.parametrize("function", [resample, resize, resample_labels])
def test_nothing_is_read_until_it_is_needed_and_then_only_once(function):
    array, reads = watched(noise((80, 80), "u1"), 20)
    lazy = function(array, (32, 32), chunks=4)
    assert not reads
    lazy[:4, :8].compute()
    assert reads.keys() <= {(0, 0), (0, 1)}
    reads.clear()
    lazy.compute()
    assert list(reads.values()) == [1] * 16


@pytest.mark.parametrize(
    ("options", "blocks"),
    [
        ({"border": "wrap"}, {0, 1, 9}),
        ({"box": (42, 58)}, {4}),
        ({"kernel": "nearest", "size": 2}, {2}),
    ],
)
@pytest.mark.parametrize("backend", [None, "reference"])
def test_a_chunk_reads_only_what_its_weights_touch(options, blocks, backend):
    array, reads = watched(noise(100), 10)
    resample(array, **{"size": 10, **options}, chunks=1, backend=backend)[0].compute()
    assert {block for (block,) in reads} == blocks


def test_a_clip_that_needs_the_range_reads_twice():
    array, reads = watched(noise((40, 40)), 20)
    resize(array, (50, 50), order=3).compute()
    assert list(reads.values()) == [2] * 4


def test_default_chunks():
    volume = da.zeros((6, 4000, 3000), dtype="u2", chunks=((1, 5), 500, 500))
    assert resample(volume, (1100, 400), axes=(1, 2)).chunks == ((1, 5), (500, 500, 100), (400,))
    assert resample(volume, scale=2, axes=(1, 2)).chunksize == (5, 1000, 1000)
    huge = resample(volume, scale=12, axes=(1, 2))
    assert 2**25 < np.prod(huge.chunksize) * 2 <= 2**27


@pytest.mark.parametrize(
    ("chunks", "expected"),
    [
        (8, ((8, 8, 4), (8, 2))),
        (-1, ((20,), (10,))),
        ("auto", ((20,), (10,))),
        ((None, (3, 7)), ((12, 8), (3, 7))),
        ({-1: 5}, ((12, 8), (5, 5))),
    ],
)
def test_chosen_chunks(chunks, expected):
    assert agrees(resample, noise((40, 30)), 12, (20, 10), chunks=chunks).chunks == expected


def test_chunks_make_any_array_lazy():
    lazy = resample([0.0, 7.0, 14.0, 21.0], 2, chunks=1)
    assert lazy.chunks == ((1, 1),)
    np.testing.assert_allclose(lazy.compute(), [5, 16])


class LargestTask(dask.callbacks.Callback):
    """The most bytes that any task is given."""

    nbytes = 0

    def _pretask(self, key, graph, state):
        inputs = [state["cache"][name] for name in state["dependencies"][key]]
        self.nbytes = max(self.nbytes, sum(map(dask.sizeof.sizeof, inputs)))


@pytest.mark.parametrize("size", [1, 3, 16, 64])
@pytest.mark.parametrize("kernel", ["linear", "nearest"])
def test_a_task_is_given_little_at_any_ratio(size, kernel):
    volume = da.ones((192, 192, 192), dtype="u1", chunks=32)
    with task_size("64 kB"), LargestTask() as largest:
        assert resample(volume, (size,) * 3, kernel=kernel).compute().all()
    assert largest.nbytes < volume.nbytes / 6


@pytest.mark.parametrize("scale", [0.01, 0.4, 0.9, 3])
def test_the_graph_grows_with_the_chunks(scale):
    def edges(side):
        array = da.zeros((side * 2048,) * 2, dtype="u2", chunks=2048)
        graph = resample(array, scale=scale).dask
        return sum(map(len, graph.get_all_dependencies().values())) / side**2

    assert edges(32) < 1.3 * edges(16) < 20


def test_tables_are_not_in_the_tasks():
    array = da.zeros(10**6, chunks=10**5)
    lazy = resample(array, 300_000, kernel="lanczos")
    lazy[0].compute()
    assert len(pickle.dumps(dict(lazy.dask.layers[lazy.name]))) < 5000


def test_tasks_take_one_thread_unless_told(monkeypatch):
    asked, checked = [], _threads.checked
    monkeypatch.setattr(_threads, "checked", lambda count: checked(asked.append(count) or count))
    array = da.zeros((50, 50), chunks=25)
    resample(array, (9, 9)).compute()
    assert set(asked) == {1}
    resample(array, (9, 9), threads=3).compute()
    assert set(asked) == {1, 3}


NAMES = """
    import dask.array as da, cyresample as c
    x = da.ones((60, 40), chunks=20, dtype="u1")
    results = [
        c.resample(x, (9, 9)), c.resample(x, (9, 8)), c.resample(x, (9, 9), kernel="cubic"),
        c.resample(x, (9, 9), chunks=3), c.resample(x, (9, 9), clamp=(2, 3)),
        c.resample(x + 1, (9, 9)), c.resample_labels(x, (9, 9)), c.resize(x, (9, 9)),
        c.resize(x, (9, 9), clip=False), c.resize(x, (9, 9), 3), c.downscale_local_mean(x, 3),
    ]
    names = [result.name for result in results]
"""


def test_names_follow_from_the_arguments():
    scope = {}
    exec("if True:" + NAMES, scope)
    assert len(set(scope["names"])) == len(scope["names"])
    assert run_python(NAMES + "    print(names)") == str(scope["names"])


def test_no_library_is_imported_for_plain_arrays():
    code = """
        import sys, cyresample as c
        c.resample([1, 2], 3), c.resize([1.0, 2], (3,)), c.multiscale([1, 2], 2, axes=0)
        print({"dask", "zarr", "xarray", "h5py"} & set(sys.modules))
        sys.modules["dask"] = None
        try:
            c.resample([1, 2], 3, chunks=1)
        except ModuleNotFoundError as error:
            print(error)
    """
    imported, error = run_python(code).splitlines()
    assert imported == "set()"
    assert 'pip install ".[dask]"' in error


ONES = da.ones((8, 8), chunks=4)


@pytest.mark.parametrize(
    ("array", "options", "error", "message"),
    [
        (ONES, {"chunks": (1, 2, 3)}, ValueError, "chunks"),
        (ONES, {"chunks": ((1, 1), 2)}, ValueError, "chunks"),
        (ONES, {"chunks": 0}, ValueError, "chunks"),
        (ONES, {"chunks": {2: 1}}, ValueError, "chunks"),
        (ONES, {"threads": 0}, ValueError, "threads"),
        (ONES, {"kernel": "sharp"}, ValueError, "kernel"),
        (ONES, {"out": np.empty((3, 4))}, ValueError, "out has shape"),
        (ONES, {"out": da.empty((3, 3))}, TypeError, "out must be"),
        (ONES[:0], {}, ValueError, "empty"),
        (ONES[ONES[:, 0] > 0], {}, ValueError, "compute_chunk_sizes"),
        (np.ma.masked_equal(np.eye(8), 1), {"chunks": 2}, TypeError, "masked values"),
    ],
)
def test_bad_arguments_fail_at_once(array, options, error, message):
    with pytest.raises(error, match=message):
        resample(array, (3, 3), **options)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda block: block[1:], "has shape"),
        (lambda block: block * 1j, "has dtype"),
        (lambda block: np.ma.masked_equal(block, 1), "masked values"),
    ],
)
def test_a_chunk_that_is_not_what_its_array_says(change, message):
    with pytest.raises((TypeError, ValueError), match=message):
        resample(ONES.map_blocks(change, meta=ONES._meta), (3, 3)).compute()
