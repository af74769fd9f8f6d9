"""PyTorch's own types, and the drop-in, on a device."""

import numpy as np
import pytest
from peers import peer
from support import noise

from cyresample import Plan, backends, resample

torch = peer("torch")
interpolate = peer("cyresample.compat.torch").interpolate

with_torch = pytest.mark.parametrize(
    "place", ["emulated torch", *(["torch"] if "cuda" in backends() else [])], indirect=True
)


@pytest.fixture(autouse=True)
def _no_fallback(monkeypatch):
    monkeypatch.setattr("cyresample.compat.torch._pytorch_interpolate", None)


@with_torch
@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last], ids=str)
@pytest.mark.parametrize(
    ("mode", "antialias"), [("nearest", False), ("bilinear", False), ("bicubic", True)]
)
def test_interpolate_and_its_gradient(place, layout, mode, antialias):
    array, gradient = noise((2, 3, 20, 26), "f8"), noise((2, 3, 9, 40), "f8", seed=1)
    options = {"size": (9, 40), "mode": mode, "antialias": antialias}
    host = torch.tensor(array, requires_grad=True)
    expected = torch.nn.functional.interpolate(host, **options)
    expected.mul(2).backward(torch.tensor(gradient))

    tensor = place.put(array).contiguous(memory_format=layout).requires_grad_()
    actual = interpolate(tensor, **options)
    assert actual.device == tensor.device
    assert actual.is_contiguous(memory_format=layout)
    np.testing.assert_allclose(place.get(actual), expected.detach().numpy(), 0, 1e-12)
    actual.mul_(2).backward(place.put(gradient).contiguous(memory_format=layout))
    np.testing.assert_allclose(place.get(tensor.grad), host.grad.numpy(), 0, 1e-12)


@with_torch
def test_the_gradient_of_a_sum_is_a_broadcast_tensor(place):
    tensor = place.put(noise((1, 2, 6, 8), "f4")).requires_grad_()
    interpolate(tensor, scale_factor=2, mode="bilinear").sum().backward()
    np.testing.assert_allclose(place.get(tensor.grad), 4, 3e-6)


@with_torch
@pytest.mark.parametrize("size", [(9, 11), (50, 60)])
def test_bfloat16(place, size):
    tensor = place.put(noise((1, 2, 24, 30), "f4")).bfloat16()
    expected = resample(place.get(tensor.double()), size, axes=(2, 3))
    for actual in (
        resample(tensor, size, axes=(2, 3)),
        Plan(tensor.shape, tensor.dtype, size, axes=(2, 3))(tensor),
        resample(tensor.float(), size, axes=(2, 3), dtype=torch.bfloat16),
        interpolate(tensor, size, mode="bilinear", antialias=True),
    ):
        assert actual.dtype is torch.bfloat16
        np.testing.assert_allclose(place.get(actual.double()), expected, 2**-8, 3e-6)


@with_torch
def test_tensors_that_dlpack_cannot_describe_are_refused(place):
    tensor = place.put(noise((6, 8), "f4"))
    with pytest.raises(TypeError, match="array must be a plain strided tensor"):
        resample(tensor.to_sparse(), 4)
    with pytest.raises(TypeError, match="array must be a plain strided tensor"):
        resample(torch.complex(tensor, tensor).conj().imag, 4)
    with pytest.raises(ValueError, match="array requires a gradient"):
        resample(tensor.requires_grad_(), 4)


@with_torch
@pytest.mark.parametrize(("dtype", "backward"), [("uint8", False), ("float32", True)])
def test_the_benchmark_checks_and_reports(place, dtype, backward, monkeypatch, pytestconfig):
    monkeypatch.syspath_prepend(pytestconfig.rootpath)
    from benchmarks import gpu

    if place.device == "cpu":
        monkeypatch.setattr(torch.cuda, "synchronize", lambda: None)
        monkeypatch.setattr(gpu, "_optional", lambda name: None)
    job = gpu.Job(dtype, (2, 40, 50, 3), (20, 24), "cubic", batch=1)
    row, moved = gpu.measure(job, backward, place.device, gpu.Options(rounds=1, seconds=0))
    assert moved == (40 * 50 + 20 * 24) * 6 * np.dtype(dtype).itemsize
    assert "PyTorch" in row.peers
    assert "2x the fastest peer: " in gpu.describe(row, moved, 1e12)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16], ids=str)
def test_the_compiler_traces_the_operator_for_cuda_tensors(dtype, monkeypatch):
    class Resize(torch.nn.Module):
        def forward(self, tensor):
            return interpolate(tensor, (9, 11), mode="bilinear")

    monkeypatch.setattr("cyresample.compat.torch._HAS_CUDA", True)
    with torch._subclasses.FakeTensorMode():
        tensor = torch.empty((1, 2, 6, 8), dtype=dtype, device="cuda")
    graph = torch.export.export(Resize(), (tensor,), strict=True).graph
    (node,) = graph.find_nodes(op="call_function", target=torch.ops.cyresample.interpolate.default)
    assert (node.meta["val"].shape, node.meta["val"].device) == ((1, 2, 9, 11), tensor.device)
