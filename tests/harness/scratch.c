/* A run's memory does not grow with its arrays. The arrays here have strides of 0, so they can be
 * far larger than memory, and each run is interrupted as soon as it allows. */
#include "harness.h"

enum { PROMISED_BYTES = 32 << 20 };

static bool at_once(void) { return true; }

static const struct {
    cr_type type;
    int64_t shape[3], out_shape[3];
} JOBS[] = {
    {CR_U8, {100000, 100000, 3}, {30001, 30001, 3}},
    {CR_U8, {100000, 100000, 3}, {2, 2, 3}},
    {CR_F64, {50000, 200000, 1}, {100, 200000, 1}},
    {CR_F16, {1000000, 1, 64}, {8, 1, 64}},
    {CR_U16, {4000, 4000, 4000}, {37, 41, 43}},
    {CR_F32, {300, 300, 300}, {4000, 4000, 4000}},
    {CR_F16, {100, 100, 20000000}, {45, 170, 20000000}},
};

bool scratch_is_bounded(const cr_tier *tier) {
    bool bounded = true;
    for (int j = 0; j < COUNT(JOBS); j++) {
        cr_stage stages[3];
        cr_axis axes[3];
        for (int a = 0; a < 3; a++) {
            const int64_t n = JOBS[j].shape[a], m = JOBS[j].out_shape[a];
            stages[a] = centred_stage(n, m, "linear", 1);
            axes[a] = (cr_axis){.length = n, .stage_count = n != m, .stages = &stages[a]};
        }
        const cr_type type = JOBS[j].type;
        const cr_recipe recipe = {
            .rank = 3, .axes = axes, .type = type, .out_type = type, .gain = 1, .floor = -INFINITY};
        static const ptrdiff_t strides[3];
        double input = 0, output;
        const cr_call call = {
            .input = {&input, strides, false},
            .output = {&output, strides, false},
            .threads = 1,
            .low = -INFINITY,
            .high = INFINITY,
            .interrupted = at_once,
        };

        cr_plan *plan;
        cr_status status = cr_plan_create(&recipe, tier, &plan);
        bytes_allocated();
        if (status == CR_OK)
            status = cr_plan_run(plan, &call);
        const size_t allocated = bytes_allocated();
        if (status != CR_INTERRUPTED || allocated > PROMISED_BYTES) {
            printf("FAILED: huge job %d on %s: status %d, %zu bytes of scratch\n", j,
                   cr_tier_name(tier), status, allocated);
            bounded = false;
        }
        cr_plan_destroy(plan);
    }
    return bounded;
}
