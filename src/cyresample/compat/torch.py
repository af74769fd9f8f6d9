"""``torch.nn.functional.interpolate`` for tensors on the CPU or on a CUDA device."""

import importlib.util
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from .._arguments._request import Request, interpret
from .._arrays._admission import admit
from .._arrays._extras import needing
from .._arrays._tensors import from_tensor, to_tensor
from .._model._dtypes import BFLOAT16
from .._running._backends import CUDA_EXTENSION, for_device
from .._running._memo import prepared
from .._running._program import Program

with needing("torch"):
    import torch
    from torch import Tensor
    from torch.autograd import forward_ad
    from torch.nn.functional import interpolate as _pytorch_interpolate

__all__ = ["interpolate"]


class _Mode(NamedTuple):
    kernel: str
    grid: str | None  #: None if ``align_corners`` chooses it.
    ranks: tuple[int, ...]
    antialias: tuple[bool, ...] = (False,)
    takes_uint8: bool = True


_MODES = {
    "nearest": _Mode("nearest", "top_left", (3, 4, 5)),
    "nearest-exact": _Mode("nearest", "centers", (3, 4, 5)),
    "area": _Mode("area", "centers", (3, 4, 5), takes_uint8=False),
    "linear": _Mode("linear", None, (3,), takes_uint8=False),
    "bilinear": _Mode("linear", None, (4,), (False, True)),
    "trilinear": _Mode("linear", None, (5,), takes_uint8=False),
    "bicubic": _Mode("cubic", None, (4,), (False, True)),
    "lanczos": _Mode("lanczos", None, (4,), (True,)),
}

_DTYPES: dict[torch.dtype, np.dtype[Any]] = {
    torch.uint8: np.dtype(np.uint8),
    torch.float16: np.dtype(np.float16),
    torch.bfloat16: BFLOAT16,
    torch.float32: np.dtype(np.float32),
    torch.float64: np.dtype(np.float64),
}

# Asking the driver instead would start it, and children that are forked later could not.
_HAS_CUDA = importlib.util.find_spec(CUDA_EXTENSION) is not None

_Lengths = tuple[int, ...]
_Factors = tuple[float, ...] | None


def interpolate(
    input: Tensor,
    size: int | Sequence[int] | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Tensor:
    """Resize the axes after the batch and the channels, as PyTorch's function of this name does.

    The tensor is not copied, and the result has its dtype and memory format. It has gradients
    of any order, and ``torch.compile`` sees the operator ``cyresample::interpolate``.

    PyTorch itself serves what this does not: other devices and dtypes, CUDA tensors in a build
    without CUDA, empty tensors, forward-mode autograd, ``torch.func`` and ``torch.jit.trace``. It
    also raises the errors.

    Parameters
    ----------
    input : torch.Tensor
        Of shape (batch, channels, ...), with one to three more axes.
    size, scale_factor, mode, align_corners, recompute_scale_factor, antialias
        As in ``torch.nn.functional.interpolate``.

    Returns
    -------
    torch.Tensor

    Examples
    --------
    >>> import torch
    >>> interpolate(torch.tensor([[[0.0, 4.0]]]), 4, mode="linear")
    tensor([[[0., 1., 3., 4.]]])
    """
    target = None
    if _is_ours(input) and _has_mode(input, mode, align_corners, antialias):
        target = _target(input.shape, size, scale_factor, recompute_scale_factor)
    if target is None:
        arguments: Any = size, scale_factor, mode, align_corners, recompute_scale_factor, antialias
        result: Tensor = _pytorch_interpolate(input, *arguments)
        return result
    lengths, factors = target
    return _runner(input)(input, None, lengths, factors, mode, bool(align_corners), bool(antialias))


def _is_ours(tensor: object) -> bool:
    return (
        isinstance(tensor, Tensor)
        and (tensor.is_cpu or _suits_cuda(tensor))
        and tensor.dtype in _DTYPES
        and tensor.layout is torch.strided
        and not tensor.is_nested
        and forward_ad._current_level < 0
        and not torch._C._are_functorch_transforms_active()
        and not torch.jit.is_tracing()  # type: ignore[attr-defined, no-untyped-call]
        and tensor.numel() > 0
    )


def _suits_cuda(tensor: Tensor) -> bool:
    # Autocast may have PyTorch resize 16-bit floats into float32.
    is_cast = tensor.element_size() == 2 and torch.is_autocast_enabled("cuda")
    return _HAS_CUDA and tensor.is_cuda and not torch.version.hip and not is_cast


def _runner(tensor: Tensor) -> Callable[..., Tensor]:
    """The operator takes 20 microseconds, so it serves only if something watches for operators."""
    if (
        torch.compiler.is_compiling()
        or type(tensor) is not Tensor
        or torch._C._len_torch_dispatch_stack() > 0
    ):
        return _operator
    return _Eager.apply if tensor.requires_grad and torch.is_grad_enabled() else _run


def _has_mode(tensor: Tensor, name: str, align_corners: bool | None, antialias: bool) -> bool:
    mode = _MODES.get(name) if isinstance(name, str) else None
    if mode is None or tensor.ndim not in mode.ranks or bool(antialias) not in mode.antialias:
        return False
    if tensor.dtype is torch.uint8 and not mode.takes_uint8:
        return False
    if align_corners is None:
        return True
    return mode.grid is None and (
        align_corners is False or (align_corners is True and name != "lanczos")
    )


def _target(
    shape: Sequence[int], size: Any, scale_factor: Any, recompute: bool | None
) -> tuple[_Lengths, _Factors] | None:
    """The output's lengths and the factors that set its grid, or None if they are not valid."""
    given, count = size if scale_factor is None else scale_factor, len(shape) - 2
    values = tuple(given) if isinstance(given, (tuple, list)) else (given,) * count
    if len(values) != count or (size is not None and (recompute or scale_factor is not None)):
        return None
    lengths: list[Any] = []
    for axis, value in enumerate(values, 2):
        if size is not None and isinstance(value, (int, torch.SymInt)):
            length = value
        elif size is not None and isinstance(value, np.integer):
            length = int(value)
        elif size is None and isinstance(value, (int, float)) and 0 < value < 2**31:
            length = torch.sym_int(shape[axis] * value)  # type: ignore[no-untyped-call]
        else:
            return None
        if length < 1:
            return None
        lengths.append(length)
    factors = tuple([float(value) for value in values]) if size is None and not recompute else None
    return tuple(lengths), factors


def _is_channels_last(shape: Sequence[int], strides: Sequence[int]) -> bool:
    """PyTorch's guess at a memory format, which is the ordinary one where both fit."""
    least = strides[1]
    if len(shape) < 4 or least == 0:
        return False
    for axis in (1, *range(len(shape) - 1, 1, -1)):
        if strides[axis] < least:
            return False
        least = strides[axis] * shape[axis]
    return strides[0] >= least != strides[1]


class _Job:
    """A program for tensors of one layout. It takes their axes in the order of their memory."""

    def __init__(
        self,
        shape: _Lengths,
        strides: _Lengths,
        dtype: torch.dtype,
        source: _Lengths | None,
        size: _Lengths,
        factors: _Factors,
        name: str,
        align_corners: bool,
        antialias: bool,
        backend: str | None,
    ) -> None:
        rank, mode = len(shape), _MODES[name]
        forward, axes = (*shape[:2], *(source or shape[2:])), tuple(range(2, rank))
        self.order = self.back = None
        if _is_channels_last(shape, strides):
            self.order, self.back = (0, *axes, 1), (0, rank - 1, *range(1, rank - 1))
            forward, axes = (shape[0], *forward[2:], shape[1]), self.back[2:]
        request = Request(
            rank, _DTYPES[dtype], None if factors else size, factors, axes, mode.kernel, antialias,
            like="torch", grid=mode.grid or ("corners" if align_corners else "centers"),
        )  # fmt: skip
        recipe = interpret(request).recipe(forward, allocates=not (source or backend))
        self.program = Program(recipe.adjoint(recipe.dtype) if source else recipe, backend)
        self.nbytes = self.program.nbytes


def _run(
    tensor: Tensor,
    source: Sequence[int] | None,
    size: Sequence[int],
    factors: Sequence[float] | None,
    mode: str,
    align_corners: bool,
    antialias: bool,
) -> Tensor:
    """Resize to `size` or, given the `source` lengths of that resize, run its backward pass."""
    dtype, is_cuda = tensor.dtype, tensor.is_cuda
    job = prepared(
        _Job, tensor.shape, tensor.stride(), dtype, tuple(source) if source else None,
        tuple(size), tuple(factors) if factors else None, mode, align_corners, antialias,
        for_device("input", None) if is_cuda else None,
    )  # fmt: skip
    if is_cuda:
        return _run_on_device(job, tensor.detach().resolve_neg())
    array, threads = from_tensor(tensor), torch.get_num_threads()
    if job.order:
        result = job.program.run(array.transpose(job.order), None, threads).transpose(job.back)
    else:
        result = job.program.run(array, None, threads)
    resized: Tensor = to_tensor(result) if dtype is torch.bfloat16 else torch.from_numpy(result)
    return resized


def _run_on_device(job: _Job, tensor: Tensor) -> Tensor:
    array, _ = admit("input", tensor.permute(job.order) if job.order else tensor, None)
    result = cast("Tensor", job.program.run(array))
    # Autograd would not let a view that an operator returns be changed in place.
    return result.permute(job.back).detach() if job.back else result


_operator = torch.library.custom_op(
    "cyresample::interpolate",
    _run,
    mutates_args=(),
    device_types=("cpu", "cuda"),
    schema="(Tensor tensor, SymInt[]? source, SymInt[] size, float[]? factors, str mode, "
    "bool align_corners, bool antialias) -> Tensor",
)


@_operator.register_fake
def _(tensor: Tensor, source: Sequence[int] | None, size: Sequence[int], *options: Any) -> Tensor:
    layout = torch.contiguous_format
    if _is_channels_last(tensor.shape, tensor.stride()):
        layout = torch.channels_last if tensor.ndim == 4 else torch.channels_last_3d
    shape = (*tensor.shape[:2], *(source or size))
    return torch.empty(shape, dtype=tensor.dtype, device=tensor.device, memory_format=layout)


def _remember(ctx: Any, inputs: tuple[Any, ...], output: Tensor | None) -> None:
    # The operator is linear, and each of its two directions is the other's backward pass.
    tensor, source, *options = inputs
    ctx.arguments = (None if source else tensor.shape[2:], *options)


def _backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
    run = _runner(gradient)
    # The gradients that vmap makes have no memory of their own.
    if run is not _operator and not (torch._C._has_storage(gradient) and _is_ours(gradient)):
        run = _operator
    return run(gradient, *ctx.arguments), *[None] * len(ctx.arguments)


class _Eager(torch.autograd.Function):
    """The operator as autograd alone needs it."""

    @staticmethod
    def forward(ctx: Any, *inputs: Any) -> Tensor:
        _remember(ctx, inputs, None)
        return _run(*inputs)

    backward = staticmethod(_backward)


_operator.register_autograd(_backward, setup_context=_remember)
