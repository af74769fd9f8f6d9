"""`resample`, the general call."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._arguments import admit
from ._cache import cache
from ._kernel import Kernel
from ._memo import as_key
from ._program import Program
from ._request import interpret

_Run = Callable[[NDArray[Any], NDArray[Any] | None, int | None], NDArray[Any]]


def resample(
    array: ArrayLike,
    size: int | Sequence[int] | None = None,
    *,
    scale: float | Sequence[float] | None = None,
    axes: int | Sequence[int] | None = None,
    kernel: str | Kernel = "linear",
    antialias: bool | None = None,
    like: str | None = None,
    grid: str | None = None,
    border: str | None = None,
    cval: complex = 0,
    box: Sequence[Sequence[float]] | None = None,
    dtype: DTypeLike | None = None,
    quantization: Sequence[ArrayLike] | None = None,
    out_quantization: Sequence[ArrayLike] | None = None,
    clamp: Sequence[float | None] | None = None,
    bits: int | None = None,
    out: NDArray[Any] | None = None,
    threads: int | None = None,
    backend: str | None = None,
) -> NDArray[Any]:
    """Resize some axes of an array, keeping its dtype and range.

    Parameters
    ----------
    array : array_like
        Integers, floats or complex numbers, of any rank and layout. With ``kernel="nearest"``,
        items of any type. A CuPy array or a CUDA tensor is resized on its GPU.
    size : int or sequence of int, optional
        The new length of each resized axis, in the array's own order (rows, columns). A single
        number is for every axis in `axes`.
    scale : float or sequence of float, optional
        Factors in place of `size`. Lengths are rounded to nearest, ties to even, and are at
        least 1. The rounded lengths set the grid.
    axes : int or sequence of int, optional
        The axes to resize. The default is the first ``len(size)``, or the first two for a single
        number. The others, channels and batch alike, pass through.
    kernel : str or Kernel
        "nearest", "linear", "cubic" (Keys, a = -0.5), "lanczos" (radius 3), "area" (the overlap
        of cells), "box", "hamming", "mitchell", or a `Kernel`.
    antialias : bool, optional
        Stretch the kernel by the step when shrinking. On by default; "nearest" and "area" ignore
        it.
    like : str, optional
        Give another system's results: "torch", "paddle", "onednn", "acl", "nncase", "pillow",
        "pillow12", "opencv" or "onnx". It sets the defaults of `antialias`, `grid` and `border`,
        what "cubic", "lanczos" and "area" mean, the ties of "nearest", the rule for `scale` and
        the rounding. An option that the system does not have is an error.
    grid : {"centers", "corners", "top_left"}, optional
        What lines up: the outer edges of the first and last cells (the default), the first and
        last samples, or the first samples with a step of input over output length.
    border : {"renormalize", "edge", "constant", "reflect", "symmetric", "wrap"}, optional
        What lies outside the array. The default drops those samples and rescales the other
        weights. The rest are the modes of `numpy.pad`.
    cval : float
        The value of the "constant" border. With `quantization` it is a code of the input.
    box : sequence of (float, float), optional
        The ``(start, stop)`` of the input to use on each resized axis, in cells: ``(0, n)`` is
        the whole axis. The kernel still reads the samples just outside the box.
    dtype : data-type, optional
        The type of the result. Values are not rescaled; integers are rounded and saturated.
    quantization : (scale, zero_point), optional
        The array holds codes for ``(code - zero_point) * scale``. Each of the two is a number,
        a flat sequence for the last axis that is not resized, or an array that broadcasts along
        one such axis. A float `dtype` gives the values that the codes stand for.
    out_quantization : (scale, zero_point), optional
        The same for an integer result. The default is `quantization`.
    clamp : (low, high), optional
        Bounds on the result as it is stored, in its own units or codes. Either may be None.
    bits : int, optional
        Integer samples have only this many bits. The others are ignored on load, where a signed
        sample is sign-extended, and an integer result saturates to this range.
    out : numpy.ndarray, optional
        Takes the result. It must have the result's shape and type, and not overlap `array`.
    threads : int, optional
        The most threads to use. The default depends on the machine and on the size of the job.
    backend : str, optional
        One of `backends()`. The default is the fastest.

    Returns
    -------
    numpy.ndarray
        `out`, or a new C-ordered array in native byte order. For an array on a GPU, both are of
        its library and on its device.

    See Also
    --------
    Plan : The same, prepared once, with its weights and gradient.

    Examples
    --------
    >>> resample(np.array([0, 80, 160, 240], np.uint8), 8)
    array([  0,  20,  60, 100, 140, 180, 220, 240], dtype=uint8)
    >>> resample(np.zeros((8, 3, 64, 48)), scale=0.5, axes=(-2, -1), kernel="cubic").shape
    (8, 3, 32, 24)
    >>> codes = np.array([100, 110, 150, 160], np.uint8)
    >>> resample(codes, 2, kernel="area", quantization=(0.5, 128), dtype=np.float32, clamp=(0, 6))
    array([0., 6.], dtype=float32)
    """
    if type(array) is not np.ndarray:
        array, backend = admit("array", array, backend)
    # The shape, the backend and a Request without its rank. A plain tuple is quickest to make.
    arguments = (
        array.shape, backend, array.dtype, size, scale, axes, kernel, antialias, like, grid,
        border, cval, box, dtype, quantization, out_quantization, clamp, bits,
    )  # fmt: skip
    key: tuple[Any, ...] | None = arguments
    try:
        run: _Run | None = cache.get(key)
    except TypeError:
        run = cache.get(key := as_key(arguments))
    return (run or _compile(arguments, key))(array, out, threads)


def _compile(arguments: tuple[Any, ...], key: tuple[Any, ...] | None) -> _Run:
    shape = arguments[0]
    options = interpret((len(shape),) + arguments[2:])  # noqa: RUF005 (unpacking is slower)
    program = Program(options.recipe(shape), arguments[1])
    run = program if options.clamp is None else functools.partial(program, clamp=options.clamp)
    if key and options.repeatable:
        cache.put(key, run, program.nbytes)
    return run
