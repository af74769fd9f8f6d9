/* Planning a Blend. */
#include "plan.h"

/* Under weights of both signs, a mean of less than this much support can swing far. Sums of
 * weights often are a round number, and rounding would then choose the side. */
#define LEAST_SIGNED_WEIGHT 0.4713

static bool has_constant_border(const cr_recipe *recipe) {
    for (const cr_axis *axis = recipe->axes; axis < recipe->axes + recipe->rank; axis++)
        for (int i = 0; i < axis->stage_count; i++)
            if (axis->stages[i].border == CR_CONSTANT)
                return true;
    return false;
}

/* Returns whether the table has a negative weight left. */
static bool settle_signs(Table *table, bool absolute) {
    bool negative = false;
    for (Row *row = table->rows; row < table->rows + table->length; row++) {
        negative |= row->bias < 0;
        row->bias = absolute ? fabs(row->bias) : row->bias;
        double sum = row->bias;
        for (int64_t k = 0; k < row->count; k++) {
            negative |= row->weights[k] < 0;
            sum += row->weights[k] = absolute ? fabs(row->weights[k]) : row->weights[k];
        }
        /* Later passes take the border at its full value, so each row must still sum to 1. */
        for (int64_t k = 0; absolute && k < row->count; k++)
            row->weights[k] /= sum;
        row->bias /= absolute ? sum : 1;
    }
    return negative && !absolute;
}

void plan_blend(cr_plan *plan, const cr_recipe *recipe, Draft *drafts) {
    plan->blends = plan->pass_count && (recipe->alpha || recipe->white || recipe->missing);
    if (!plan->blends)
        return;
    Blend *b = &plan->blend;
    *b = (Blend){.type = CR_F64, .white = recipe->white, .weight_scale = 1};
    double border = recipe->cval;
    plan->tier->blenders->begin(b, (char *)&border, (const char *)&recipe->cval, 1, NULL);
    plan->cval = border;

    if (recipe->alpha) {
        b->channels = (int)plan->axes[plan->rank - 1].in_length;
        b->weight_scale = border ? border : 1;
        plan->cval = border * recipe->cval;
    } else if (recipe->missing) {
        b->channels = 2, b->omits = true;
        if (border != border)
            plan->cval = 0;
        else if (border)
            b->weight_scale = border;
        else if (has_constant_border(recipe)) /* It must weigh something, yet add nothing. */
            plan->cval = b->weight_scale = b->lift =
                plan->float_type == CR_F32 ? 0x1p-70 : 0x1p-800;
        for (int a = 0; a < plan->rank; a++)
            if (plan->axes[a].pass >= 0 &&
                settle_signs(&drafts[a].table, recipe->missing == CR_OMIT_ABSOLUTE))
                b->least_weight = LEAST_SIGNED_WEIGHT;
        plan->axes[plan->rank++] =
            (Axis){.index = -1, .in_length = 2, .out_length = 2, .extent = 2, .pass = -1};
    }
}

/* Light under alpha is not for a Blend of bytes: where negative lobes leave little alpha, dividing
 * by it would magnify the error of 16-bit light. */
void settle_blend(cr_plan *plan) {
    Blend *b = &plan->blend;
    b->type = plan->float_type;
    b->bytes = plan->blends && !b->omits && plan->type == CR_U8 && plan->out_type == CR_U8 &&
               b->type == CR_F32 && !plan->bits && !plan->gains && plan->floor == -INFINITY &&
               (b->white ? b->white == UINT8_MAX && !b->channels : b->channels == 4 && !plan->cval);
    if (b->bytes && b->white)
        plan->cval *= LIGHT_OF_WHITE;
}
