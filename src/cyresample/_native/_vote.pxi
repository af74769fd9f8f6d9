# The majority vote's part of _engine.pyx.


def vote(cnp.ndarray labels not None, cnp.ndarray out not None, tuple axes, int threads, str tier):
    cdef const c.cr_tier *kernels = <c.cr_tier *><size_t>_TIERS[tier]
    cdef c.cr_vote_axis windows[c.CR_MAX_RANK]
    cdef cnp.npy_intp shape[c.CR_MAX_RANK]
    cdef c.cr_call call
    cdef c.cr_status status
    cdef int i, rank = cnp.PyArray_NDIM(out)
    cdef size_t item_bytes = cnp.PyArray_ITEMSIZE(labels)
    cdef c.cr_type id_type = _TYPES[labels.dtype.newbyteorder("=")]
    for i in range(rank):
        source, length, start = axes[i]
        stop = start + cnp.PyArray_DIM(out, i)
        if source < 1 or not 0 <= start < stop <= length:
            raise ValueError(f"out is not a window of the result on axis {i}")
        windows[i] = c.cr_vote_axis(source, length, start, stop - start)
        shape[i] = -(-stop * source // length) - start * source // length
    _describe(&call.input, labels, "labels", rank, shape, item_bytes)
    _describe(&call.output, out, "out", rank, cnp.PyArray_DIMS(out), item_bytes)
    call.threads, call.interrupted = threads, _interrupted
    with nogil:
        status = c.cr_vote(kernels, id_type, rank, windows, &call)
    if status == c.CR_NO_MEMORY:
        raise MemoryError("there is not enough memory to count the ids")
    if status != c.CR_OK:
        _raise_pending()
