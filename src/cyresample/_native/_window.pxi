# The part of _engine.pyx that runs a window of a result from the inputs that it reads.

cdef extern from "cyresample.h" nogil:
    ctypedef struct cr_window_axis:
        int64_t start, count
        const int64_t *held
        int64_t held_count

    ctypedef struct cr_step:
        int axis
        c.cr_type type

    void cr_outline_reads(const c.cr_plan *, int, int64_t *, int64_t *)
    int cr_outline_steps(const c.cr_plan *, cr_step *)
    c.cr_status cr_plan_window(const c.cr_plan *, const cr_window_axis *, int, c.cr_plan **)


@cython.final
cdef class Outline:
    cdef Engine whole  # It cannot run.
    cdef Outline wide
    cdef tuple resized
    cdef readonly tuple steps
    cdef readonly size_t nbytes

    def __cinit__(self, recipe, str tier not None, bint wide=False):
        cdef cr_step steps[c.CR_MAX_RANK]
        self.whole = Engine(recipe, tier, outline=True, wide=wide)
        self.resized, self.nbytes = tuple(map(bool, recipe.stages)), self.whole.nbytes
        cdef int count = cr_outline_steps(self.whole.plan, steps)
        self.steps = tuple([(steps[i].axis, list(_TYPES)[steps[i].type]) for i in range(count)])

    cdef Outline widened(self):
        if self.wide is None:
            self.wide = Outline(self.whole.recipe, self.whole.tier, True)
        return self.wide

    def reads(self, int axis):
        cdef int64_t[:, ::1] spans = np.empty(
            (2, self.whole.out_shape[range(self.whole.rank).index(axis)]), np.int64
        )
        cr_outline_reads(self.whole.plan, axis, &spans[0, 0], &spans[1, 0])
        return tuple(np.asarray(spans))

    def window(self, tuple axes not None, step=None):
        cdef cr_window_axis windows[c.CR_MAX_RANK]
        cdef Engine whole = self.whole, part = Engine(None, None)
        cdef cnp.ndarray held
        cdef int i, index = -1 if step is None else range(len(self.steps)).index(step)
        cdef list alive = []
        cdef c.cr_status status
        part.rank, part.copies_bytes, part.lender = whole.rank, whole.copies_bytes, self
        part.may_overflow, part.window = whole.may_overflow and index < 0, axes
        part.item_bytes = self.steps[index - 1][1].itemsize if index > 0 else whole.item_bytes
        part.out_dtype = whole.out_dtype if index < 0 else self.steps[index][1]
        later = [axis for axis, _ in self.steps[index + 1:]] if index >= 0 else []
        for i in range(whole.rank):
            start, count, inputs = axes[i]
            length = whole.shape[i] if i in later else whole.out_shape[i]
            moves = self.resized[i] and i not in later if index <= 0 else i == self.steps[index][0]
            if not 0 <= start < start + count <= length or moves != (inputs is not None):
                raise ValueError(f"axis {i} is not a window of the result")
            windows[i] = cr_window_axis(start, count, NULL, count)
            if moves:
                held = np.ascontiguousarray(inputs, np.int64)
                if not cnp.PyArray_SIZE(held):
                    raise ValueError(f"axis {i} holds no inputs")
                alive.append(held)
                windows[i].held = <int64_t *>cnp.PyArray_DATA(held)
                windows[i].held_count = cnp.PyArray_SIZE(held)
            part.shape[i], part.out_shape[i] = windows[i].held_count, count
        with nogil:
            status = cr_plan_window(whole.plan, windows, index, &part.plan)
        if status != c.CR_OK:
            raise MemoryError(NO_MEMORY_FOR_TABLES)
        part.summarise()
        return part
