# The part of _engine.pyx that shows NumPy the memory behind Arrow's C data interface.

from cpython.object cimport PyTypeObject
from cpython.pycapsule cimport PyCapsule_GetPointer


cdef extern from "numpy/arrayobject.h":
    object PyArray_NewFromDescr(
        PyTypeObject *kind, cnp.dtype dtype, int rank, cnp.npy_intp *shape, cnp.npy_intp *strides,
        void *data, int flags, void *prototype,
    )


cdef struct _ArrowArray:  # The first fields.
    int64_t length, null_count, offset, n_buffers, n_children
    void **buffers
    _ArrowArray **children


def arrow_matrix(capsule, cnp.npy_intp rows, cnp.npy_intp columns, cnp.dtype item not None):
    cdef _ArrowArray *values = <_ArrowArray *>PyCapsule_GetPointer(capsule, "arrow_array")
    cdef cnp.npy_intp[2] shape = [rows, columns]
    if values.length != rows * columns:
        raise ValueError(f"the capsule holds {values.length} items, not {rows} by {columns}")
    if values.n_children:
        values = values.children[0]
    Py_INCREF(item)  # The call takes a reference.
    array = PyArray_NewFromDescr(
        <PyTypeObject *>cnp.ndarray, item, 2, shape, NULL, values.buffers[1], 0, NULL
    )
    cnp.set_array_base(array, capsule)
    return array
