/* A window of an outline, run from only the inputs that it reads, has the bits of the whole. */
#include "harness.h"

typedef struct {
    char *items; /* in C order */
    int64_t shape[MAX_AXES];
    size_t item_bytes;
} Block;

static size_t bytes_of(const Block *block, int rank) {
    size_t bytes = block->item_bytes;
    for (int a = 0; a < rank; a++)
        bytes *= (size_t)block->shape[a];
    return bytes;
}

/* The inputs or the outputs of a window, from all of them. */
static Block cut(const Block *whole, int rank, const cr_window_axis *axes, bool inputs) {
    Block part = *whole;
    for (int a = 0; a < rank; a++)
        part.shape[a] = inputs && axes[a].held ? axes[a].held_count : axes[a].count;
    const size_t bytes = bytes_of(&part, rank);
    part.items = malloc(bytes);
    for (size_t done = 0; done < bytes; done += part.item_bytes) {
        int64_t rest = (int64_t)(done / part.item_bytes), offset = 0, stride = 1;
        for (int a = rank - 1; a >= 0; rest /= part.shape[a], stride *= whole->shape[a--]) {
            const int64_t i = rest % part.shape[a];
            offset += stride * (inputs && axes[a].held ? axes[a].held[i] : axes[a].start + i);
        }
        memcpy(part.items + done, whole->items + offset * part.item_bytes, part.item_bytes);
    }
    return part;
}

/* Fills in `to`, and destroys the plan. */
static bool run_once(const Case *c, cr_plan *plan, bool clamps, const Block *from, Block *to,
                     uint64_t *state) {
    const int rank = c->recipe.rank;
    const bool swaps = c->recipe.type != CR_BYTES;
    const Placement placement = one_in(state, 2) ? AT_START : AT_END;
    const Guarded input =
        guarded_array(rank, from->shape, from->item_bytes, swaps, placement, state);
    const Guarded output = guarded_array(rank, to->shape, to->item_bytes, swaps, placement, state);
    fill_and_protect(&input, from->items);
    cr_call call = call_for(c, as_array(&input), as_array(&output), 1);
    if (!clamps)
        call.low = -INFINITY, call.high = INFINITY;
    const bool ran = plan && cr_plan_run(plan, &call) == CR_OK;
    const bool sound = drain(&output, to->items = malloc(bytes_of(to, rank))) && ran;
    free_guarded(&input), free_guarded(&output);
    cr_plan_destroy(plan);
    return sound;
}

/* Some outputs, and their inputs with or without others among them. */
static cr_window_axis draw_axis(const Case *c, const cr_plan *outline, int a, uint64_t *state) {
    const int64_t source = c->shape[a], length = c->out_shape[a];
    if (c->recipe.alpha && a == c->recipe.rank - 1)
        return (cr_window_axis){.count = length};
    cr_window_axis axis = {.start = one_in(state, 3) ? 0 : between(state, 0, length - 1)};
    axis.count = one_in(state, 3) ? length - axis.start : between(state, 1, length - axis.start);
    if (!c->axes[a].stage_count)
        return axis;
    int64_t *starts = malloc(2 * length * sizeof *starts), *counts = starts + length;
    int64_t *held = calloc(source, sizeof *held);
    cr_outline_reads(outline, a, starts, counts);
    for (int64_t o = axis.start; o < axis.start + axis.count; o++)
        for (int64_t k = 0; k < counts[o]; k++)
            held[(starts[o] + k) % source] = 1;
    const bool generous = one_in(state, 3);
    for (int64_t i = 0; i < source; i++)
        if (held[i] || (generous && !one_in(state, 8)))
            held[axis.held_count++] = i;
    free(starts);
    axis.held = held;
    return axis;
}

/* Replaces the inputs of a window by its outputs, all at once if there are no steps. */
static bool run_window(const Case *c, const cr_plan *outline, const cr_window_axis *axes,
                       const cr_step *steps, int count, Block *block, uint64_t *state) {
    bool sound = true;
    for (int s = count ? 0 : -1; s < count && sound; s++) {
        cr_window_axis now[MAX_AXES];
        Block next = {.item_bytes =
                          s < count - 1 ? (size_t)TYPES[steps[s].type].bytes : c->out_item_bytes};
        for (int a = 0; a < c->recipe.rank; a++) {
            int turn = count ? 0 : -1;
            for (int k = 0; k < count; k++)
                turn = steps[k].axis == a ? k : turn;
            now[a] = turn == s ? axes[a] : (cr_window_axis){axes[a].start, block->shape[a], 0, 0};
            next.shape[a] = now[a].count;
        }
        cr_plan *plan = NULL;
        cr_plan_window(outline, now, s, &plan);
        sound = run_once(c, plan, s == count - 1, block, &next, state);
        free(block->items);
        *block = next;
    }
    return sound;
}

/* The sign of a NaN or of a zero depends on the kernel. */
static bool same(const Case *c, const Block *a, const Block *b) {
    const cr_type type = c->recipe.out_type;
    for (size_t i = 0; i < bytes_of(a, c->recipe.rank); i += a->item_bytes) {
        if (!memcmp(a->items + i, b->items + i, a->item_bytes))
            continue;
        if (type == CR_BYTES || TYPES[type].integer)
            return false;
        const double x = load_sample(type, a->items + i, 0), y = load_sample(type, b->items + i, 0);
        if (x != y && !(isnan(x) && isnan(y)))
            return false;
    }
    return true;
}

const char *check_windows(const Case *c, const cr_tier *tier, char *wanted, uint64_t *state) {
    if (c->kind == VOTE || c->mask)
        return NULL;
    const int rank = c->recipe.rank;
    Block input = {.items = c->input, .item_bytes = c->item_bytes},
          whole = {.items = wanted, .item_bytes = c->out_item_bytes};
    memcpy(input.shape, c->shape, sizeof c->shape);
    memcpy(whole.shape, c->out_shape, sizeof c->shape);
    cr_plan *outline;
    if (cr_plan_outline(&c->recipe, tier, &outline) != CR_OK)
        return "the outline was refused";

    cr_window_axis axes[MAX_AXES];
    cr_step steps[MAX_AXES];
    for (int a = 0; a < rank; a++)
        axes[a] = draw_axis(c, outline, a, state);
    Block part = cut(&input, rank, axes, true), expected = cut(&whole, rank, axes, false);
    /* Between the steps of an extreme case there could be gigabytes. */
    const int count = c->kind != EXTREME && one_in(state, 2) ? cr_outline_steps(outline, steps) : 0;
    const bool agrees =
        run_window(c, outline, axes, steps, count, &part, state) && same(c, &expected, &part);
    free(part.items), free(expected.items);
    for (int a = 0; a < rank; a++)
        free((void *)axes[a].held);
    cr_plan_destroy(outline);
    return agrees ? NULL : count ? "a window in steps differs" : "a window differs";
}
