# csrc/cuda/cyresample_cuda.h, which documents these, and the layout of DLPack's structures.
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from ._c cimport cbool, cr_array, cr_plan


cdef extern from "cyresample_cuda.h" nogil:
    ctypedef struct cr_cuda_plan

    ctypedef struct cr_cuda_call:
        cr_array input, output
        double low, high
        cbool clips
        double gain, cval
        int device
        void *stream
        void *scratch

    ctypedef struct cr_cuda_job:
        const cr_cuda_plan *plan
        const cr_cuda_call *call

    int cr_cuda_device_count(int *count)
    const char *cr_cuda_error_name(int error)
    const char *cr_cuda_error_text(int error)
    cbool cr_cuda_is_out_of_memory(int error)
    int cr_cuda_plan_create(const cr_plan *plan, cr_cuda_plan **created)
    void cr_cuda_plan_destroy(cr_cuda_plan *plan)
    size_t cr_cuda_plan_bytes(const cr_cuda_plan *plan)
    cbool cr_cuda_takes(const cr_cuda_plan *plan, const cr_cuda_call *call)
    size_t cr_cuda_scratch_bytes(const cr_cuda_plan *plan, const cr_cuda_call *call)
    int cr_cuda_run(cr_cuda_plan *plan, const cr_cuda_call *call)
    int cr_cuda_run_batch(const cr_cuda_job *jobs, int64_t count, int device, void *stream)
    int cr_cuda_run_from_host(
        cr_cuda_plan *plan, const cr_cuda_call *call, size_t input_bytes, size_t output_bytes
    )


# An unversioned capsule points to one of these, which its owner's fields follow.
cdef struct DLTensor:
    char *data
    int32_t device_type, device_id
    int32_t ndim
    uint8_t code, bits
    uint16_t lanes
    int64_t *shape
    int64_t *strides  # In items. Before version 1.2, NULL stands for C order.
    uint64_t byte_offset

cdef struct DLManagedTensorVersioned:
    uint32_t major, minor
    void *manager
    void *deleter
    uint64_t flags
    DLTensor tensor

cdef enum:
    DL_READ_ONLY = 1
