# cython: language_level=3, auto_pickle=False
"""The door to the CUDA target: DLPack capsules in, the GIL released, errors out."""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_IsValid
from libc.math cimport INFINITY, NAN
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport SIZE_MAX, uintptr_t

from . cimport _c as c
from . cimport _cuda_c as cuda


cdef int _check(int error) except -1:
    if not error:
        return 0
    kind = MemoryError if cuda.cr_cuda_is_out_of_memory(error) else RuntimeError
    name, text = cuda.cr_cuda_error_name(error).decode(), cuda.cr_cuda_error_text(error).decode()
    raise kind(f"CUDA failed with {name}: {text}")


def device_count():
    cdef int count = 0, error
    with nogil:
        error = cuda.cr_cuda_device_count(&count)
    _check(error)
    return count


def unpack(capsule):
    cdef cuda.DLManagedTensorVersioned *versioned = NULL
    cdef cuda.DLTensor *tensor
    if PyCapsule_IsValid(capsule, "dltensor_versioned"):
        versioned = <cuda.DLManagedTensorVersioned *>PyCapsule_GetPointer(
            capsule, "dltensor_versioned"
        )
        if versioned.major != 1:
            raise BufferError(f"DLPack {versioned.major} is not supported")
        tensor = &versioned.tensor
    else:
        tensor = <cuda.DLTensor *>PyCapsule_GetPointer(capsule, "dltensor")

    cdef ptrdiff_t item = tensor.bits // 8 * tensor.lanes, dense = item
    cdef int axis
    strides = [0] * tensor.ndim
    for axis in reversed(range(tensor.ndim)):
        strides[axis] = tensor.strides[axis] * item if tensor.strides else dense
        dense *= tensor.shape[axis]
    read_only = versioned != NULL and (versioned.flags & cuda.DL_READ_ONLY) != 0
    return <uintptr_t>tensor.data + tensor.byte_offset, tuple(strides), read_only


@cython.final
cdef class Tables:
    cdef cuda.cr_cuda_plan *plan
    cdef object engine
    cdef readonly size_t nbytes

    def __cinit__(self, engine):
        cdef const c.cr_plan *plan = <c.cr_plan *><uintptr_t>engine.address
        cdef int error
        self.engine = engine
        with nogil:
            error = cuda.cr_cuda_plan_create(plan, &self.plan)
        _check(error)
        self.nbytes = cuda.cr_cuda_plan_bytes(self.plan)

    def __dealloc__(self):
        cuda.cr_cuda_plan_destroy(self.plan)


cdef int _describe(c.cr_array *array, ptrdiff_t *strides, address, tuple given) except -1:
    if len(given) > c.CR_MAX_RANK:
        raise ValueError(f"array must have at most {c.CR_MAX_RANK} axes")
    for axis, stride in enumerate(given):
        strides[axis] = stride
    array.data, array.strides, array.swapped = <void *><uintptr_t>address, strides, False
    return 0


@cython.final
cdef class Call:
    cdef Tables tables
    cdef cuda.cr_cuda_call call
    cdef ptrdiff_t strides[2][c.CR_MAX_RANK]

    def __cinit__(self, Tables tables not None, source, target, clamp, clip):
        self.tables = tables
        _describe(&self.call.input, self.strides[0], source[0], source[1])
        _describe(&self.call.output, self.strides[1], target[0], target[1])
        self.call.low, self.call.high = (-INFINITY, INFINITY) if clamp is None else clamp
        self.call.clips = clip is not None
        if clip is not None:
            self.call.gain, self.call.cval = clip.gain, NAN if clip.cval is None else clip.cval

    def is_supported(self):
        return cuda.cr_cuda_takes(self.tables.plan, &self.call)

    def scratch_bytes(self):
        cdef size_t size = cuda.cr_cuda_scratch_bytes(self.tables.plan, &self.call)
        if size == SIZE_MAX:
            raise MemoryError("the results between the passes are too large for any device")
        return size

    def queue(self, int device, uintptr_t stream, uintptr_t scratch):
        cdef int error
        self.call.device = device
        self.call.stream, self.call.scratch = <void *>stream, <void *>scratch
        with nogil:
            error = cuda.cr_cuda_run(self.tables.plan, &self.call)
        _check(error)

    def run_from_host(self, size_t input_bytes, size_t output_bytes):
        cdef int error
        with nogil:
            error = cuda.cr_cuda_run_from_host(
                self.tables.plan, &self.call, input_bytes, output_bytes
            )
        _check(error)


def queue_together(tuple calls not None, int device, uintptr_t stream):
    cdef Py_ssize_t i, count = len(calls)
    cdef Call call
    cdef int error
    cdef cuda.cr_cuda_job *jobs = <cuda.cr_cuda_job *>PyMem_Malloc(count * sizeof(cuda.cr_cuda_job))
    if not jobs:
        raise MemoryError
    try:
        for i, call in enumerate(calls):
            jobs[i].plan, jobs[i].call = call.tables.plan, &call.call
        with nogil:
            error = cuda.cr_cuda_run_batch(jobs, count, device, <void *>stream)
    finally:
        PyMem_Free(jobs)
    _check(error)
