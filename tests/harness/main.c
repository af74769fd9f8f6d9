/* Usage: harness [CASES [FIRST_SEED]]. `harness 1 SEED` repeats one case. */
#include <signal.h>
#include <unistd.h>

#include "harness.h"

enum { MAX_TIERS = 8, MAX_KINDS = 200, TEXT = 80, MAX_FAILURES = 10 };

/* The run in progress, for the report of a failure or a crash. */
static struct {
    uint64_t seed;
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

static int by_name(const void *a, const void *b) { return strcmp(a, b); }

static void print_counts(int tiers) {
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
    printf("FAILED: seed %llu on %s: %s\n", (unsigned long long)now.seed, cr_tier_name(now.tier),
           problem);
    print_case(now.c);
    if (!now.plan)
        return;
    print_layout("input", &now.input);
    print_layout("output", &now.output);
    printf("  threads %d\n", now.threads);
    for (int pass = 0; pass < cr_plan_summary(now.plan).passes; pass++) {
        char text[TEXT];
        cr_plan_describe(now.plan, pass, text, sizeof text);
        printf("  pass on %s\n", text);
    }
}

/* The process is lost anyway, so the handler may take the risk of printing. */
static void report_crash(int number) {
    if (now.c)
        report(strsignal(number));
    _exit(1);
}

/* Runs the current plan on new layouts. Returns a problem, or NULL. */
static const char *run(Placement placement, char *result, uint64_t *state) {
    const Case *c = now.c;
    const bool numbers = c->recipe.type != CR_BYTES;
    const int rank = c->recipe.rank;
    now.input = guarded_array(rank, c->shape, c->item_bytes, numbers, placement, state);
    now.output = guarded_array(rank, c->out_shape, c->out_item_bytes, numbers, placement, state);
    now.threads = one_in(state, 4) ? (int)between(state, 2, 5) : 1;
    fill_and_protect(&now.input, c->input);
    const cr_call call = {
        .input = {now.input.data, now.input.strides, now.input.swapped},
        .output = {now.output.data, now.output.strides, now.output.swapped},
        .threads = now.threads,
        .low = c->low,
        .high = c->high,
    };
    const char *problem = cr_plan_run(now.plan, &call) != CR_OK ? "the run failed"
                          : !drain(&now.output, result)         ? "wrote outside the output's items"
                                                                : NULL;
    free_guarded(&now.input);
    free_guarded(&now.output);
    return problem;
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
             load_sample(type, scalar + i * c->out_item_bytes, 0), expected->values[i]);
    return text;
}

static bool check_case(uint64_t seed, int tiers) {
    uint64_t state = now.seed = seed;
    Case c;
    draw_case(&c, &state);
    now.c = &c, now.tier = cr_tier_at(tiers - 1);
    const Expected expected = expected_result(&c);
    char *scalar = malloc(c.out_items * c.out_item_bytes);
    char *actual = malloc(c.out_items * c.out_item_bytes);

    const char *problem = NULL;
    for (int t = tiers - 1; t >= 0 && !problem; t--) { /* Scalar is the last. */
        cr_plan *plan;
        now.tier = cr_tier_at(t);
        if (cr_plan_create(&c.recipe, now.tier, &plan) == CR_OK)
            count_passes(now.plan = plan, t);
        else
            problem = "the recipe was refused";
        for (Placement placement = AT_START; placement <= AT_END && !problem; placement++) {
            char *result = t == tiers - 1 && placement == AT_START ? scalar : actual;
            problem = run(placement, result, &state);
            problem = problem ? problem : compare(&expected, scalar, result);
        }
        if (problem)
            report(problem);
        cr_plan_destroy(plan);
        now.plan = NULL;
    }
    now.c = NULL;
    free(scalar), free(actual), free(expected.values);
    free_case(&c);
    return !problem;
}

int main(int argc, char **argv) {
    const long cases = argc > 1 ? atol(argv[1]) : 2000;
    const uint64_t first = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
    if (cases < 1 || argc > 3) {
        fprintf(stderr, "usage: %s [CASES [FIRST_SEED]]\n", argv[0]);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    for (int i = 0; i < COUNT(crashes); i++)
        signal(crashes[i], report_crash);

    int tiers = 0, failures = 0;
    while (cr_tier_at(tiers))
        tiers++;
    long done = 0;
    for (; done < cases && failures < MAX_FAILURES; done++)
        failures += !check_case(first + done, tiers) || !special_case_agrees(first + done, tiers);
    if (argc <= 2)
        failures += !scratch_is_bounded(cr_tier_at(0));
    print_counts(tiers);
    printf("%ld cases, %d failed\n", done, failures);
    return failures > 0;
}
