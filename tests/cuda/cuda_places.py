"""Libraries with arrays on a device, real or emulated, behind one small interface."""

import contextlib
import ctypes
import importlib.util
import sys
from types import SimpleNamespace
from unittest import mock

import numpy as np

from cyresample._running._backends import CUDA_EXTENSION

DL_CUDA = 2


class Emulation:
    """The extension as it is built over emulation/, and that runtime's own functions."""

    class State(ctypes.Structure):
        _fields_ = (
            ("calls_until_error", ctypes.c_int),
            ("error", ctypes.c_int),
            ("skipped_barrier", ctypes.c_int),
            ("allocations", ctypes.c_int),
            ("live_allocations", ctypes.c_int),
            ("launches", ctypes.c_int * 16),
        )

    def __init__(self, path):
        spec = importlib.util.spec_from_file_location(CUDA_EXTENSION, path)
        with mock.patch.dict(sys.modules):  # It would enter itself there.
            self.extension = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(self.extension)
        self.runtime = ctypes.CDLL(str(path))
        self.state = self.State.in_dll(self.runtime, "emulation")

    def current_device(self):
        device = ctypes.c_int()
        self.runtime.cudaGetDevice(ctypes.byref(device))
        return device.value

    @contextlib.contextmanager
    def on(self, device):
        previous = self.current_device()
        self.runtime.cudaSetDevice(device)
        try:
            yield
        finally:
            self.runtime.cudaSetDevice(previous)

    def new_stream(self):
        stream = ctypes.c_void_p()
        self.runtime.cudaStreamCreateWithFlags(ctypes.byref(stream), 0)
        return stream

    def kernels_of(self, run):
        """Which kernels `run` has run, told apart by their barriers."""
        before = list(self.state.launches)
        run()
        names = {0: "plain", 1: "down first", 2: "along first", 8: "extremes"}
        return [name for i, name in names.items() for _ in range(before[i], self.state.launches[i])]


class EmulatedArray:
    """Like CuPy's arrays, it refuses to become a NumPy array."""

    def __init__(self, memory, device):
        self.memory, self.device = memory, device
        self.shape, self.dtype, self.strides = memory.shape, memory.dtype, memory.strides

    def __getitem__(self, index):
        return type(self)(self.memory[index], self.device)

    def reshape(self, shape):
        return type(self)(self.memory.reshape(shape), self.device)

    def __array__(self, *arguments, **options):
        raise TypeError("a copy to the host")

    def __dlpack_device__(self):
        return DL_CUDA, self.device

    def __dlpack__(self, *, stream, **version):
        assert stream == -1
        return self.memory.__dlpack__(**version)


class EmulatedCuPy:
    """Serves as the module too. Its current streams run nothing until `synchronize`."""

    ndarray = EmulatedArray

    def __init__(self, emulation):
        self.emulation, self.streams, self.allocated = emulation, [], []
        for device in 0, 1:
            with emulation.on(device):
                self.streams.append(emulation.new_stream())
        self.cuda = SimpleNamespace(Device=emulation.on, get_current_stream=self._current_stream)

    def _current_stream(self):
        return SimpleNamespace(ptr=self.streams[self.emulation.current_device()].value)

    def _keep(self, memory, device):
        # A real pool does not hand memory to another stream while this one may use it.
        self.allocated.append(EmulatedArray(memory, device))
        return self.allocated[-1]

    def empty(self, shape, dtype):
        return self._keep(np.full(shape, 77, dtype), self.emulation.current_device())

    def put(self, array, device=0):
        return self._keep(array.copy(), device)

    def transpose(self, array, axes):
        return EmulatedArray(array.memory.transpose(axes), array.device)

    def synchronize(self):
        for device, stream in enumerate(self.streams):
            with self.emulation.on(device):
                assert self.emulation.runtime.cudaStreamSynchronize(stream) == 0

    def get(self, array):
        self.synchronize()
        return array.memory.copy()

    def new_stream(self):
        self.synchronize()
        self.streams[0] = self.emulation.new_stream()
        return contextlib.nullcontext()


class CuPy:
    def __init__(self, cupy):
        self.put, self.get, self.transpose = cupy.array, cupy.asnumpy, cupy.transpose
        self.new_stream = lambda: cupy.cuda.Stream(non_blocking=True)


class Torch:
    device = "cuda"

    def __init__(self, torch):
        self.torch, self.transpose = torch, torch.permute

    def put(self, array):
        return self.torch.from_numpy(array.copy()).to(self.device)

    def get(self, tensor):
        return tensor.detach().cpu().numpy()

    def new_stream(self):
        return self.torch.cuda.stream(self.torch.cuda.Stream())


class EmulatedTorch(Torch):
    """The real PyTorch, whose every tensor claims to be on device 0 and on the legacy stream."""

    device = "cpu"
    new_stream = contextlib.nullcontext

    def __init__(self, torch, monkeypatch):
        super().__init__(torch)
        from cyresample.compat import torch as drop_in

        for owner, name, value in [
            (torch.Tensor, "is_cuda", True),
            (torch.Tensor, "is_cpu", False),
            (torch.Tensor, "__dlpack_device__", lambda tensor: (DL_CUDA, 0)),
            (torch.cuda, "device", contextlib.nullcontext),
            (torch.cuda, "current_stream", lambda: SimpleNamespace(cuda_stream=0)),
            (drop_in, "_HAS_CUDA", True),
        ]:
            monkeypatch.setattr(owner, name, value)
