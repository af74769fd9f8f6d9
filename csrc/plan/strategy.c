/* The cost model: in which order the passes run, and by which kernel. Costs are in cycles of a
 * core that does three or four vector operations in each. Only their ratios matter much. They are
 * fitted to the times of every order and strategy on random jobs, with AVX2 and AVX-512. */
#include "plan.h"

enum { MAX_COLUMN_BYTES = 1 << 20, MAX_GATHER_STEPS = 64, CYCLES_PER_LINE = 6, LONG_GAP = 1024 };

/* What all tiers must share is chosen to suit both of these. */
static const cr_tier TYPICAL[] = {{.vector_bytes = 32, .window_bytes = 16},
                                  {.vector_bytes = 64, .window_bytes = 64, .quads = true}};

/* Enough vectors to a pixel that the pass across columns has several sums in flight. */
int band_vectors(Arithmetic arithmetic, int64_t channels) {
    return channels > 2 ? 1 : channels == 2 || is_fixed(arithmetic) ? 2 : 4;
}

/* For one vector of the work type. */
static double across_cycles(Signature s, double taps, const cr_tier *tier) {
    const double paired = tier->quads ? 0.6 : 0.8;
    if (s.arithmetic == PAIRED_WIDE)
        return 1.5 + 2.2 * paired * (taps + 1);
    if (is_fixed(s.arithmetic))
        return 1 + taps * (paired + (is_byte(s.from) ? 0.2 : 0));
    return 1.4 + taps * (s.from == s.to ? 0.6 : 0.7);
}

GatherShape gather_shape(const Setting *setting, const cr_tier *tier) {
    return (GatherShape){setting->signature, (int64_t)setting->channels, tier->vector_bytes,
                         tier->window_bytes, tier->planar_pairs,         tier->quads};
}

static void consider(Choice *best, Choice other, double extra_cycles) {
    other.cycles += extra_cycles;
    if (other.cycles < best->cycles)
        *best = other;
}

static double lanes_of(const Setting *setting, const cr_tier *tier) {
    return tier->vector_bytes / type_bytes(work_type(setting->signature.arithmetic));
}

static Choice across(const Setting *setting, const cr_tier *tier) {
    const Signature s = setting->signature;
    const double taps = setting->draft->taps, lanes = lanes_of(setting, tier);
    const double fewest = is_fixed(s.arithmetic) && (is_byte(s.from) || is_byte(s.to)) ? 2 : 1;
    const double vectors = ceil(setting->channels / lanes / fewest) * fewest;
    const double ragged = setting->channels < fewest * lanes ? 10 : 0;
    const double per_output = 4 + ragged + 0.8 * taps + vectors * across_cycles(s, taps, tier);
    return (Choice){.strategy = ACROSS,
                    .cycles =
                        setting->rows * (40 + (double)setting->draft->table.length * per_output)};
}

static Choice gathered(const Setting *setting, const cr_tier *tier) {
    const Signature s = setting->signature;
    const Draft *draft = setting->draft;
    const GatherShape shape = gather_shape(setting, tier);
    const GatherSize size = size_gather(&draft->table, draft->widest, &shape);
    const int64_t bytes = draft->table.length * shape.channels * sum_bytes(s.arithmetic);
    const double sums = (double)(2 * divide_up(bytes, 2 * tier->vector_bytes));
    const double shuffle = size.quads                ? 1.6
                           : size.split              ? 1.8
                           : tier->vector_bytes > 32 ? 1.1
                                                     : 0.9;
    const double step = shuffle * (s.arithmetic == PAIRED_WIDE ? 1.6 : is_widened(s) ? 1.4 : 1);
    const double per_sum = 1.4 + size.parts * (size.steps * step + (size.parts > 1 ? 0.5 : 0));
    /* Weights take a vector for each step, and have to be laid out. */
    const double packing = sums * size.parts * size.steps * 4;
    const double rows = ceil(setting->rows / GATHER_ROWS) * GATHER_ROWS;
    /* A short row's last block goes through a buffer. */
    const double per_row = 21 + (bytes < 256 && bytes % (2 * tier->vector_bytes) ? 12 : 0);
    return (Choice){GATHERED, packing + rows * (per_row + sums * per_sum), size, tier};
}

/* A wide window that serves only an output or two costs two cache lines for a few bytes. The next
 * tier then gathers sooner than its count of operations suggests, and forms the same sums. */
static Choice best_gathered(const Setting *setting, const cr_tier *tier) {
    const Choice wide = gathered(setting, tier);
    if (tier != cr_tier_at(0) || tier->window_bytes < 64 || wide.gather.parts < 1.5 ||
        setting->signature.arithmetic == COPY)
        return wide;
    Choice narrow = gathered(setting, cr_tier_at(1));
    narrow.cycles *= 0.65;
    return narrow.cycles < wide.cycles ? narrow : wide;
}

static Choice transposed(const Setting *setting, const cr_tier *tier, double inputs, int depth) {
    const Arithmetic arithmetic = setting->signature.arithmetic;
    const cr_type work = work_type(arithmetic);
    const double taps = setting->draft->taps, channels = setting->channels;
    const double turn = (is_fixed(arithmetic) ? 2.2 : 2.5) * (tier->vector_bytes > 32 ? 1.2 : 1);
    const double per_output =
        channels * (turn + across_cycles((Signature){arithmetic, work, work}, taps, tier)) +
        (4 + 0.4 * taps) / depth;
    const double per_band =
        150 + inputs * channels * turn + (double)setting->draft->table.length * per_output;
    return (Choice){.strategy = TRANSPOSED,
                    .cycles = ceil(setting->rows / lanes_of(setting, tier)) * per_band};
}

static void consider_along(Choice *best, const Setting *setting, const cr_tier *tier) {
    const Signature s = setting->signature;
    const Draft *draft = setting->draft;
    const double inputs = (double)draft->reads[draft->table.length - 1].hi;
    Setting loaded = *setting; /* after the load stage has converted the input */
    loaded.signature.from = is_fixed(s.arithmetic) ? s.from : work_type(s.arithmetic);
    const double vectors = setting->rows * inputs * setting->channels / lanes_of(setting, tier);
    const double loading = loaded.signature.from == s.from ? 0 : 1.5 * vectors;

    if (s.arithmetic != ROUNDED && draft->widest <= MAX_GATHER_STEPS)
        consider(best, best_gathered(is_widened(s) ? setting : &loaded, tier),
                 is_widened(s) ? 0 : loading);
    const int depth = band_vectors(s.arithmetic, (int64_t)setting->channels);
    const double pixels = (double)draft->widest + 2 * inputs / (double)draft->table.length;
    if (s.arithmetic != COPY &&
        pixels * setting->channels * depth * tier->vector_bytes <= MAX_COLUMN_BYTES)
        consider(best, transposed(&loaded, tier, inputs, depth), loading);
}

Choice choose_strategy(const Setting *setting, const cr_tier *tier) {
    const Signature s = setting->signature;
    Choice best = {.strategy = ACROSS, .cycles = INFINITY};
    if (setting->may_run_along && !(s.arithmetic == ROUNDED && is_byte(s.from)))
        consider_along(&best, setting, tier);
    if (s.arithmetic != COPY)
        consider(&best, across(setting, tier), 0);
    return best;
}

/* A gather cannot round its products, and transposed bytes have no fraction bits. */
bool may_round(const Setting *setting) {
    for (int t = 0; t < 2 && setting->may_run_along; t++) {
        const Strategy usual = choose_strategy(setting, &TYPICAL[t]).strategy;
        if (usual == GATHERED || (usual == TRANSPOSED && is_byte(setting->signature.from)))
            return false;
    }
    return true;
}

/* Inputs can go unread at no cost only between whole rows of the first pass. Elsewhere they are
 * loaded with the others, unless the gaps would outgrow the buffers. */
bool skips_unread(const cr_plan *plan, const Draft *drafts, const int *order, int axis) {
    const int64_t unread = plan->axes[axis].extent - drafts[axis].used;
    return unread >
           (axis < order[0] && axis < plan->row_axis ? 0 : LONG_GAP * drafts[axis].table.length);
}

Setting setting_of(const cr_plan *plan, const Draft *drafts, const int *order, int position,
                   Arithmetic family) {
    const int own = order[position];
    const cr_type work = work_type(family);
    Setting setting = {&drafts[own],
                       {family, position || plan->blends ? work : plan->type, work},
                       1,
                       1,
                       own >= plan->row_axis};
    if (!position && plan->blend.bytes)
        setting.signature.from = CR_U16;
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

/* The cache lines of the input that a first pass touches. */
static double lines_read(const cr_plan *plan, const Setting *setting) {
    const Draft *draft = setting->draft;
    const double lines = setting->channels * (double)plan->item_bytes / 64;
    return setting->rows * min_real((double)draft->reads[draft->table.length - 1].hi * lines,
                                    (double)draft->table.length * (draft->taps * lines + 1));
}

static double order_cost(const cr_plan *plan, const Draft *drafts, Arithmetic family,
                         const int *order) {
    /* The order changes the last bit, and only 8-bit results promise the same on every tier. */
    const bool shared = !plan->tier || is_byte(plan->out_type);
    double cycles[2] = {0, !shared};
    for (int i = 0; i < plan->pass_count; i++) {
        const Setting setting = setting_of(plan, drafts, order, i, family);
        cycles[0] += i || shared ? 0 : CYCLES_PER_LINE * lines_read(plan, &setting);
        for (int t = 0; t < 1 + shared; t++)
            cycles[t] += choose_strategy(&setting, shared ? &TYPICAL[t] : plan->tier).cycles;
    }
    return cycles[0] * cycles[1];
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
    double best = order_cost(plan, drafts, family, order);
    for (int i = count - 2; i >= 0; i--) {
        trial[i + 1] = trial[i], trial[i] = innermost;
        const double cost = order_cost(plan, drafts, family, trial);
        if (cost < best) {
            best = cost;
            memcpy(order, trial, count * sizeof *order);
        }
    }
}
