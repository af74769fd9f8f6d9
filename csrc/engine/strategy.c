/* The cost model: in which order the passes run, and by which kernel. Costs are in cycles of a
 * core that does three or four vector operations in each. Only their ratios matter much. */
#include "plan.h"

enum { MAX_COLUMN_BYTES = 1 << 20, MAX_GATHER_STEPS = 64 };

static const cr_tier TYPICAL = {.vector_bytes = 32, .window_bytes = 16};

/* Enough vectors to a pixel that the pass across columns has several sums in flight. */
int band_vectors(Arithmetic arithmetic, int64_t channels) {
    return channels > 2 ? 1 : channels == 2 || is_fixed(arithmetic) ? 2 : 4;
}

/* For one vector of the work type. */
static double across_cycles(Signature s, double taps) {
    if (s.arithmetic == PAIRED_WIDE)
        return 1.5 + 1.6 * (taps + 1);
    if (is_fixed(s.arithmetic))
        return 1 + taps * (is_byte(s.from) ? 0.95 : 0.75);
    return 0.8 + taps * (s.from == s.to ? 0.6 : 0.9);
}

GatherShape gather_shape(const Setting *setting, const cr_tier *tier) {
    return (GatherShape){setting->signature, (int64_t)setting->channels, tier->vector_bytes,
                         tier->window_bytes, tier->planar_pairs,         tier->quads};
}

static void consider(Choice *best, Choice other) {
    if (other.strategy == -1)
        return;
    if (other.cycles < best->cycles)
        *best = other;
}

Choice choose_strategy(const Setting *setting, const cr_tier *tier) {
    tier = tier ? tier : &TYPICAL;
    const Signature s = setting->signature;
    const Draft *draft = setting->draft;
    const cr_type work = work_type(s.arithmetic);
    const double lanes = tier->vector_bytes / type_bytes(work),
                 outputs = (double)draft->table.length;
    const double rows = setting->rows, channels = setting->channels;

    Choice best = {.strategy = ACROSS, .cycles = INFINITY};
    const double fewest = is_fixed(s.arithmetic) && (is_byte(s.from) || is_byte(s.to)) ? 2 : 1;
    const double vectors = max_real(channels / lanes, fewest),
                 ragged = channels < fewest * lanes ? 10 : 0;
    if (s.arithmetic != COPY)
        best.cycles =
            rows *
            (40 + outputs * (5 + ragged + draft->taps + vectors * across_cycles(s, draft->taps)));
    if (!setting->may_run_along)
        return best;

    /* Kernels along rows take floats in the work type only. */
    Setting along = *setting;
    const bool converts = !is_fixed(s.arithmetic) && s.from != work;
    const double inputs = (double)draft->reads[draft->table.length - 1].hi;
    const double loading = converts ? rows * inputs * channels / lanes * 1.5 : 0;
    along.signature.from = converts ? work : s.from;

    const GatherShape shape = gather_shape(&along, tier);
    if (s.arithmetic != ROUNDED && draft->widest <= MAX_GATHER_STEPS) {
        const GatherSize size = size_gather(&draft->table, draft->widest, &shape);
        const double sums =
            (double)round_up((int64_t)(outputs * channels) * sum_bytes(s.arithmetic),
                             2 * tier->vector_bytes) /
            tier->vector_bytes;
        const double step = (size.split ? 1.3 : 1.0) * (s.arithmetic == PAIRED_WIDE ? 1.8 : 1);
        const double per_sum = 0.9 + size.parts * (0.3 + size.steps * step);
        const double padded = ceil(rows / GATHER_ROWS) * GATHER_ROWS;
        /* Weights take a vector for each step, and have to be laid out. */
        const double packing = sums * size.parts * size.steps * 4;
        consider(&best,
                 (Choice){GATHERED, loading + packing + padded * (15 + sums * per_sum), size});
    }

    const int depth = band_vectors(s.arithmetic, (int64_t)channels);
    if (s.arithmetic != COPY &&
        ((double)draft->widest + 2 * inputs / outputs) * channels * depth * tier->vector_bytes <=
            MAX_COLUMN_BYTES) {
        const Signature columns = {s.arithmetic, work, work};
        const double turn = is_fixed(s.arithmetic) ? 2.2 : 1.8;
        const double per_output = channels * (turn + across_cycles(columns, draft->taps)) +
                                  (4 + 0.5 * draft->taps) / depth;
        const double cycles =
            ceil(rows / lanes) * (150 + inputs * channels * turn + outputs * per_output);
        consider(&best, (Choice){.strategy = TRANSPOSED, .cycles = loading + cycles});
    }
    return best;
}

/* Inputs can go unread only between whole rows of the first pass. */
bool skips_unread(const cr_plan *plan, const Draft *drafts, const int *order, int axis) {
    return axis < order[0] && axis < plan->row_axis && drafts[axis].used < plan->axes[axis].extent;
}

Setting setting_of(const cr_plan *plan, const Draft *drafts, const int *order, int position,
                   Arithmetic family) {
    const int own = order[position];
    const cr_type work = work_type(family);
    Setting setting = {
        &drafts[own], {family, position ? work : plan->type, work}, 1, 1, own >= plan->row_axis};
    if (family == PAIRED && position == plan->pass_count - 1)
        setting.signature.to = plan->out_type;

    double lengths[CR_MAX_RANK];
    for (int a = 0; a < plan->rank; a++)
        lengths[a] = (double)plan->axes[a].out_length;
    for (int later = position + 1; later < plan->pass_count; later++) {
        const int a = order[later];
        lengths[a] =
            (double)(skips_unread(plan, drafts, order, a) ? drafts[a].used : plan->axes[a].extent);
    }
    for (int a = 0; a < plan->rank; a++)
        *(a < own ? &setting.rows : &setting.channels) *= a == own ? 1 : lengths[a];
    return setting;
}

static double order_cycles(const cr_plan *plan, const Draft *drafts, Arithmetic family,
                           const int *order) {
    double cycles = 0;
    for (int i = 0; i < plan->pass_count; i++) {
        const Setting setting = setting_of(plan, drafts, order, i, family);
        cycles += choose_strategy(&setting, NULL).cycles;
    }
    return cycles;
}

/* The share of the data that a pass removes, per unit of its own cost. Passes that all run across
 * rows are cheapest in falling order of this. */
static double merit(const Axis *axis, const Draft *draft) {
    const double kept = (double)axis->out_length / (double)axis->extent;
    return (1 - kept) / (kept * (draft->taps + 2));
}

void choose_order(const cr_plan *plan, const Draft *drafts, Arithmetic family, int *order) {
    const int count = plan->pass_count, innermost = order[count - 1];
    for (int i = 1; i < count - 1; i++)
        for (int k = i; k && merit(&plan->axes[order[k]], &drafts[order[k]]) >
                                 merit(&plan->axes[order[k - 1]], &drafts[order[k - 1]]);
             k--) {
            const int moved = order[k];
            order[k] = order[k - 1], order[k - 1] = moved;
        }
    if (count < 2)
        return;

    /* The innermost axis has other kernels and costs, so it is tried in every place. */
    int trial[CR_MAX_RANK];
    memcpy(trial, order, count * sizeof *order);
    double best = order_cycles(plan, drafts, family, order);
    for (int i = count - 2; i >= 0; i--) {
        trial[i + 1] = trial[i], trial[i] = innermost;
        const double cycles = order_cycles(plan, drafts, family, trial);
        if (-1 >= 0 ? -1 == i : cycles < best) {
            best = cycles;
            memcpy(order, trial, count * sizeof *order);
        }
    }
}
