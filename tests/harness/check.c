/* One case on every tier, in arrays that lie between guard pages. */
#include "harness.h"

enum { MAX_TIERS = 8, MAX_KINDS = 200, TEXT = 80 };

/* The run in progress, for the report of a failure or a crash. */
static struct {
    const char *title;
    const Case *c;
    const cr_tier *tier;
    const cr_plan *plan;
    Guarded input, output;
    int threads;
} now;

/* How often each tier ran each kind of pass. */
static struct {
    char name[TEXT];
    int runs[MAX_TIERS];
} kinds[MAX_KINDS];

static void count_passes(const cr_plan *plan, int tier) {
    for (int pass = 0; pass < cr_plan_summary(plan).passes; pass++) {
        char text[TEXT];
        cr_plan_describe(plan, pass, text, sizeof text);
        const char *name = strchr(text, ':') ? strchr(text, ':') + 2 : text;
        int k = 0;
        while (k < MAX_KINDS - 1 && kinds[k].name[0] && strcmp(kinds[k].name, name))
            k++;
        strcpy(kinds[k].name, name);
        kinds[k].runs[tier]++;
    }
}

static int count_tiers(void) {
    int tiers = 0;
    while (cr_tier_at(tiers))
        tiers++;
    return tiers;
}

static int by_name(const void *a, const void *b) { return strcmp(a, b); }

void print_counts(void) {
    const int tiers = count_tiers();
    qsort(kinds, MAX_KINDS, sizeof *kinds, by_name);
    printf("%-40s", "passes checked");
    for (int t = 0; t < tiers; t++)
        printf("%8s", cr_tier_name(cr_tier_at(t)));
    for (int k = 0; k < MAX_KINDS; k++) {
        if (!kinds[k].name[0])
            continue;
        printf("\n%-40s", kinds[k].name);
        for (int t = 0; t < tiers; t++)
            printf("%8d", kinds[k].runs[t]);
    }
    printf("\n");
}

static void report(const char *problem) {
    printf("FAILED: %s on %s: %s\n", now.title, cr_tier_name(now.tier), problem);
    print_case(now.c);
    if (!now.threads)
        return;
    print_layout("input", &now.input);
    print_layout("output", &now.output);
    printf("  threads %d\n", now.threads);
    for (int pass = 0; now.plan && pass < cr_plan_summary(now.plan).passes; pass++) {
        char text[TEXT];
        cr_plan_describe(now.plan, pass, text, sizeof text);
        printf("  pass on %s\n", text);
    }
}

void report_crash(const char *problem) {
    if (now.c)
        report(problem);
}

/* Runs the current case on new layouts. The result is the output, and then any mask. Returns a
 * problem, or NULL. */
static const char *run(Placement placement, char *result, uint64_t *state) {
    const Case *c = now.c;
    const bool numbers = c->recipe.type != CR_BYTES;
    const int rank = c->recipe.rank;
    now.input = guarded_array(rank, c->shape, c->item_bytes, numbers, placement, state);
    now.output = guarded_array(rank, c->out_shape, c->out_item_bytes, numbers, placement, state);
    now.threads = one_in(state, 4) ? (int)between(state, 2, 5) : 1;
    fill_and_protect(&now.input, c->input);
    cr_call call = call_for(c, as_array(&now.input), as_array(&now.output), now.threads);
    Guarded masks[2];
    if (c->mask) {
        masks[0] = guarded_array(rank, c->shape, 1, false, placement, state);
        masks[1] = guarded_array(rank, c->out_shape, 1, false, placement, state);
        fill_and_protect(&masks[0], c->mask);
        call.input_mask = as_array(&masks[0]), call.output_mask = as_array(&masks[1]);
    }
    const cr_status status = attempt(c, now.tier, now.plan, &call);
    bool contained = drain(&now.output, result);
    if (c->mask) {
        contained &= drain(&masks[1], result + c->out_items * c->out_item_bytes);
        free_guarded(&masks[0]), free_guarded(&masks[1]);
    }
    free_guarded(&now.input), free_guarded(&now.output);
    return status != CR_OK ? "the run failed"
           : contained     ? NULL
                           : "wrote outside the output's items";
}

static const char *compare(const Expected *expected, const char *scalar, const char *actual) {
    static char text[2 * TEXT];
    const Case *c = now.c;
    const int64_t i = first_wrong(c, expected, scalar, actual);
    if (i < 0)
        return NULL;
    const cr_type type = c->recipe.out_type;
    if (type == CR_BYTES)
        return "the copy differs from scalar's";
    snprintf(text, sizeof text, "item %lld is %.17g; scalar gives %.17g, the matrices %.17g",
             (long long)i, load_sample(type, actual + i * c->out_item_bytes, 0),
             load_sample(type, scalar + i * c->out_item_bytes, 0),
             expected->values ? expected->values[i] : NAN);
    return text;
}

/* Of the results, the first is scalar's and the other two take this tier's. */
static const char *check_tier(const Expected *expected, char *results[3], size_t bytes,
                              bool is_scalar, uint64_t *state) {
    for (Placement placement = AT_START; placement <= AT_END; placement++) {
        char *result = results[1 + placement];
        const char *problem = run(placement, result, state);
        if (is_scalar && placement == AT_START)
            memcpy(results[0], result, bytes);
        if (problem || (problem = compare(expected, results[0], result)))
            return problem;
    }
    if (!same_result(now.c, results[1], results[2]))
        return "the result depends on the layout or the threads";
    const char *problem =
        one_in(state, 2) ? check_windows(now.c, now.tier, results[1], state) : NULL;
    if (problem)
        return problem;
    return one_in(state, 24) ? stress(now.c, now.tier, results[1], state) : NULL;
}

bool check_case(const char *title, Kind kind, uint64_t *state) {
    const int scalar = count_tiers() - 1;
    Case c;
    draw_kind(&c, kind, state);
    now.title = title, now.c = &c, now.tier = cr_tier_at(scalar);
    const Expected expected = expected_result(&c);
    const size_t bytes = c.out_items * (c.out_item_bytes + !!c.mask);
    char *results[3] = {malloc(bytes), malloc(bytes), malloc(bytes)};

    const char *problem = NULL;
    for (int t = scalar; t >= 0 && !problem; t--) {
        cr_plan *plan = NULL;
        now.tier = cr_tier_at(t), now.threads = 0;
        const cr_status status = kind == VOTE ? CR_OK : cr_plan_create(&c.recipe, now.tier, &plan);
        if (status == CR_BAD_WEIGHTS && kind == EXTREME && t == scalar)
            break; /* A distorted kernel may deserve it. */
        if ((now.plan = plan))
            count_passes(plan, t);
        problem = status != CR_OK ? "the recipe was refused"
                                  : check_tier(&expected, results, bytes, t == scalar, state);
        if (problem)
            report(problem);
        cr_plan_destroy(plan);
        now.plan = NULL;
    }
    now.c = NULL;
    free(results[0]), free(results[1]), free(results[2]), free(expected.values);
    free_case(&c);
    return !problem;
}
