"""The arrays and arguments that `resample_labels` takes, and those that it refuses."""

import ctypes
import mmap
import tracemalloc

import numpy as np
import pytest
from peers import peer
from support import noise, run_python

from cyresample import resample_labels


def unaligned(array):
    copy = np.empty(array.nbytes + 1, "u1")[1:].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


#: Each gives the same values in another layout.
LAYOUTS = {
    "plain": np.copy,
    "fortran": np.asfortranarray,
    "permuted": lambda a: a.transpose(1, 2, 0).copy().transpose(2, 0, 1),
    "reversed": lambda a: np.flip(np.flip(a).copy()),
    "strided": lambda a: a.repeat(2, -1)[..., ::2],
    "swapped": lambda a: a.astype(a.dtype.newbyteorder()),
    "unaligned": unaligned,
}


@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "u8"])
@pytest.mark.parametrize("size", [(3, 5, 70), (4, 3, 51)])
def test_any_layout_of_either_array(dtype, size, backend):
    labels = np.random.default_rng(0).choice(noise(5, dtype), (6, 10, 140))
    labels[..., 100:] = labels[0, 0, 0]
    expected = resample_labels(labels, size, backend="reference")
    for name, layout in LAYOUTS.items():
        result = resample_labels(layout(labels), size, backend=backend)
        np.testing.assert_array_equal(result, expected, name, strict=True)
        out = layout(np.zeros_like(expected))
        assert resample_labels(labels, size, out=out, backend=backend) is out
        np.testing.assert_array_equal(out, expected, name)


@pytest.mark.parametrize("method", ["majority", "nearest"])
@pytest.mark.parametrize("name", ["plain", "fortran", "permuted"])
def test_the_result_has_the_memory_order_of_the_input(name, method):
    labels = LAYOUTS[name](noise((8, 10, 12), "u1"))
    result = resample_labels(labels[1:], (3, 4, 5), method=method)
    assert result.strides == LAYOUTS[name](np.empty((3, 4, 5), "u1")).strides


@pytest.mark.parametrize("size", [(4, 35), (4, 70), (3, 29)])
def test_nothing_is_written_around_out(size, backend):
    frame = np.full(np.add(size, 2), 255, "u1")
    resample_labels(np.ones((8, 70), "u1"), size, out=frame[1:-1, 1:-1], backend=backend)
    np.testing.assert_array_equal(frame, np.pad(np.ones(size), 1, constant_values=255))


def fenced(array, at_end):
    """A copy that starts just after a page that cannot be touched, or ends just before one."""
    page = mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, (array.nbytes // page + 3) * page), "u1")
    for fence in (memory[:page], memory[-page:]):
        assert ctypes.CDLL(None).mprotect(fence.ctypes, ctypes.c_size_t(page), 0) == 0
    start = memory.size - page - array.nbytes if at_end else page
    copy = memory[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


@pytest.mark.parametrize("dtype", ["u1", "u2", "u4", "u8"])
def test_nothing_outside_the_arrays_is_touched(dtype, backend):
    for width in (1, 3, 17, 64, 67):
        labels = noise((4, 2 * width), dtype) % 2
        for size in ((2, width), (2, 2 * width), (3, width + 1), (1, 1)):
            expected = resample_labels(labels, size, backend="reference")
            for at_end in (False, True):
                out = fenced(np.zeros_like(expected), at_end)
                resample_labels(fenced(labels, at_end), size, out=out, backend=backend)
                np.testing.assert_array_equal(out, expected)


def test_broadcast_read_only_input(backend):
    labels = np.broadcast_to(np.array([[4], [4], [1], [2], [2], [9]]), (6, 50))
    assert resample_labels(labels, (2, 3), backend=backend).tolist() == [[4] * 3, [2] * 3]


def test_the_highest_rank(backend):
    rank = 64 if np.lib.NumpyVersion(np.__version__) >= "2.0.0" else 32
    labels = np.array([5, 2, 5]).reshape((3,) + (1,) * (rank - 1))
    assert resample_labels(labels, [1], backend=backend).item() == 5


def test_a_palette_image_gives_its_indices():
    image = peer("PIL.Image").fromarray(np.array([[1, 1, 1, 2]], "u1"))
    image.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0])
    assert resample_labels(image, (1, 1)).tolist() == [[1]]


@pytest.mark.parametrize("name", ["fortran", "strided", "swapped"])
def test_the_input_is_not_copied(name):
    labels = LAYOUTS[name](np.zeros((64, 64, 64), "u4"))
    tracemalloc.start()
    try:
        resample_labels(labels, (32, 32, 32))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < labels.nbytes / 4


@pytest.mark.parametrize(
    ("arguments", "error", "text"),
    [
        ({"labels": np.zeros((4, 4))}, TypeError, "labels must hold integers"),
        ({"labels": [["a"]]}, TypeError, "labels must hold integers"),
        ({"labels": 3}, ValueError, "labels has nothing"),
        ({"labels": np.zeros((0, 4), int)}, ValueError, "labels has nothing"),
        ({"labels": np.ma.masked_equal([[1, 2]], 2)}, TypeError, "labels has masked"),
        ({"method": "mode"}, ValueError, "method"),
        ({"size": None}, TypeError, "size or scale"),
        ({"scale": 2}, TypeError, "size or scale"),
        ({"size": (0, 2)}, ValueError, "size"),
        ({"size": (2, 2, 2)}, ValueError, "size"),
        ({"size": (2**40, 2**40)}, ValueError, "size"),
        ({"size": None, "scale": -1}, ValueError, "scale"),
        ({"axes": (0, 2)}, ValueError, "axes"),
        ({"threads": 0}, ValueError, "threads"),
        ({"backend": "abacus"}, ValueError, "backend"),
        ({"backend": "cuda"}, ValueError, "backend 'cuda'"),
        ({"out": np.zeros((2, 3), "u1")}, ValueError, "out has shape"),
        ({"out": np.zeros((2, 2), "i1")}, TypeError, "out has dtype"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(arguments, error, text):
    call = {"labels": np.ones((4, 4), "u1"), "size": 2, "out": np.zeros((2, 2), "u1")} | arguments
    with pytest.raises(error, match=text):
        resample_labels(**call)
    assert not call["out"].any()


def test_out_must_not_overlap_the_input():
    labels = np.ones((4, 4), "u1")
    with pytest.raises(ValueError, match="out overlaps"):
        resample_labels(labels, 2, out=labels[:2, :2])


def test_ctrl_c_stops_a_long_vote():
    code = """
        import signal
        import numpy as np
        from cyresample import resample_labels

        signal.signal(signal.SIGALRM, signal.default_int_handler)
        endless = np.broadcast_to(np.uint8(7), (30_000,) * 3)
        for size, threads in ((1, 1, 1), 1), ((1, 1, 2), 2), ((1000, 1000, 100), 2):
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            try:
                resample_labels(endless, size, threads=threads)
            except KeyboardInterrupt:
                print(resample_labels(endless[0, :900, :900], 7, threads=threads).min(), end="")
    """
    assert run_python(code) == "777"
