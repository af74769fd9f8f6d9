/* Runs the random recipes of tests/harness through the CUDA target, against the scalar kernels.
 * Usage: harness CASES FIRST_SEED [SKIPPED_BARRIER] */
#include <sanitizer/asan_interface.h>

#include "../harness/harness.h"
#include "cuda_runtime_api.h"
#include "cyresample_cuda.h"

/* Device arrays are aligned and in native order. */
static Guarded device_array(int rank, const int64_t *shape, size_t item_bytes, cr_type type,
                            uint64_t *state) {
    for (;;) {
        const Placement placement = one_in(state, 2) ? AT_START : AT_END;
        const Guarded array = guarded_array(rank, shape, item_bytes, false, placement, state);
        uintptr_t steps = (uintptr_t)array.data;
        for (int a = 0; a < rank; a++)
            steps |= (uintptr_t)array.strides[a];
        if (type == CR_BYTES || steps % item_bytes == 0)
            return array;
        free_guarded(&array);
    }
}

/* An aligned load that passes an end of the array stays within a page, so no guard page sees it. */
static void poison_around(const Guarded *array) {
    const char *first = array->data, *end = first + array->item_bytes;
    for (int a = 0; a < array->rank; a++)
        *(array->strides[a] < 0 ? &first : &end) += array->strides[a] * (array->shape[a] - 1);
    ASAN_POISON_MEMORY_REGION(array->pages, first - array->pages);
    ASAN_POISON_MEMORY_REGION(end, array->pages + array->pages_bytes - end);
    (void)first, (void)end;
}

/* Makes the case's clamp what `clips` should come to. */
static void clamp_to_input(Case *c) {
    c->low = INFINITY, c->high = -INFINITY;
    for (int64_t i = 0; i < c->items; i++) {
        const double x = load_sample(c->recipe.type, c->input + i * c->item_bytes, c->recipe.bits);
        c->low = fmin(c->low, fmax(x, c->recipe.floor));
        c->high = fmax(c->high, fmax(x, c->recipe.floor));
    }
}

static const char *compare(const Case *c, const cr_cuda_call *call, const Guarded *output) {
    static char text[100];
    char *actual = malloc(c->out_items * c->out_item_bytes);
    char *scalar = malloc(c->out_items * c->out_item_bytes);
    const bool within = drain(output, actual);

    cr_plan *plan;
    cr_plan_create(&c->recipe, cr_tier_at(0), &plan);
    cr_plan_run(plan, &(cr_call){.input = call->input,
                                 .output = call->output,
                                 .threads = 1,
                                 .low = c->low,
                                 .high = c->high});
    cr_plan_destroy(plan);
    drain(output, scalar);

    const Expected expected = expected_result(c);
    const int64_t wrong = first_wrong(c, &expected, scalar, actual);
    snprintf(text, sizeof text, "item %lld is wrong", (long long)wrong);
    free(actual), free(scalar), free(expected.values);
    return !within ? "wrote outside the output's items" : wrong >= 0 ? text : NULL;
}

/* The plan is gone before its kernels run. Returns a problem, or NULL. */
static const char *run(const Case *c, cr_cuda_call *call, const Guarded *input, bool batched,
                       bool *taken) {
    cr_plan *plan;
    cr_cuda_plan *packed;
    if (cr_plan_create(&c->recipe, NULL, &plan) != CR_OK || cr_cuda_plan_create(plan, &packed))
        return "the recipe was refused";
    int error = cudaSuccess;
    if ((*taken = cr_cuda_takes(packed, call))) {
        call->scratch = malloc(cr_cuda_scratch_bytes(packed, call));
        poison_around(input);
        error = batched
                    ? cr_cuda_run_batch(&(cr_cuda_job){packed, call}, 1, call->device, call->stream)
                    : (int)cudaErrorNotSupported;
        if (error == cudaErrorNotSupported)
            error = cr_cuda_run(packed, call);
    }
    cr_cuda_plan_destroy(packed);
    cr_plan_destroy(plan);
    cudaSetDevice(call->device);
    cudaStreamSynchronize(call->stream);
    cudaSetDevice(0);
    ASAN_UNPOISON_MEMORY_REGION(input->pages, input->pages_bytes);
    free(call->scratch);
    return error ? cr_cuda_error_name(error) : NULL;
}

static bool check_on_cuda(uint64_t seed, int *checked) {
    uint64_t state = seed;
    Case c;
    draw_case(&c, &state);
    const cr_recipe *r = &c.recipe;
    const Guarded input = device_array(r->rank, c.shape, c.item_bytes, r->type, &state);
    const Guarded output =
        device_array(r->rank, c.out_shape, c.out_item_bytes, r->out_type, &state);
    fill_and_protect(&input, c.input);
    cr_cuda_call call = {
        .input = {input.data, input.strides, false},
        .output = {output.data, output.strides, false},
        .low = c.low,
        .high = c.high,
        .gain = 1,
        .cval = NAN,
        .stream = cudaStreamPerThread,
    };
    call.device = one_in(&state, 4);
    call.clips = !c.copies && !c.has_nans && isinf(c.low) && c.items < 3000 && one_in(&state, 4);
    if (call.clips)
        clamp_to_input(&c);

    bool taken = false;
    const bool batched = !c.copies && one_in(&state, 4);
    const char *problem = run(&c, &call, &input, batched, &taken);
    problem = problem || !taken ? problem : compare(&c, &call, &output);
    *checked += taken;
    if (problem) {
        printf("FAILED: seed %llu: %s\n", (unsigned long long)seed, problem);
        print_case(&c);
        print_layout("input", &input);
        print_layout("output", &output);
    }
    free_guarded(&input);
    free_guarded(&output);
    free_case(&c);
    return !problem;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fprintf(stderr, "usage: %s CASES FIRST_SEED [SKIPPED_BARRIER]\n", argv[0]);
        return 2;
    }
    emulation.skipped_barrier = argc > 3 ? atoi(argv[3]) : 0;
    int checked = 0, failures = 0;
    for (long i = 0; i < atol(argv[1]) && failures < 5; i++)
        failures += !check_on_cuda(strtoull(argv[2], NULL, 10) + i, &checked);
    emulated_stop();
    const int *launches = emulation.launches;
    printf("checked %d\nwithout barriers %d\ndown first %d\nalong first %d\nextremes %d\n", checked,
           launches[0], launches[1], launches[2], launches[8]);
    return failures || emulation.live_allocations;
}
