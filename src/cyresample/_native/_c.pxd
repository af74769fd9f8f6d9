# csrc/include/cyresample.h, which documents these.
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int64_t, uint64_t


cdef extern from "cyresample.h" nogil:
    ctypedef bint cbool "bool"
    enum: CR_MAX_RANK

    ctypedef enum cr_status:
        CR_OK, CR_NO_MEMORY, CR_TOO_LARGE, CR_BAD_WEIGHTS, CR_FILTER_FAILED, CR_NOT_NUMBERS
        CR_INTERRUPTED
    ctypedef enum cr_type:
        CR_U8, CR_I8, CR_U16, CR_I16, CR_U32, CR_I32, CR_U64, CR_I64
        CR_F16, CR_BF16, CR_F32, CR_F64, CR_BYTES
    ctypedef enum cr_border:
        pass
    ctypedef enum cr_stepwise:
        pass
    ctypedef enum cr_missing:
        pass

    ctypedef struct cr_stage:
        int64_t source, length
        cr_border border
        const char *kernel
        double radius
        double parameters[2]
        cbool (*filter)(double *, int64_t, const void *) noexcept
        const void *context
        double origin, step, unit, width
        const double *positions
        const double *weights
        int64_t taps, weights_pitch
        const int64_t *starts
        int64_t first, stride

    ctypedef struct cr_axis:
        int64_t length
        int stage_count
        const cr_stage *stages
        int turn

    ctypedef struct cr_recipe:
        int rank
        const cr_axis *axes
        cr_type type, out_type
        size_t item_bytes
        double cval, gain, offset
        int channel_axis
        const double *gains
        const double *offsets
        double floor
        int bits
        cr_stepwise stepwise
        cbool ordered, transposed, alpha
        double white
        cr_missing missing
        int lead, home
        cbool wide
        cbool (*interrupted)() noexcept

    ctypedef struct cr_array:
        void *data
        const ptrdiff_t *strides
        cbool swapped

    ctypedef struct cr_call:
        cr_array input, output
        int threads, home
        double low, high
        uint64_t pivot
        cbool (*interrupted)() noexcept
        cr_array input_mask, output_mask
        cbool mends
        cbool *overflowed

    ctypedef struct cr_summary:
        size_t bytes
        int useful_threads, passes
        cbool takes_pivot, has_border, blends, leaves_gaps

    ctypedef struct cr_vote_axis:
        int64_t source, length, start, count

    ctypedef struct cr_tier
    ctypedef struct cr_plan

    const cr_tier *cr_tier_at(int index)
    const char *cr_tier_name(const cr_tier *tier)
    cr_status cr_plan_create(const cr_recipe *recipe, const cr_tier *tier, cr_plan **plan)
    cr_status cr_plan_outline(const cr_recipe *recipe, const cr_tier *tier, cr_plan **outline)
    void cr_plan_destroy(cr_plan *plan)
    cr_summary cr_plan_summary(const cr_plan *plan)
    void cr_plan_describe(const cr_plan *plan, int index, char *text, size_t capacity)
    int cr_plan_lead(const cr_plan *plan, const cr_array *input)
    cr_status cr_plan_run(const cr_plan *plan, const cr_call *call)
    void cr_premultiply(const cr_tier *tier, cbool undo, void *pixels, int64_t count)
    cr_status cr_vote(
        const cr_tier *tier, cr_type type, int rank, const cr_vote_axis *axes, const cr_call *call
    )
    cr_status cr_axis_matrix(const cr_axis *axis, double *matrix)
