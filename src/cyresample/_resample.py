"""`resample`, the general call."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._arguments._request import interpret
from ._arrays._kinds import hold
from ._chunked import PLAIN_OUT, Chunks, as_source
from ._model._kernel import Kernel
from ._running._cache import cache
from ._running._memo import as_key
from ._running._program import Program


def resample(
    array: Any,
    size: int | Sequence[int] | Mapping[Any, int] | None = None,
    *,
    scale: float | Sequence[float] | Mapping[Any, float] | None = None,
    axes: int | str | Sequence[int | str] | None = None,
    kernel: str | Kernel = "linear",
    antialias: bool | None = None,
    like: str | None = None,
    grid: str | None = None,
    border: str | None = None,
    cval: complex = 0,
    box: Sequence[Sequence[float]] | Mapping[Any, Sequence[float]] | None = None,
    dtype: DTypeLike | None = None,
    quantization: Sequence[ArrayLike] | None = None,
    out_quantization: Sequence[ArrayLike] | None = None,
    clamp: Sequence[float | None] | None = None,
    bits: int | None = None,
    nan: str = "propagate",
    alpha: bool | None = None,
    linear_light: bool = False,
    out: Any = None,
    chunks: Chunks = None,
    threads: int | None = None,
    backend: str | None = None,
) -> Any:
    """Resize some axes of an array, keeping its dtype and range.

    Parameters
    ----------
    array : array_like
        Integers, floats or complex numbers, of any rank and layout. With ``kernel="nearest"``,
        items of any type. A Pillow image, a tensor, a masked array or a CuPy array comes back as
        its own kind, and one that is on a GPU is resized there. A Dask array gives a lazy one.
        A Zarr array or an HDF5 dataset is read in blocks. An xarray DataArray comes back with
        new coordinates, and takes `size`, `scale`, `axes` and `box` by dimension name.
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
    nan : {"propagate", "omit"}
        With "omit", NaN gets no weight and the other weights are rescaled. An output that is left
        with nothing is NaN. A masked array's masked values are always omitted, along with NaN.
    alpha : bool, optional
        The last channel of the last axis is straight alpha, and weighs the others. The default is
        True for a Pillow image that has alpha, and otherwise False.
    linear_light : bool
        The values are sRGB, and are averaged as light. White is an unsigned type's largest value,
        or 1 for floats.
    out : numpy.ndarray, zarr.Array or h5py.Dataset, optional
        Takes the result. It must have the result's shape and type, and not overlap `array`.
    chunks : int, tuple, dict or "auto", optional
        Return a Dask array in these chunks. The default for a Dask array is its own chunk shape.
    threads : int, optional
        The most threads to use. The default depends on the machine and on the size of the job.
        With Dask it is for each task, and the default is 1.
    backend : str, optional
        One of `backends()`. The default is the fastest.

    Returns
    -------
    numpy.ndarray, or the kind of `array`
        `out`, or a new C-ordered array in native byte order. A Pillow image gives an array if
        `dtype` or `axes` leave no image of its mode.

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
    held = source = None
    if type(array) is not np.ndarray or chunks is not None or type(out) not in PLAIN_OUT:
        if source := as_source("array", array, out, chunks):
            array, (axes, size, scale, box) = source, source.on_axes(axes, size, scale, box)
        else:
            held, backend = hold(array, backend)
            array, alpha = held.array, held.has_alpha if alpha is None else alpha
            nan = "omit" if held.has_gaps and nan == "propagate" else nan
    # The shape, the backend and a Request without its rank. A plain tuple is quickest to make.
    arguments = (
        array.shape, backend, array.dtype, size, scale, axes, kernel, antialias, like, grid, border,
        cval, box, dtype, quantization, out_quantization, clamp, bits, nan, alpha, linear_light,
    )  # fmt: skip
    key: tuple[Any, ...] | None = arguments
    try:
        program: Program | None = cache.get(key)
    except TypeError:
        program = cache.get(key := as_key(arguments))
    program = program or _compile(arguments, key, out is None and not source)
    if held:
        return held.run(program, out, threads)
    if source:
        lines = interpret((source.ndim, *arguments[2:])).lines(source.shape)
        return source.resample(program, lines, out, threads, backend)
    return program.run(array, out, threads)


def _compile(arguments: tuple[Any, ...], key: tuple[Any, ...] | None, allocates: bool) -> Program:
    shape = arguments[0]
    options = interpret((len(shape),) + arguments[2:])  # noqa: RUF005 (unpacking is slower)
    program = Program(options.recipe(shape, allocates), arguments[1])
    if key and options.repeatable:
        cache.put(key, program, program.nbytes)
    return program
