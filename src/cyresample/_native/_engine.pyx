# cython: language_level=3, auto_pickle=False
"""The only door to C: recipes and arrays in, the GIL released, errors out."""

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.ref cimport Py_INCREF
from libc.math cimport INFINITY
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int64_t, uint64_t

from . cimport _c as c

import numpy as np

from .._model._dtypes import BFLOAT16
from .._model._limits import NO_MEMORY_FOR_TABLES, TOO_MANY_WEIGHTS
from .._model._recipe import BORDERS, Taps


cdef extern from "numpy/arrayobject.h":
    object PyArray_Empty(int rank, cnp.npy_intp *shape, cnp.dtype dtype, bint fortran)


cnp.import_array()

cdef dict _TYPES = {
    np.dtype(name): code
    for code, name in enumerate(
        ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", BFLOAT16, "f4", "f8"]
    )
}
_TYPES[np.dtype(bool)] = c.CR_U8
cdef dict _BORDERS = {name: code for code, name in enumerate(BORDERS)}
cdef dict _STEPWISE = {None: 0, "22-bit": 1, "axis": 2, "output": 3}
cdef dict _MISSING = {None: 0, "signed": 1, "absolute": 2}

cdef dict _TIERS = {}
while c.cr_tier_at(len(_TIERS)):
    _TIERS[c.cr_tier_name(c.cr_tier_at(len(_TIERS))).decode()] = <size_t>c.cr_tier_at(len(_TIERS))


include "_signals.pxi"


def tiers():
    return list(_TIERS)


@cython.final
cdef class _CallersKernel:
    cdef object kernel
    cdef list errors


cdef c.cbool _call_kernel(double *values, int64_t count, const void *context) noexcept with gil:
    cdef _CallersKernel callers = <_CallersKernel>context
    cdef cnp.npy_intp length = count
    try:
        view = cnp.PyArray_SimpleNewFromData(1, &length, cnp.NPY_DOUBLE, values)
        view[:] = callers.kernel._weigh(view.copy())
    except BaseException as error:
        callers.errors.append(error)
        return False
    return True


@cython.final
cdef class _Axes:
    """The stages of some axes as C sees them, and the objects that they point into."""

    cdef c.cr_axis axes[c.CR_MAX_RANK]
    cdef c.cr_stage *stages
    cdef list alive, errors

    def __cinit__(self, tuple shape, tuple stages):
        cdef Py_ssize_t i, count = 0
        if not 0 < len(shape) == len(stages) <= c.CR_MAX_RANK:
            raise ValueError(f"array must have 1 to {c.CR_MAX_RANK} axes, not {len(shape)}")
        self.alive, self.errors = [], []
        for i in range(len(stages)):
            count += len(stages[i])
        self.stages = <c.cr_stage *>PyMem_Calloc(count + 1, sizeof(c.cr_stage))
        if not self.stages:
            raise MemoryError
        count = 0
        for i in range(len(stages)):
            self.axes[i] = c.cr_axis(shape[i], len(stages[i]), self.stages + count, 0)
            for stage in stages[i]:
                if type(stage) is Taps:
                    self.fill_taps(self.stages + count, <tuple>stage)
                else:
                    self.fill_sampling(self.stages + count, <tuple>stage)
                count += 1

    def __dealloc__(self):
        PyMem_Free(self.stages)

    cdef void *hold(self, values, dtype, shape) except NULL:
        cdef cnp.ndarray array = np.ascontiguousarray(values, dtype)
        if (<object>array).shape != shape:
            array = np.ascontiguousarray(np.broadcast_to(array, shape))
        self.alive.append(array)
        return cnp.PyArray_DATA(array)

    cdef int fill_taps(self, c.cr_stage *s, tuple stage) except -1:
        s.source, s.length, starts, weights, border = stage
        s.border = _BORDERS[border]
        s.taps = weights.shape[-1]
        s.weights_pitch = s.taps if weights.ndim > 1 else 0
        shape = (stage[1], weights.shape[-1])[-weights.ndim:]
        s.weights = <double *>self.hold(weights, np.float64, shape)
        if type(starts) is range:
            s.first, s.stride = starts.start, starts.step
        else:
            s.starts = <int64_t *>self.hold(starts, np.int64, (s.length,))
        return 0

    cdef int fill_sampling(self, c.cr_stage *s, tuple stage) except -1:
        cdef _CallersKernel callers
        s.source, s.length, kernel, border, s.origin, s.step, s.unit, s.width, positions = stage
        s.border = _BORDERS[border]
        s.radius = kernel.radius
        if positions is not None:
            s.positions = <double *>self.hold(positions, np.float64, (s.length,))
        function = kernel.function
        if isinstance(function, str):
            name = (<str>function).encode()
            self.alive.append(name)
            s.kernel = name
            s.parameters[0], s.parameters[1] = (<tuple>kernel.parameters + (0, 0))[:2]
        else:
            callers = _CallersKernel()
            callers.kernel, callers.errors = kernel, self.errors
            self.alive.append(callers)
            s.filter, s.context = _call_kernel, <void *>callers
        return 0

    cdef int check(self, c.cr_status status) except -1:
        if status == c.CR_OK:
            return 0
        if status == c.CR_INTERRUPTED:
            return _raise_pending()
        if self.errors:
            raise self.errors.pop()
        if status == c.CR_NO_MEMORY:
            raise MemoryError(NO_MEMORY_FOR_TABLES)
        if status == c.CR_TOO_LARGE:
            raise ValueError(TOO_MANY_WEIGHTS)
        if status == c.CR_NOT_NUMBERS:
            raise TypeError("items of this dtype can only be picked, with kernel='nearest'")
        raise ValueError("the kernel gives an output weights that sum to zero or are not finite")


def matrix(tuple stages):
    cdef _Axes axes = _Axes((stages[0].source,), (stages,))
    cdef cnp.ndarray weights = np.zeros((stages[-1].length, stages[0].source))
    axes.check(c.cr_axis_matrix(axes.axes, <double *>cnp.PyArray_DATA(weights)))
    return weights


cdef _premultiply(cnp.ndarray pixels, bint undo):
    if not cnp.PyArray_ISCARRAY(pixels) or pixels.dtype != np.uint8 or pixels.size % 4:
        raise ValueError("pixels must be a writeable, C-ordered uint8 array of four channels")
    cdef const c.cr_tier *tier = <c.cr_tier *><size_t>next(iter(_TIERS.values()))
    with nogil:
        c.cr_premultiply(tier, undo, cnp.PyArray_DATA(pixels), cnp.PyArray_SIZE(pixels) // 4)


def premultiply(cnp.ndarray pixels not None):
    _premultiply(pixels, False)


def unpremultiply(cnp.ndarray pixels not None):
    _premultiply(pixels, True)


cdef int _describe(
    c.cr_array *target, cnp.ndarray array, str name, int rank, cnp.npy_intp *shape, size_t item
) except -1:
    if (
        cnp.PyArray_NDIM(array) != rank
        or <size_t>cnp.PyArray_ITEMSIZE(array) != item
        or not cnp.PyArray_CompareLists(cnp.PyArray_DIMS(array), shape, rank)
    ):
        raise ValueError(f"{name} does not have the planned shape and dtype")
    target.data = cnp.PyArray_DATA(array)
    target.strides = <ptrdiff_t *>cnp.PyArray_STRIDES(array)
    target.swapped = cnp.PyArray_ISNUMBER(array) and cnp.PyArray_ISBYTESWAPPED(array)
    return 0


cdef uint64_t _pivot(array) except? 0:
    """The value of the data that is nearest to zero, or 0 if it has both signs.

    Small values need none. Without one, their ties round alike in every window of an array.
    """
    low = int(array.min())
    nearest = low if low >= 0 else min(int(array.max()), 0)
    return nearest % 2**64 if abs(nearest) > 2**32 else 0


cdef bint _has_huge_values(array) except -1:
    return np.fmax.reduce(array, None) > 1e30 or np.fmin.reduce(array, None) < -1e30


include "_arrow.pxi"
include "_vote.pxi"


@cython.final
cdef class Engine:
    cdef c.cr_plan *plan
    cdef c.cr_summary summary
    cdef int rank
    cdef cnp.npy_intp shape[c.CR_MAX_RANK]
    cdef cnp.npy_intp out_shape[c.CR_MAX_RANK]
    cdef size_t item_bytes
    cdef cnp.dtype out_dtype
    cdef bint copies_bytes
    cdef object recipe
    cdef str tier
    cdef int lead
    cdef Engine turned  # For the latest input that ran across the rows.
    cdef Engine wide  # For input whose sums overflow float32.
    cdef bint may_overflow, is_wide
    cdef Outline lender  # A window's plan points into its outline's.
    cdef tuple window
    cdef readonly size_t nbytes
    cdef readonly int useful_threads

    def __cinit__(
        self, recipe, str tier, _Draft draft=None, int lead=0, bint outline=False, bint wide=False
    ):
        if recipe is None:  # `Outline.window` fills it in.
            return
        cdef c.cr_recipe r
        cdef c.cr_status status
        cdef const c.cr_tier *kernels = <c.cr_tier *><size_t>(0 if tier is None else _TIERS[tier])
        cdef const c.cr_axis *axis
        cdef int i
        (
            shape, dtype, self.out_dtype, stages, cval, gain, offset, r.channel_axis, floor,
            r.bits, stepwise, order, r.transposed, blend, _,
        ) = <tuple>recipe
        cdef _Axes axes = _Axes(shape, stages)

        self.recipe, self.tier = recipe, tier
        self.lead = r.lead = lead
        self.rank = r.rank = len(shape)
        for i in range(r.rank):
            axis = &axes.axes[i]
            self.shape[i] = self.out_shape[i] = axis.length
            if axis.stage_count and r.transposed:
                self.out_shape[i] = axis.stages[0].source
            elif axis.stage_count:
                self.out_shape[i] = axis.stages[axis.stage_count - 1].length
        r.axes = axes.axes
        r.type, r.out_type = _TYPES.get(dtype, c.CR_BYTES), _TYPES.get(self.out_dtype, c.CR_BYTES)
        self.item_bytes = r.item_bytes = dtype.itemsize
        self.copies_bytes = r.type == c.CR_BYTES
        self.may_overflow = r.type == c.CR_F32 and not wide
        self.is_wide = r.wide = wide
        r.interrupted, r.home = NULL, 0
        r.cval, r.floor = cval.real, -INFINITY if floor is None else floor
        r.alpha, r.white, missing = blend or (False, 0, None)
        r.missing = _MISSING[missing]
        r.stepwise, r.ordered = _STEPWISE[stepwise], order is not None
        for i, index in enumerate(order or ()):
            axes.axes[range(r.rank)[index]].turn = i
        if isinstance(gain, cnp.ndarray) or isinstance(offset, cnp.ndarray):
            r.gain, r.offset, r.channel_axis = 1, 0, range(r.rank)[r.channel_axis]
            r.gains = <double *>axes.hold(gain, np.float64, (self.out_shape[r.channel_axis],))
            r.offsets = <double *>axes.hold(offset, np.float64, (self.out_shape[r.channel_axis],))
        else:
            r.gain, r.offset, r.gains, r.offsets = gain, offset, NULL, NULL

        if draft is not None:  # `compile_all` makes the plan.
            draft.keep(&r, axes)
            return
        r.interrupted = _interrupted
        with nogil:
            if outline:
                status = c.cr_plan_outline(&r, kernels, &self.plan)
            else:
                status = c.cr_plan_create(&r, kernels, &self.plan)
        axes.check(status)
        self.summarise()

    cdef void summarise(self):
        self.summary = c.cr_plan_summary(self.plan)
        self.nbytes, self.useful_threads = self.summary.bytes, self.summary.useful_threads

    def __dealloc__(self):
        c.cr_plan_destroy(self.plan)

    @property
    def blends(self):
        return self.summary.blends

    @property
    def leaves_gaps(self):
        return self.summary.leaves_gaps

    @property
    def takes_pivot(self):
        return self.summary.takes_pivot

    @property
    def address(self):
        return <size_t>self.plan

    cdef Engine suited_to(self, c.cr_array *array):
        cdef int lead = c.cr_plan_lead(self.plan, array)
        cdef Engine other = self.turned
        if not lead:
            return self
        if other is None or other.lead != lead:
            self.turned = other = Engine(self.recipe, self.tier, None, lead, wide=self.is_wide)
        return other

    cdef Engine widened(self):
        if self.wide is None and self.lender is None:
            self.wide = Engine(self.recipe, self.tier, wide=True)
        elif self.wide is None:
            self.wide = self.lender.widened().window(self.window)
        return self.wide

    def run(
        self, cnp.ndarray array not None, cnp.ndarray out, int threads, clamp,
        cnp.ndarray mask=None, cnp.ndarray out_mask=None, bint mends=False, pivot=None,
    ):
        cdef c.cbool overflowed = False
        cdef c.cr_call call
        cdef c.cr_status status
        _describe(&call.input, array, "array", self.rank, self.shape, self.item_bytes)
        if out is None:
            Py_INCREF(self.out_dtype)  # The call takes a reference.
            out = PyArray_Empty(self.rank, self.out_shape, self.out_dtype, False)
        _describe(&call.output, out, "out", self.rank, self.out_shape, self.out_dtype.itemsize)
        call.input_mask.data = call.output_mask.data = NULL
        call.mends = mends
        if mask is not None:
            _describe(&call.input_mask, mask, "mask", self.rank, self.shape, 1)
        if out_mask is not None:
            _describe(&call.output_mask, out_mask, "mask", self.rank, self.out_shape, 1)
        if self.copies_bytes and (call.input.swapped or call.output.swapped or clamp is not None):
            raise TypeError(f"items of dtype {array.dtype} can only be copied as they are")
        call.low, call.high = (-INFINITY, INFINITY) if clamp is None else clamp
        call.pivot = 0 if pivot is None else pivot % 2**64
        if self.summary.takes_pivot and not self.summary.has_border and pivot is None:
            call.pivot = _pivot(array)
        call.overflowed = &overflowed if self.may_overflow and not mends else NULL
        call.threads, call.interrupted, call.home = threads, _interrupted, 0
        cdef Engine engine = self
        if not cnp.PyArray_IS_C_CONTIGUOUS(array) and self.lender is None:
            engine = self.suited_to(&call.input)
        with nogil:
            status = c.cr_plan_run(engine.plan, &call)
        if status == c.CR_NO_MEMORY:
            raise MemoryError("there is not enough scratch memory")
        if status != c.CR_OK:
            _raise_pending()
        if overflowed and _has_huge_values(array):
            return self.widened().run(array, out, threads, clamp, mask, out_mask)
        return out

    def describe(self):
        cdef char text[80]
        lines = []
        for i in range(self.summary.passes):
            c.cr_plan_describe(self.plan, i, text, sizeof(text))
            lines.append(text.decode())
        return lines


include "_batch.pxi"
include "_window.pxi"
