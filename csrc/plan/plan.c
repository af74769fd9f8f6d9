/* Making a plan. The order of the passes and their arithmetic follow from the recipe alone; the
 * tier only decides which kernels form those sums. */
#include "plan.h"

#include <stdio.h>

#include "../system/system.h"
#include "../table/fixed.h"

enum {
    MAX_SINGLE_TAPS = 96,    /* beyond this many, float32 sums lose too much */
    COLUMN_BYTES = 20 << 10, /* transposed input and output, to stay in the first-level cache */
    TEMPORARY_BYTES = 256 << 10,
    LAST_CACHE_BYTES = 12 << 20,
    CYCLES_PER_THREAD = 120000,
};

static bool fits_float32(cr_type type) { return type == CR_F32 || type_bytes(type) <= 2; }

static cr_status keep_scaling(cr_plan *plan, const cr_recipe *recipe) {
    const int64_t count = channel_count(plan);
    double *values;
    TAKE(&plan->arena, values, 2 * count);
    plan->gains =
        memcpy(values, recipe->gains ? recipe->gains : &recipe->gain, count * sizeof *values);
    plan->offsets = memcpy(values + count, recipe->gains ? recipe->offsets : &recipe->offset,
                           count * sizeof *values);
    return CR_OK;
}

/* Turns each row's share of the border into a term, and applies a gain and an offset. */
static void finish_table(Table *table, double cval, double gain, double offset) {
    for (Row *row = table->rows; row < table->rows + table->length; row++) {
        row->bias = (row->bias ? row->bias * cval * gain : 0) + offset;
        for (int64_t k = 0; gain != 1 && k < row->count; k++)
            row->weights[k] *= gain;
    }
}

/* Whether each row, with its share of the border, sums to 1 as nearly as rounding lets it. */
static bool keeps_flat(const Table *table, bool *has_border) {
    for (const Row *row = table->rows; row < table->rows + table->length; row++) {
        double sum = row->bias;
        *has_border |= row->bias != 0;
        for (int64_t k = 0; k < row->count; k++)
            sum += row->weights[k];
        if (fabs(sum - 1) > 1e-12 + (double)row->count * 0x1p-52)
            return false;
    }
    return true;
}

static void bound_reads(Pass *pass, const Draft *draft) {
    const int64_t length = draft->table.length;
    pass->reads = draft->reads;
    pass->slope = (double)pass->reads[length - 1].hi / (double)length;
    double lowest_start = 0, highest_stop = 0;
    for (int64_t o = 0; o < length; o++) {
        lowest_start = min_real(lowest_start, (double)pass->reads[o].lo - pass->slope * (double)o);
        highest_stop = max_real(highest_stop, (double)pass->reads[o].hi - pass->slope * (double)o);
    }
    pass->window = highest_stop - lowest_start;
}

/* Passes come here in their order, so the last one has the say on the plan's output. */
static void set_signature(cr_plan *plan, Pass *pass, Signature s) {
    pass->signature = s;
    if (s.arithmetic == COPY)
        return;
    pass->input = (Buffer){.type = s.from, .item_bytes = type_bytes(s.from)};
    plan->output = (Buffer){.type = s.to, .item_bytes = type_bytes(s.to)};
}

/* Picks the kernels for a pass whose arithmetic is settled, and packs its weights for them. */
cr_status equip(cr_plan *plan, Arena *temporary, Pass *pass, const Setting *setting,
                const Table *table) {
    const cr_tier *tier = plan->tier;
    if (plan->is_outline) {
        set_signature(plan, pass, setting->signature);
        pass->table = *table;
        bound_reads(pass, setting->draft);
        return CR_OK;
    }
    const Choice choice = choose_strategy(setting, tier);
    Signature s = setting->signature;
    const cr_type work = work_type(s.arithmetic);
    const bool loads_itself = choice.strategy == ACROSS     ? tier->across(s) != NULL
                              : choice.strategy == GATHERED ? is_widened(s)
                                                            : false;
    if (!is_fixed(s.arithmetic) && !loads_itself)
        s.from = work;
    pass->strategy = choice.strategy;
    set_signature(plan, pass, s);
    pass->channels = (int64_t)setting->channels;
    pass->grain = tier->group, pass->band = 1;
    /* Two vectors of words make one of bytes. */
    pass->over_read = tier->vector_bytes * (is_fixed(s.arithmetic) ? type_bytes(s.from) : 1);
    bound_reads(pass, setting->draft);
    plan->cycles += choice.cycles;

    if (choice.strategy == GATHERED) {
        tier = choice.gatherer;
        Setting converted = *setting;
        converted.signature = s;
        const GatherShape shape = gather_shape(&converted, tier);
        TRY(pack_gather(&plan->arena, temporary, table, &shape, choice.gather, &pass->gather));
        pass->block = 2 * tier->vector_bytes / sum_bytes(s.arithmetic);
        pass->grain = pass->block / min_int(pass->block, pass->channels & -pass->channels);
        pass->band = GATHER_ROWS;
        pass->over_read = (size_t)pass->gather.steps * pass->gather.step_bytes + tier->window_bytes;
        pass->gather_rows = tier->gather(s);
        return CR_OK;
    }
    if (choice.strategy == TRANSPOSED) {
        const int per_vector = tier->vector_bytes / type_bytes(work);
        pass->band =
            (int)min_int(per_vector * band_vectors(s.arithmetic, pass->channels), MAX_BAND);
        const double pixels =
            COLUMN_BYTES / (double)(pass->channels * pass->band * type_bytes(work));
        const double inputs =
            max_real(pixels - pass->window, min_real(4 * pass->window, 16 * pixels));
        pass->chunk = round_up((int64_t)(inputs / (pass->slope + 1)) + 1, tier->group);
        pass->transpose = tier->transpose(s.from);
        pass->untranspose = tier->untranspose(s.to);
        s.from = s.to = work;
    }
    pass->across = tier->across(s);
    return pack_groups(&plan->arena, table, s.arithmetic, tier->group, &pass->groups);
}

/* Tries to run the passes in fixed point. */
static cr_status choose_fixed(cr_plan *plan, const cr_recipe *recipe, Arena *temporary,
                              const Draft *drafts, const int *order, FixedPass *fixed, bool *fits) {
    for (int i = 0; i < plan->pass_count; i++) {
        fixed[i] = (FixedPass){.table = drafts[order[i]].table};
        if (recipe->stepwise) {
            TRY(stepwise_fixed_point(&fixed[i], recipe->stepwise));
            continue;
        }
        const Setting setting = setting_of(plan, drafts, order, i, PAIRED);
        fixed[i].may_round = may_round(&setting);
    }
    *fits = true;
    if (recipe->stepwise)
        return CR_OK;
    Requantisation after = {channel_count(plan), plan->gains, plan->offsets, 0};
    TRY(fixed_point(temporary, fixed, plan->pass_count, plan->type, plan->out_type,
                    plan->gains ? &after : NULL, fits));
    plan->requantises = *fits && plan->gains, plan->store_shift = after.shift;
    return CR_OK;
}

static Arithmetic float_family(const cr_plan *plan) {
    if (is_byte(plan->out_type))
        return plan->float_type == CR_F32 ? UNFUSED32 : UNFUSED64;
    return plan->float_type == CR_F32 ? FLOAT32 : FLOAT64;
}

/* The axes that have a pass, in the recipe's order or else the cheapest. */
static void order_passes(const cr_plan *plan, const cr_recipe *recipe, const Draft *drafts,
                         Arithmetic family, int *order) {
    for (int a = 0, count = 0; a < plan->rank; a++) {
        if (plan->axes[a].pass < 0)
            continue;
        int k = count++;
        for (; k && recipe->ordered &&
               recipe->axes[plan->axes[order[k - 1]].index].turn >
                   recipe->axes[plan->axes[a].index].turn;
             k--)
            order[k] = order[k - 1];
        order[k] = a;
    }
    if (!recipe->ordered && !plan->halves)
        choose_order(plan, drafts, family, order);
}

static cr_status plan_passes(cr_plan *plan, const cr_recipe *recipe, Arena *temporary,
                             Draft *drafts) {
    const int count = plan->pass_count;
    const bool stepwise = recipe->stepwise && is_integer(plan->type) && !plan->blends;
    /* A single pass has no kernel from one kind of byte to the other. */
    const bool bytes = !plan->blends && is_byte(plan->type) && is_byte(plan->out_type) &&
                       (count > 1 || plan->type == plan->out_type || recipe->gains);
    bool is_8_bit = stepwise ? plan->type == CR_U8 : bytes;
    int64_t taps = 0;
    for (int a = 0; a < plan->rank; a++)
        taps += plan->axes[a].pass < 0 ? 0 : drafts[a].widest;
    plan->rounds_each_pass = stepwise && !is_8_bit;
    if (taps > MAX_SINGLE_TAPS || plan->rounds_each_pass || recipe->wide)
        plan->float_type = CR_F64;
    settle_blend(plan);

    plan->halves = plan->tier && !plan->blends && !recipe->ordered && !stepwise && !plan->gains &&
                   !plan->bits && plan->floor == -INFINITY && only_halves(plan, drafts);

    int order[CR_MAX_RANK];
    order_passes(plan, recipe, drafts, is_8_bit ? PAIRED : float_family(plan), order);

    const bool scales_itself = !stepwise && !plan->blends && !recipe->gains;
    plan->takes_pivot = !plan->blends && is_integer(plan->type) && type_bytes(plan->type) == 8 &&
                        plan->out_type == plan->type && !plan->gains && !plan->bits && !stepwise &&
                        plan->floor == -INFINITY;
    for (int i = 0; i < count; i++) {
        const int a = order[i];
        const bool scales = scales_itself && i == count - 1;
        plan->takes_pivot = plan->takes_pivot && keeps_flat(&drafts[a].table, &plan->has_border);
        finish_table(&drafts[a].table, plan->cval, scales ? recipe->gain : 1,
                     scales ? recipe->offset : 0);
        if (skips_unread(plan, drafts, order, a))
            TRY(skip_unread_inputs(plan, &plan->axes[a], &drafts[a]));
    }
    if (scales_itself)
        plan->gains = plan->offsets = NULL;

    FixedPass fixed[CR_MAX_RANK];
    if (is_8_bit)
        TRY(choose_fixed(plan, recipe, temporary, drafts, order, fixed, &is_8_bit));
    for (int i = 0; i < count; i++) {
        Pass *pass = &plan->passes[i];
        *pass = (Pass){.axis = order[i], .shift = is_8_bit ? fixed[i].shift : 0};
        plan->axes[pass->axis].pass = i;
        Setting setting =
            setting_of(plan, drafts, order, i, is_8_bit ? PAIRED : float_family(plan));
        if (is_8_bit)
            setting.signature.arithmetic = fixed[i].arithmetic;
        if (plan->requantises)
            setting.signature.to = CR_I16;
        if (is_8_bit && stepwise)
            setting.signature.from = setting.signature.to = CR_U8;
        TRY(equip(plan, temporary, pass, &setting,
                  is_8_bit ? &fixed[i].table : &drafts[order[i]].table));
    }
    return CR_OK;
}

/* A plan that only picks samples copies them one by one, unless a byte shuffle is quicker. */
static cr_status plan_copy(cr_plan *plan, Arena *temporary, Draft *drafts) {
    double samples = 1, pixel = 1;
    for (int a = 0; a < plan->rank; a++)
        samples *= (double)plan->axes[a].out_length;
    int a = plan->rank - 1;
    for (; a > plan->row_axis && !plan->axes[a].map; a--)
        pixel *= (double)plan->axes[a].out_length;
    Axis *axis = &plan->axes[a], picked = *axis;
    const double one_by_one = axis->map ? 1.5 * samples / pixel : 0;
    plan->cycles = one_by_one + samples * (double)plan->out_item_bytes / 16;
    if (plan->is_outline || !axis->map || !plan->item_bytes || plan->type != plan->out_type ||
        plan->gains)
        return CR_OK;

    TRY(map_into_table(plan, axis, temporary, &drafts[a]));
    const Setting setting = {&drafts[a],
                             {COPY, CR_U8, CR_U8},
                             samples / pixel / (double)axis->out_length,
                             pixel * (double)plan->item_bytes,
                             true};
    if (setting.channels > 32 || (a > plan->row_axis && axis->extent > axis->out_length) ||
        choose_strategy(&setting, plan->tier).cycles >= one_by_one) {
        *axis = picked;
        return CR_OK;
    }
    axis->pass = plan->pass_count++;
    plan->cycles -= one_by_one;
    plan->output = (Buffer){.type = plan->type, .item_bytes = plan->item_bytes};
    plan->passes[0] = (Pass){.axis = a, .input = plan->output};
    return equip(plan, temporary, &plan->passes[0], &setting, &drafts[a].table);
}

static cr_status make_plan(cr_plan *plan, const cr_recipe *recipe, Arena *temporary) {
    Draft *drafts;
    TAKE(temporary, drafts, recipe->rank + 1);
    TRY(draft_axes(plan, recipe, temporary, drafts));
    if (recipe->gains || recipe->gain != 1 || recipe->offset != 0)
        TRY(keep_scaling(plan, recipe));
    if ((plan->type == CR_BYTES || plan->out_type == CR_BYTES) &&
        (plan->pass_count || plan->gains || plan->bits || plan->floor > -INFINITY ||
         plan->type != plan->out_type))
        return CR_NOT_NUMBERS;
    TAKE(&plan->arena, plan->passes, max_int(plan->pass_count, 1));
    if (plan->pass_count)
        TRY(plan_passes(plan, recipe, temporary, drafts));
    return finish_plan(plan, temporary, drafts);
}

cr_status finish_plan(cr_plan *plan, Arena *temporary, Draft *drafts) {
    if (!plan->pass_count)
        TRY(plan_copy(plan, temporary, drafts));
    double bytes = (double)plan->item_bytes, out_bytes = (double)plan->out_item_bytes;
    for (int a = 0; a < plan->rank; a++)
        bytes *= (double)plan->axes[a].extent, out_bytes *= (double)plan->axes[a].out_length;
    plan->outgrows_cache = bytes + out_bytes > LAST_CACHE_BYTES;
    if (plan->halves)
        plan->cycles = bytes / 24;
    if (plan->is_outline)
        return CR_OK;
    fuse_stages(plan);
    return choose_tiles(plan);
}

static cr_status create(const cr_recipe *recipe, const cr_tier *tier, bool is_outline,
                        cr_plan **created) {
    Arena own = {0};
    cr_plan *plan;
    TAKE(&own, plan, 1);
    const bool bytes = recipe->type == CR_BYTES;
    *plan = (cr_plan){
        .arena = own,
        .tier = tier,
        .is_outline = is_outline,
        .type = recipe->type,
        .out_type = recipe->out_type,
        .float_type =
            fits_float32(recipe->type) && fits_float32(recipe->out_type) ? CR_F32 : CR_F64,
        .item_bytes = bytes ? recipe->item_bytes : (size_t)type_bytes(recipe->type),
        .out_item_bytes = bytes ? recipe->item_bytes : (size_t)type_bytes(recipe->out_type),
        .cval = recipe->cval,
        .floor = recipe->floor,
        .bits = is_integer(recipe->type) && recipe->bits < 8 * type_bytes(recipe->type)
                    ? recipe->bits
                    : 0,
        .channel_axis = -1,
    };
    /* Scratch memory is warm, and enough for the tables of most images. */
    char *scratch = scratch_borrow(recipe->home, TEMPORARY_BYTES);
    Arena temporary = {.next = scratch, .left = scratch ? TEMPORARY_BYTES : 0};
    Watch watch = {recipe->interrupted, 0};
    temporary.watch = plan->arena.watch = &watch;
    const cr_status status = make_plan(plan, recipe, is_outline ? &plan->arena : &temporary);
    plan->arena.watch = NULL;
    arena_free(&temporary);
    if (scratch)
        scratch_return(recipe->home, scratch);
    if (status != CR_OK)
        cr_plan_destroy(plan);
    *created = status == CR_OK ? plan : NULL;
    return recipe->interrupted && !watch.interrupted ? CR_INTERRUPTED : status;
}

cr_status cr_plan_create(const cr_recipe *recipe, const cr_tier *tier, cr_plan **plan) {
    return create(recipe, tier, !tier, plan);
}

cr_status cr_plan_outline(const cr_recipe *recipe, const cr_tier *tier, cr_plan **outline) {
    return create(recipe, tier, true, outline);
}

void cr_plan_destroy(cr_plan *plan) {
    if (plan)
        arena_free(&(Arena){.chunks = plan->arena.chunks});
}

cr_summary cr_plan_summary(const cr_plan *plan) {
    const double threads = max_real(1, min_real(plan->cycles / CYCLES_PER_THREAD, CR_MAX_THREADS));
    return (cr_summary){plan->arena.bytes,           (int)threads,     plan->pass_count,
                        plan->takes_pivot,           plan->has_border, plan->blends,
                        plan->blend.least_weight > 0};
}

void cr_plan_describe(const cr_plan *plan, int index, char *text, size_t capacity) {
    static const char *const strategies[] = {"across", "gathered", "transposed"};
    static const char *const arithmetics[] = {"rounded",         "paired",  "paired wide",
                                              "float32",         "float64", "unfused float32",
                                              "unfused float64", "copy"};
    const Pass *pass = &plan->passes[index];
    snprintf(text, capacity, "axis %d: %s, %s", plan->axes[pass->axis].index,
             strategies[pass->strategy], arithmetics[pass->signature.arithmetic]);
}
