"""What only the emulation can show: launches, streams, lifetimes, devices and CUDA's errors."""

import contextlib
import itertools

import numpy as np
import pytest
from cuda_places import EmulatedArray
from support import noise, run_python

from cyresample import Plan, backends, resample, resize
from cyresample._running import _backends

IMAGE = noise((40, 52, 3), "u1")
SIZE = (17, 23)
EXPECTED = resample(IMAGE, SIZE)
VOLUME = noise((9, 10, 11), "u1")
NO_MEMORY, UNKNOWN = 2, 999


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "f2", "f4", "f8"])
@pytest.mark.parametrize("size", [(9, 12), (70, 90)])
@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 3, 1, 2)], ids=["NHWC", "NCHW"])
@pytest.mark.parametrize("dense", [True, False], ids=["dense", "permuted"])
def test_a_batch_of_images_is_one_launch_with_no_scratch(cupy, dtype, size, order, dense):
    array = noise((3, 40, 52, 3), dtype)
    batch = cupy.put(array.transpose(order)) if dense else cupy.transpose(cupy.put(array), order)
    axes = order.index(1), order.index(2)
    kernels = cupy.emulation.kernels_of(lambda: cupy.get(resample(batch, size, axes=axes)))
    assert kernels in (["down first"], ["along first"])
    assert len(cupy.allocated) == 2


def test_a_volume_goes_pass_by_pass_through_the_librarys_memory(cupy):
    volume = cupy.put(VOLUME)
    assert cupy.emulation.kernels_of(lambda: cupy.get(resample(volume, (4, 5, 6)))) == ["plain"] * 3
    assert len(cupy.allocated) == 3


def test_indices_have_64_bits(cupy, tmp_path):
    """The file is sparse, and only the pages that are used take memory."""
    length = 2**33
    memory = np.memmap(tmp_path / "sparse", np.uint8, "w+", shape=(length,))
    rows = np.lib.stride_tricks.as_strided(memory, (5, 64), (2**30, 1))
    rows[:] = noise(rows.shape, "u1")
    for size in (3, 20), (9, 100), (3, 64):
        actual = cupy.get(resample(EmulatedArray(rows, 0), size))
        np.testing.assert_array_equal(actual, resample(rows.copy(), size))

    line = EmulatedArray(memory, 0)
    memory[[length // 4 - 1, length // 4, length // 4 * 3 - 1, length // 4 * 3]] = 10, 30, 200, 250
    assert cupy.get(resample(line, 2, antialias=False)).tolist() == [20, 225]
    assert cupy.get(resample(line, 2, kernel="nearest")).tolist() == [30, 250]


def test_negative_strides(cupy):
    actual = cupy.get(resample(cupy.put(IMAGE)[::-1], SIZE))
    np.testing.assert_array_equal(actual, resample(IMAGE[::-1], SIZE))


@pytest.mark.parametrize("function", [resample, lambda *given: resize(*given, order=3)])
def test_a_call_only_queues_work(cupy, function):
    image = cupy.put(IMAGE)
    assert cupy.emulation.kernels_of(lambda: [function(image, SIZE) for _ in range(2)]) == []
    assert cupy.emulation.runtime.emulated_pending(cupy.streams[0]) >= 2


def test_tables_go_up_once_for_each_device_and_outlive_their_launches(cupy):
    state = cupy.emulation.state
    allocations, live = state.allocations, state.live_allocations
    plan = Plan(IMAGE.shape, IMAGE.dtype, SIZE)
    results = [plan(cupy.put(IMAGE, device)) for device in (0, 1, 0, 1)]
    first = cupy.streams[0]
    cupy.streams[0] = cupy.emulation.new_stream()
    results.append(plan(cupy.put(IMAGE)))
    assert state.allocations == allocations + 2
    assert [result.device for result in results] == [0, 1, 0, 1, 0]

    del plan
    assert state.live_allocations == live
    assert cupy.emulation.current_device() == 0
    cupy.emulation.runtime.cudaStreamSynchronize(first)
    for result in results:
        np.testing.assert_array_equal(cupy.get(result), EXPECTED)


def test_a_captured_graph_keeps_its_tables(cupy):
    runtime, stream = cupy.emulation.runtime, cupy.streams[0]
    image = cupy.put(np.zeros_like(IMAGE))
    runtime.emulated_capture(stream, True)
    try:
        result = Plan(IMAGE.shape, IMAGE.dtype, SIZE)(image)
    finally:
        runtime.emulated_capture(stream, False)
    image.memory[:] = IMAGE
    runtime.emulated_replay(stream)
    np.testing.assert_array_equal(result.memory, EXPECTED)


@pytest.mark.parametrize(("code", "kind"), [(NO_MEMORY, MemoryError), (UNKNOWN, RuntimeError)])
@pytest.mark.parametrize("on_host", [False, True])
def test_every_cuda_error_is_raised_and_the_plan_recovers(cupy, code, kind, on_host, monkeypatch):
    emulation, size = cupy.emulation, (4, 5, 6)
    # The stand-in library's own calls are not to fail.
    monkeypatch.setattr(emulation, "current_device", lambda: 0)
    monkeypatch.setattr(cupy.cuda, "Device", contextlib.nullcontext)
    volume = VOLUME if on_host else cupy.put(VOLUME)
    for failing in itertools.count(1):
        plan = Plan(VOLUME.shape, VOLUME.dtype, size, backend="cuda")
        emulation.state.calls_until_error, emulation.state.error = failing, code
        try:
            plan(volume)
        except kind as error:
            message = str(error)
        else:
            assert emulation.state.calls_until_error > 0, "an error was swallowed"
            break
        assert message == f"CUDA failed with cudaError{code}: an emulated error"
        result = plan(volume)
        np.testing.assert_array_equal(
            result if on_host else cupy.get(result), resample(VOLUME, size)
        )
    assert failing > 9


def test_out_must_be_on_the_same_device(cupy):
    with pytest.raises(ValueError, match="out is on device 1, but array is on device 0"):
        resample(cupy.put(IMAGE), SIZE, out=cupy.put(EXPECTED, 1))


@pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="the stand-in needs NumPy's DLPack 1.0"
)
def test_out_must_be_writeable(cupy):
    out = cupy.put(EXPECTED)
    out.memory.flags.writeable = False
    with pytest.raises(ValueError, match="out is read-only"):
        resample(cupy.put(IMAGE), SIZE, out=out)


def test_misaligned_arrays_are_refused(cupy):
    memory = np.zeros(200, np.uint8)
    with pytest.raises(ValueError, match="array is not aligned"):
        resample(EmulatedArray(np.ndarray((4, 4), "f4", memory, 1), 0), 2)
    with pytest.raises(ValueError, match="array has strides that are not multiples"):
        resample(EmulatedArray(np.ndarray((4, 4), "f4", memory, 0, (18, 4)), 0), 2)


@pytest.mark.parametrize("view", [np.s_[:], np.s_[:, ::2]])
def test_a_producer_from_before_dlpack_1(cupy, view):
    class Old(EmulatedArray):
        def __dlpack__(self, stream=None):
            return self.memory.__dlpack__()

    actual = cupy.get(resample(Old(IMAGE[view], 0), SIZE))
    np.testing.assert_array_equal(actual, resample(IMAGE[view], SIZE))


def test_cuda_is_listed_only_if_it_can_run(cupy):
    assert backends()[-1] == "cuda"
    assert Plan((2,), "u1", 3).backend != "cuda"
    _backends.cuda_obstacle.cache_clear()
    cupy.emulation.state.calls_until_error, cupy.emulation.state.error = 1, UNKNOWN
    assert "cuda" not in backends()
    with pytest.raises(ValueError, match=r"backend 'cuda' cannot run here \(CUDA failed"):
        resample(IMAGE, SIZE, backend="cuda")
    with pytest.raises(ValueError, match="array is on a GPU, but CUDA failed"):
        resample(cupy.put(IMAGE), SIZE)


def test_host_arrays_do_not_load_cuda():
    code = """
        import sys
        import cyresample
        cyresample.resample([1.0, 2.0], 4), cyresample.Plan((2,), "f8", 3).adjoint([1, 2, 3])
        print([name for name in sys.modules if "cuda" in name])
    """
    assert run_python(code) == "[]"
