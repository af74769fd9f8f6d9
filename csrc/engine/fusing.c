/* When a pass across rows does the load or the store stage itself (see Fusion). Arrays that do not
 * suit it go through a buffer as usual. */
#include "view.h"

static Fusion load_fusion(const cr_plan *plan) {
    const Blend *b = &plan->blend;
    if (!plan->blends || b->white || plan->bits || plan->floor > -INFINITY || plan->lead_axis >= 0)
        return NOT_FUSED;
    if (b->omits && plan->type == b->type && !plan->cval)
        return PAIRS_WITH_PRESENCE;
    return b->bytes ? WEIGHS_BY_ALPHA : NOT_FUSED;
}

static Fusion store_fusion(const cr_plan *plan) {
    const Blend *b = &plan->blend;
    const int last = plan->rank - 1;
    if (b->bytes)
        return b->white ? FINISHES_LIGHT : FINISHES_ALPHA;
    if (!plan->blends && !plan->gains && plan->out_type != CR_F32)
        return plan->out_type == CR_U16   ? NARROWS_TO_U16
               : plan->out_type == CR_I16 ? NARROWS_TO_I16
               : plan->out_type == CR_F16 ? NARROWS_TO_F16
                                          : NOT_FUSED;
    const bool is_rgb = plan->row_axis == last - 1 && plan->axes[last].out_length == 3;
    return is_rgb && !plan->blends && plan->out_type == CR_F32 &&
                   (plan->channel_axis < 0 || plan->channel_axis == last)
               ? SPLITS_PLANES
               : NOT_FUSED;
}

static AcrossKernel kernel_for(const cr_plan *plan, const Pass *pass, Fusion fusion) {
    return pass->strategy == ACROSS && pass->axis < plan->row_axis
               ? plan->tier->fused_across(pass->signature.arithmetic, fusion)
               : NULL;
}

void fuse_stages(cr_plan *plan) {
    if (!plan->pass_count)
        return;
    Pass *first = plan->passes, *last = first + plan->pass_count - 1;
    first->loading = kernel_for(plan, first, load_fusion(plan));
    if (!last->loading && last->signature.from == CR_F32)
        last->storing = kernel_for(plan, last, store_fusion(plan));
}

static bool is_long_enough(const cr_plan *plan, const Span *region) {
    return samples_from(plan->rank, region, plan->row_axis) >= SHORTEST_FUSED_ROW;
}

bool fits_fused_load(const cr_plan *plan, const View *input, const Span *region) {
    return !input->mask && !input->swapped && !map_of(input, plan->passes->axis) &&
           is_long_enough(plan, region) &&
           dense_from(input, plan->rank - plan->blend.omits, region) <= plan->row_axis;
}

bool fits_fused_store(const cr_plan *plan, const cr_call *call, const View *output,
                      const Span *region) {
    const bool splits = plan->out_type == CR_F32;
    return !output->swapped && call->low == -INFINITY && call->high == INFINITY &&
           is_long_enough(plan, region) &&
           (splits ? output->strides[plan->row_axis] == sizeof(float)
                   : dense_from(output, plan->rank, region) <= plan->row_axis);
}
