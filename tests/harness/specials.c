/* Kernels that random recipes seldom or never reach: halvings, blends and votes. Their results are
 * integers, and every tier must give scalar's. The Python tests check the values themselves. */
#include "harness.h"

enum { RANK = 4 };

typedef enum { HALVING, BLEND, VOTE } Kind;

typedef struct {
    Kind kind;
    int64_t shape[RANK], out_shape[RANK];
    cr_stage stages[RANK];
    cr_axis axes[RANK];
    cr_vote_axis vote_axes[RANK];
    cr_recipe recipe;
} Special;

static void draw_special(Special *s, uint64_t *state) {
    *s = (Special){.kind = (Kind)between(state, HALVING, VOTE)};
    const bool halves = s->kind == HALVING || (s->kind == VOTE && one_in(state, 2));
    const cr_type widest = s->kind == VOTE ? CR_I64 : s->kind == HALVING ? CR_I16 : CR_U8;
    const cr_type type = (cr_type)between(state, CR_U8, widest);
    for (int a = 0; a < RANK; a++) {
        const int64_t most = a == RANK - 2 ? 150 : 4;
        const bool resized = a < RANK - 1 && (a == RANK - 2 || !one_in(state, 3));
        const int64_t length = s->out_shape[a] = between(state, 1, most);
        s->shape[a] = !resized ? length : halves ? 2 * length : between(state, 1, most);
        s->stages[a] = centred_stage(s->shape[a], length, halves ? "area" : "linear", 1);
        s->axes[a] = (cr_axis){s->shape[a], resized, &s->stages[a], 0};
        s->vote_axes[a] = (cr_vote_axis){s->shape[a], length, 0, length};
    }
    s->recipe = (cr_recipe){.rank = RANK,
                            .axes = s->axes,
                            .type = type,
                            .out_type = type,
                            .gain = 1,
                            .floor = -INFINITY};
    if (s->kind == BLEND) {
        s->recipe.white = one_in(state, 2) ? 255 : 0;
        s->recipe.alpha = s->shape[RANK - 1] > 1 && one_in(state, 2);
        s->recipe.missing = !s->recipe.alpha && one_in(state, 2) ? CR_OMIT_SIGNED : CR_PROPAGATE;
    }
}

static size_t bytes_of(const int64_t *shape, size_t bytes) {
    for (int a = 0; a < RANK; a++)
        bytes *= (size_t)shape[a];
    return bytes;
}

static bool run_special(const Special *s, const cr_tier *tier, const char *input, char *result,
                        uint64_t *state) {
    const size_t item = (size_t)TYPES[s->recipe.type].bytes;
    const Placement placement = one_in(state, 2) ? AT_START : AT_END;
    const Guarded from = guarded_array(RANK, s->shape, item, true, placement, state);
    const Guarded to = guarded_array(RANK, s->out_shape, item, true, placement, state);
    fill_and_protect(&from, input);
    const cr_call call = {.input = {from.data, from.strides, from.swapped},
                          .output = {to.data, to.strides, to.swapped},
                          .threads = (int)between(state, 1, 2),
                          .low = -INFINITY,
                          .high = INFINITY};
    cr_plan *plan = NULL;
    cr_status status = s->kind == VOTE ? cr_vote(tier, s->recipe.type, RANK, s->vote_axes, &call)
                                       : cr_plan_create(&s->recipe, tier, &plan);
    if (plan)
        status = cr_plan_run(plan, &call);
    cr_plan_destroy(plan);
    const bool sound = drain(&to, result) && status == CR_OK;
    free_guarded(&from), free_guarded(&to);
    return sound;
}

bool special_case_agrees(uint64_t seed, int tiers) {
    uint64_t state = ~seed;
    Special s;
    draw_special(&s, &state);
    const size_t item = (size_t)TYPES[s.recipe.type].bytes;
    const size_t bytes = bytes_of(s.shape, item), out_bytes = bytes_of(s.out_shape, item);
    char *input = malloc(bytes), *scalar = malloc(out_bytes), *result = malloc(out_bytes);
    /* A vote needs ids that repeat. */
    const uint64_t ids[3] = {next_bits(&state), one_in(&state, 2) ? next_bits(&state) : 1, 0};
    for (size_t i = 0; i < bytes; i += item) {
        const uint64_t bits = next_bits(&state);
        memcpy(input + i, s.kind == VOTE ? &ids[bits % 3] : &bits, item);
    }
    bool agrees = run_special(&s, cr_tier_at(tiers - 1), input, scalar, &state);
    for (int t = 0; agrees && t < tiers; t++)
        agrees = run_special(&s, cr_tier_at(t), input, result, &state) &&
                 !memcmp(result, scalar, out_bytes);
    if (!agrees)
        printf("FAILED: seed %llu, special case of kind %d\n", (unsigned long long)seed, s.kind);
    free(input), free(scalar), free(result);
    return agrees;
}
