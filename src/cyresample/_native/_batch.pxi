# The part of _engine.pyx that compiles or runs many engines in one release of the GIL.

cdef extern from "cyresample.h" nogil:
    ctypedef struct cr_job:
        const c.cr_recipe *recipe
        c.cr_plan *plan
        c.cr_call call
        c.cr_status status

    c.cr_status cr_batch_create(cr_job *, int64_t, const c.cr_tier *, int, c.cbool (*)() noexcept)
    c.cr_status cr_batch_run(cr_job *, int64_t, int, c.cbool (*)() noexcept)


@cython.final
cdef class _Draft:
    """What an engine's plan is to be made from."""

    cdef c.cr_recipe recipe
    cdef _Axes axes

    cdef void keep(self, c.cr_recipe *recipe, _Axes axes):
        self.recipe, self.axes = recipe[0], axes


@cython.final
cdef class _Jobs:
    cdef cr_job *at

    def __cinit__(self, size_t count):
        self.at = <cr_job *>PyMem_Calloc(count + 1, sizeof(cr_job))
        if not self.at:
            raise MemoryError

    def __dealloc__(self):
        PyMem_Free(self.at)


def compile_all(list recipes not None, str tier, int threads):
    cdef const c.cr_tier *kernels = <c.cr_tier *><size_t>_TIERS[tier]
    cdef list drafts = [_Draft() for _ in recipes]
    cdef list engines = [Engine(recipe, tier, draft) for recipe, draft in zip(recipes, drafts)]
    cdef Py_ssize_t i, count = len(engines)
    cdef _Jobs jobs = _Jobs(count)
    cdef c.cr_status status
    cdef Engine engine
    for i in range(count):
        jobs.at[i].recipe = &(<_Draft>drafts[i]).recipe
    with nogil:
        status = cr_batch_create(jobs.at, count, kernels, threads, _interrupted)
    for i, engine in enumerate(engines):
        engine.plan = jobs.at[i].plan
    if status != c.CR_OK:
        _raise_pending()
    for i, engine in enumerate(engines):
        try:
            (<_Draft>drafts[i]).axes.check(jobs.at[i].status)
        except Exception as error:
            engines[i] = error
        else:
            engine.summarise()
    return engines


def run_all(tuple tasks not None, int threads):
    cdef Py_ssize_t count = len(tasks)
    cdef _Jobs jobs = _Jobs(count)
    cdef cr_job *job = jobs.at
    cdef c.cr_status status
    cdef Engine e
    cdef cnp.ndarray array, out
    for e, array, out in tasks:
        _describe(&job.call.input, array, "array", e.rank, e.shape, e.item_bytes)
        _describe(&job.call.output, out, "out", e.rank, e.out_shape, e.out_dtype.itemsize)
        job.plan, job.call.low, job.call.high = e.plan, -INFINITY, INFINITY
        job += 1
    with nogil:
        status = cr_batch_run(jobs.at, count, threads, _interrupted)
    if status == c.CR_NO_MEMORY:
        raise MemoryError("there is not enough scratch memory")
    if status != c.CR_OK:
        _raise_pending()
