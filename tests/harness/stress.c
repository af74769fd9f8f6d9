/* A case that has passed runs again: short of memory, in a batch, and from several threads. */
#include <pthread.h>

#include "harness.h"

enum { COPIES = 5 };

typedef struct {
    const Case *c;
    const cr_tier *tier;
    const cr_plan *plan; /* or NULL */
    ptrdiff_t strides[4][MAX_AXES];
    cr_call call;
    cr_status status;
} Caller;

cr_call call_for(const Case *c, cr_array input, cr_array output, int threads) {
    return (cr_call){
        .input = input, .output = output, .threads = threads, .low = c->low, .high = c->high};
}

cr_status attempt(const Case *c, const cr_tier *tier, const cr_plan *plan, const cr_call *call) {
    if (c->kind == VOTE)
        return cr_vote(tier, c->recipe.type, c->recipe.rank, c->vote_axes, call);
    cr_plan *own = NULL;
    cr_status status = plan ? CR_OK : cr_plan_create(&c->recipe, tier, &own);
    if (status == CR_OK)
        status = cr_plan_run(plan ? plan : own, call);
    cr_plan_destroy(own);
    return status;
}

static cr_array in_c_order(void *data, const Case *c, const int64_t *shape, size_t item_bytes,
                           ptrdiff_t *strides) {
    for (int a = c->recipe.rank - 1; a >= 0; item_bytes *= shape[a--])
        strides[a] = (ptrdiff_t)item_bytes;
    return (cr_array){data, strides, false};
}

static size_t result_bytes(const Case *c) { return c->out_items * (c->out_item_bytes + !!c->mask); }

static void prepare(Caller *caller, const Case *c, const cr_tier *tier, int threads) {
    *caller = (Caller){.c = c, .tier = tier};
    char *result = calloc(result_bytes(c), 1);
    cr_call *call = &caller->call;
    *call = call_for(c, in_c_order(c->input, c, c->shape, c->item_bytes, caller->strides[0]),
                     in_c_order(result, c, c->out_shape, c->out_item_bytes, caller->strides[1]),
                     threads);
    if (c->mask) {
        call->input_mask = in_c_order(c->mask, c, c->shape, 1, caller->strides[2]);
        call->output_mask = in_c_order(result + c->out_items * c->out_item_bytes, c, c->out_shape,
                                       1, caller->strides[3]);
    }
}

/* Whether each has the wanted result. They are left ready for another turn. */
static bool all_gave(Caller *callers, int count, const char *wanted) {
    bool right = true;
    for (Caller *caller = callers; caller < callers + count; caller++) {
        right &=
            caller->status == CR_OK && same_result(caller->c, caller->call.output.data, wanted);
        memset(caller->call.output.data, 0, result_bytes(caller->c));
    }
    return right;
}

static void *call_alone(void *context) {
    Caller *caller = context;
    caller->status = attempt(caller->c, caller->tier, caller->plan, &caller->call);
    return NULL;
}

static void call_as_batch(Caller *callers, int count) {
    cr_job jobs[COPIES];
    for (int i = 0; i < count; i++)
        jobs[i] = (cr_job){.recipe = &callers->c->recipe, .call = callers[i].call};
    cr_status status = cr_batch_create(jobs, count, callers->tier, callers->call.threads, NULL);
    for (int i = 0; i < count && status == CR_OK; i++)
        status = jobs[i].status;
    if (status == CR_OK)
        status = cr_batch_run(jobs, count, callers->call.threads, NULL);
    for (int i = 0; i < count; i++) {
        callers[i].status = status;
        cr_plan_destroy(jobs[i].plan);
    }
}

/* Each site fails in turn. The call may get by without, and LeakSanitizer sees what it drops. */
static bool survives_refusals(Caller *callers, int count, const char *wanted) {
    for (bool first = true, refused = true; refused; first = false) {
        refuse_at_new_site(first);
        if (count > 1)
            call_as_batch(callers, count);
        else
            call_alone(callers);
        refused = was_refused();
        if (!all_gave(callers, count, wanted) && !(refused && callers->status == CR_NO_MEMORY))
            return false;
    }
    return true;
}

/* Some share a plan, and the others make their own. */
static bool agree_at_once(Caller *callers, int count, const char *wanted) {
    cr_plan *plan = NULL;
    if (callers->c->kind != VOTE)
        cr_plan_create(&callers->c->recipe, callers->tier, &plan);
    pthread_t threads[COPIES];
    for (int i = 0; i < count; i++) {
        callers[i].plan = i < 3 ? plan : NULL;
        if (pthread_create(&threads[i], NULL, call_alone, &callers[i]))
            abort();
    }
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    cr_plan_destroy(plan);
    return all_gave(callers, count, wanted);
}

const char *stress(const Case *c, const cr_tier *tier, const char *wanted, uint64_t *state) {
    const int count = (int)between(state, 2, COPIES), threads = (int)between(state, 1, 6);
    const bool batched = c->kind != VOTE && one_in(state, 2);
    Caller callers[COPIES];
    for (int i = 0; i < count; i++)
        prepare(&callers[i], c, tier, threads);
    const char *problem = !survives_refusals(callers, batched ? count : 1, wanted)
                              ? "a wrong result or status, short of memory or in a batch"
                          : !agree_at_once(callers, count, wanted)
                              ? "a wrong result from several callers at once"
                              : NULL;
    for (int i = 0; i < count; i++)
        free(callers[i].call.output.data);
    return problem;
}
