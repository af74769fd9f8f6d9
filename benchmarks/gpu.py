"""cyresample on a GPU beside PyTorch, CuPy and CV-CUDA. `benchmarks/run-gpu` runs this."""

import importlib
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
import torch

import cyresample

from .jobs import Job
from .options import Options
from .results import OURS, Row
from .timing import Call, race

_TARGET_RATIO = 2.0  # On antialiased uint8, and on the backward pass.
_TARGET_SHARE = 0.6  # Of the memory's bandwidth.
_CALLS = 10  # Between synchronisations.
_PEER_LEVELS = 2  # How far from ours a peer's result may be, in 8-bit levels.

#: Each input is several times the size of any second-level cache, or else each output is.
_FORWARD = [
    Job("uint8", (64, 1080, 1920, 3), (540, 960), "cubic", batch=1),
    Job("uint8", (64, 1080, 1920, 3), (224, 224), "linear", batch=1),
    Job("uint8", (512, 375, 500, 3), (224, 224), "cubic", batch=1),
    Job("uint8", (64, 3, 1080, 1920), (540, 960), "cubic", batch=2),
    Job("uint8", (64, 1080, 1920, 3), (540, 960), "linear", antialias=False, batch=1),
    Job("float32", (16, 1080, 1920, 3), (540, 960), "cubic", batch=1),
    Job("float16", (32, 256, 56, 56), (112, 112), "linear", antialias=False, batch=2),
    Job("float32", (32, 256, 56, 56), (112, 112), "linear", antialias=False, batch=2),
]
_BACKWARD = [
    _FORWARD[-1],
    Job("float32", (64, 3, 720, 1280), (224, 224), "cubic", batch=2),
]


class Entry(NamedTuple):
    call: Call
    unpack: Callable[[Any], torch.Tensor] = torch.as_tensor


def _optional(name: str) -> ModuleType | None:
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def _pytorch(job: Job, tensor: torch.Tensor) -> torch.Tensor:
    """On a GPU, PyTorch filters only floats, so bytes are converted there and back."""
    planes = tensor if job.batch == 2 else tensor.permute(0, 3, 1, 2)
    result = torch.nn.functional.interpolate(
        planes if planes.is_floating_point() else planes.float(),
        job.size,
        mode=f"bi{job.kernel}",
        antialias=job.antialias,
    )
    if not planes.is_floating_point():
        result = result.round_().clamp_(0, 255).to(tensor.dtype)
    return result if job.batch == 2 else result.permute(0, 2, 3, 1)


def _forward_peers(job: Job, tensor: torch.Tensor) -> Iterator[tuple[str, Entry]]:
    yield "PyTorch", Entry(lambda: _pytorch(job, tensor))
    ndimage = _optional("cupyx.scipy.ndimage")
    if ndimage and job.kernel == "linear" and not job.antialias and job.dtype != "float16":
        array = sys.modules["cupy"].from_dlpack(tensor)
        factors = [m / n for n, m in zip(job.shape, job.out_shape, strict=True)]
        options = {"order": 1, "mode": "nearest", "grid_mode": True}
        yield "CuPy", Entry(lambda: ndimage.zoom(array, factors, **options), torch.from_dlpack)
    cvcuda = _optional("cvcuda")
    if cvcuda and job.batch == 1:
        images, kernel = (
            cvcuda.as_tensor(tensor, "NHWC"),
            getattr(cvcuda.Interp, job.kernel.upper()),
        )

        def call() -> Any:
            if job.antialias:
                return cvcuda.hq_resize(images, job.size, interpolation=kernel, antialias=True)
            return cvcuda.resize(images, job.out_shape, kernel)

        yield "CV-CUDA", Entry(call, lambda result: torch.as_tensor(result.cuda(), device="cuda"))


def _backward_peers(
    job: Job, tensor: torch.Tensor, gradient: torch.Tensor
) -> Iterator[tuple[str, Entry]]:
    leaf = tensor.detach().requires_grad_()
    result = _pytorch(job, leaf)
    yield (
        "PyTorch",
        Entry(lambda: torch.autograd.grad(result, leaf, gradient, retain_graph=True)[0]),
    )


def _distance(job: Job, actual: torch.Tensor, expected: torch.Tensor) -> float:
    """In 8-bit levels, away from the borders, where libraries differ."""
    inside = (slice(None),) * job.batch + (slice(4, -4),) * 2
    return (actual[inside].float() - expected[inside].float()).abs().max().item() / job.level


def measure(job: Job, backward: bool, device: str, options: Options) -> tuple[Row, int]:
    """A job's times, and the bytes that it has to move."""
    name = f"{job}{', backward' if backward else ''}"
    plan = cyresample.Plan(
        job.shape, job.dtype, job.size, axes=job.axes, kernel=job.kernel, antialias=job.antialias
    )
    host = job.noise()
    tensor = torch.from_numpy(host).to(device)
    if backward:
        host = plan(host)
        given = torch.from_numpy(host).to(device)
        run, peers = plan.adjoint, _backward_peers(job, tensor, given)
    else:
        given, run, peers = tensor, plan, _forward_peers(job, tensor)

    result = run(given)
    moved = given.nbytes + result.nbytes
    error = np.abs(result.cpu().numpy().astype(np.float32) - run(host)).max() / job.level
    if not error <= (0 if job.dtype == "uint8" else 0.25):
        return Row(name, None, faults=[f"{error:.3g} levels from the CPU's result"]), moved

    calls, faults = {OURS: lambda: run(given)}, []
    for peer, entry in peers:
        try:
            output = entry.call()
            torch.cuda.synchronize()
            distance = _distance(job, entry.unpack(output), result)
        except Exception as failure:  # A peer's limit is no reason to lose the other times.
            faults.append(f"{peer} failed: {failure}")
            continue
        if distance <= _PEER_LEVELS:
            calls[peer] = entry.call
        else:
            faults.append(f"{peer} is {distance:.3g} levels from ours, and is left out")

    times = race({key: _in_bursts(call) for key, call in calls.items()}, options)
    times = {key: seconds / _CALLS for key, seconds in times.items()}
    target = _TARGET_RATIO if backward or (job.dtype == "uint8" and job.antialias) else None
    return Row(name, times.pop(OURS), times, target, faults=faults), moved


def _in_bursts(call: Call) -> Call:
    def burst() -> None:
        for _ in range(_CALLS):
            call()
        torch.cuda.synchronize()

    return burst


def describe(row: Row, moved: int, bandwidth: float) -> str:
    lines = [row.job, *(f"  {fault}" for fault in row.faults)]
    if row.ours is None:
        return "\n".join([*lines, "  WRONG"])
    for name, seconds in {OURS: row.ours, **row.peers}.items():
        share = moved / seconds / bandwidth
        lines.append(f"  {name:<12}{seconds * 1e6:10.1f} µs{share:6.0%} of bandwidth")
    verdict = "holds" if moved / row.ours / bandwidth >= _TARGET_SHARE else "misses"
    lines.append(f"  {_TARGET_SHARE:.0%} of bandwidth: {verdict}")
    if row.target:
        ratio = f" at {row.ratio:.2f}x" if row.ratio else ""
        lines.append(f"  {row.target:g}x the fastest peer: {row.verdict}{ratio}")
    return "\n".join(lines)


def main() -> int:
    """The status is 1 if a result of ours was wrong. A missed target is only reported."""
    if "cuda" not in cyresample.backends() or not torch.cuda.is_available():
        sys.exit("this needs a GPU, and builds of cyresample and PyTorch with CUDA")
    gpu = torch.cuda.get_device_properties()
    bandwidth = 2 * gpu.memory_clock_rate * 1e3 * gpu.memory_bus_width / 8  # kHz, both edges
    print(f"{gpu.name}, {bandwidth / 1e9:.0f} GB/s")
    for name in "torch", "cupy", "cvcuda":
        print(name, getattr(_optional(name), "__version__", "is not installed"))
    wrong = False
    for job, backward in [(job, False) for job in _FORWARD] + [(job, True) for job in _BACKWARD]:
        row, moved = measure(job, backward, "cuda", Options())
        print(f"\n{describe(row, moved, bandwidth)}", flush=True)
        wrong |= row.ours is None
    return wrong


if __name__ == "__main__":
    sys.exit(main())
