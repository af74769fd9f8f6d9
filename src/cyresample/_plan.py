"""`Plan`, a resize that is prepared once and can be looked into."""

import copy
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._arguments._request import Options, Request
from ._arguments._scalars import as_dtype, axis_index, entries, whole
from ._arrays._kinds import hold, hold_values
from ._chunked import PLAIN_OUT, as_source
from ._model._dtypes import is_number, native
from ._model._geometry import Line, map_points
from ._model._kernel import Kernel
from ._running import _backends
from ._running._program import Program
from ._running._threads import checked

#: The shape, the request's fields, the threads and the backend.
_State = tuple[tuple[int, ...], dict[str, Any], int | None, str | None]


class Plan:
    """A resize of arrays of one shape and type, with its weights worked out.

    A plan is immutable and picklable, and threads may share it. It takes arrays on the host and,
    unless `backend` names one of the CPU's, those on any GPU.

    Parameters
    ----------
    input_shape : sequence of int
        The shape of the arrays that it takes.
    input_dtype : data-type
        Their type, in either byte order.
    size, scale, axes, kernel, antialias, like, grid, border, cval, box, dtype
        As in `resample`.
    quantization, out_quantization, clamp, bits, nan, alpha, linear_light, threads, backend
        As in `resample`.

    Examples
    --------
    >>> plan = Plan((4,), np.float64, 2)
    >>> plan([0.0, 7.0, 14.0, 21.0])
    array([ 5., 16.])
    >>> plan.matrix(0) * 7
    array([[3., 3., 1., 0.],
           [0., 1., 3., 3.]])
    >>> plan.to_input([0, 1])
    array([0.5, 2.5])
    """

    __slots__ = ("_lines", "_others", "_program", "_state", "_threads")

    _lines: dict[int, Line]
    #: By backend, and by the type of the gradient; None stands for the forward direction.
    _others: dict[tuple[str, str | None], Program]
    _program: Program
    _state: _State
    _threads: int | None

    def __init__(
        self,
        input_shape: Sequence[int],
        input_dtype: DTypeLike,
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
        nan: str = "propagate",
        alpha: bool | None = None,
        linear_light: bool = False,
        threads: int | None = None,
        backend: str | None = None,
    ) -> None:
        lengths = entries(input_shape)
        shape = tuple(
            whole("input_shape", n) for n in ((input_shape,) if lengths is None else lengths)
        )
        if min(shape, default=0) < 1:
            raise ValueError(f"input_shape must hold positive lengths, not {input_shape!r}")
        request = Request(
            len(shape), as_dtype("input_dtype", input_dtype), size, scale, axes, kernel, antialias,
            like, grid, border, cval, box, dtype, quantization, out_quantization, clamp, bits,
            nan, alpha, linear_light,
        )  # fmt: skip
        # The caller may change its lists and arrays later.
        arguments = {
            name: value if name == "kernel" else copy.deepcopy(value)
            for name, value in request._asdict().items()
        }
        self.__setstate__((shape, arguments, threads, backend))

    def __getstate__(self) -> _State:
        # The arguments, not the tables: those suit only this machine's instruction set.
        return self._state

    def __setstate__(self, state: _State) -> None:
        shape, arguments, threads, backend = state
        options = Options(Request(**arguments))
        fields = {
            "_others": {},
            "_program": Program(options.recipe(shape), backend),
            "_lines": options.lines(shape),
            "_state": state,
            "_threads": None if threads is None else checked(threads),
        }
        for name, value in fields.items():
            object.__setattr__(self, name, value)

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError("a Plan is immutable")

    __delattr__ = __setattr__

    def __repr__(self) -> str:
        passes = "; ".join(self._program.describe()) or "copy"
        return (
            f"<Plan {self.input_shape} {self.input_dtype} to {self.output_shape} "
            f"{self.output_dtype} on {self.backend} ({passes})>"
        )

    @property
    def input_shape(self) -> tuple[int, ...]:
        """The shape of the arrays that it takes."""
        return self._program.recipe.shape

    @property
    def input_dtype(self) -> np.dtype[Any]:
        """The type of the arrays that it takes, in native byte order."""
        return self._program.recipe.dtype

    @property
    def output_shape(self) -> tuple[int, ...]:
        """The shape of its results."""
        return self._program.recipe.out_shape

    @property
    def output_dtype(self) -> np.dtype[Any]:
        """The type of its results."""
        return self._program.recipe.out_dtype

    @property
    def axes(self) -> tuple[int, ...]:
        """The resized axes, in the order of the sizes."""
        return tuple(self._lines)

    @property
    def backend(self) -> str:
        """The backend that serves arrays on the host."""
        return self._program.backend

    def __call__(self, array: Any, out: Any = None) -> Any:
        """Resize `array`, into `out` if that is given. It takes the kinds that `resample` takes."""
        program, held, source = self._program, None, None
        if type(array) is not np.ndarray or type(out) not in PLAIN_OUT:
            source = as_source("array", array, out, None)
        if source:
            array = source
        elif type(array) is not np.ndarray:
            held, backend = hold(array, self._state[3])
            array, program = held.array, self._other(backend, None)
            options = self._state[1]
            if held.has_gaps and options["nan"] != "omit":
                raise TypeError("array is masked, which needs a plan with nan='omit'")
            if held.has_alpha and options["alpha"] is None:
                raise TypeError("array has alpha, which needs a plan with alpha=True or False")
        recipe = program.recipe
        if array.shape != recipe.shape:
            raise ValueError(f"array has shape {array.shape}, but the plan is for {recipe.shape}")
        if array.dtype != recipe.dtype and native(array.dtype) != recipe.dtype:
            raise TypeError(f"array has dtype {array.dtype}, but the plan is for {recipe.dtype}")
        if held:
            return held.run(program, out, self._threads)
        if source:
            return source.resample(program, self._lines, out, self._threads, self._state[3])
        return program.run(array, out, self._threads)

    def adjoint(self, gradient: Any, out: Any = None) -> Any:
        """The backward pass: apply the transposed weights to a gradient of the output.

        The ratio of the quantisation scales is one of the weights. Rounding, saturation, `clamp`,
        zero points and the "constant" border's value play no part.

        Parameters
        ----------
        gradient : array_like
            Of the output's shape. A tensor or a CuPy array comes back as its own kind.
        out : numpy.ndarray, optional
            Takes the result.

        Returns
        -------
        numpy.ndarray
            Of the input's shape and the gradient's type, or float64 if that is an integer.
        """
        held, backend = hold_values("gradient", gradient, self._state[3])
        gradient = held.array
        if gradient.shape != self.output_shape:
            raise ValueError(
                f"gradient has shape {gradient.shape}, but the output has {self.output_shape}"
            )
        dtype = native(gradient.dtype)
        if not is_number(dtype):
            raise TypeError(f"gradient must hold numbers, not {dtype}")
        return held.run(self._other(backend, dtype), out, self._threads)

    def _other(self, backend: str | None, gradient: np.dtype[Any] | None) -> Program:
        """The program for another backend or direction, which is made when it is first needed."""
        backend = backend or self.backend
        if gradient is None and backend == self.backend:
            return self._program
        # None compares equal to float64, so the key holds a type's name.
        key = backend, None if gradient is None else gradient.str
        if key not in self._others:
            recipe = self._program.recipe
            recipe = recipe if gradient is None else recipe.adjoint(gradient)
            self._others[key] = Program(recipe, backend)
        return self._others[key]

    def matrix(self, axis: int) -> NDArray[np.float64]:
        """The weights along one axis of the array, as a dense (outputs, inputs) matrix."""
        axis = axis_index("axis", axis, len(self.input_shape))
        stages = self._program.recipe.stages[axis]
        return _backends.matrix(stages, self.backend) if stages else np.eye(self.input_shape[axis])

    def to_input(self, points: ArrayLike) -> NDArray[np.float64]:
        """Where points of the output lie in the input.

        Sample ``i`` lies at ``i``. The last axis of `points` has one coordinate for each of
        `axes`; if only one axis is resized, it may be left out.
        """
        return map_points(self._lines.values(), points, Line.to_input)

    def to_output(self, points: ArrayLike) -> NDArray[np.float64]:
        """Where points of the input lie in the output: the inverse of `to_input`."""
        return map_points(self._lines.values(), points, Line.to_output)
