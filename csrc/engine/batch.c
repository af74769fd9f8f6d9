/* Many plans at once. Small jobs go one to a thread, which spares them the cost of being cut up. */
#include <stdatomic.h>

#include "../plan/plan.h"
#include "../system/system.h"

enum {
    PLANS_PER_THREAD = 2,
    CYCLES_PER_HELPER = 120000,
    JOBS_PER_THREAD = 4, /* with fewer, threads would wait too long for the last */
};

typedef struct Batch {
    cr_job *jobs;
    int64_t count;
    void (*act)(const struct Batch *batch, cr_job *job, int index);
    const cr_tier *tier;
    bool (*interrupted)(void);
    atomic_int_fast64_t next;
    atomic_bool abandoned;
} Batch;

static void work(void *context, int index) {
    Batch *batch = context;
    Watch watch = {index ? NULL : batch->interrupted, 0};
    for (int64_t i; !batch->abandoned && (i = atomic_fetch_add(&batch->next, 1)) < batch->count;) {
        batch->act(batch, &batch->jobs[i], index);
        if (batch->jobs[i].status == CR_INTERRUPTED || watch_fires(&watch))
            batch->abandoned = true;
    }
}

static cr_status share(Batch *batch, int64_t threads) {
    pool_run((int)max_int(min_int(threads, batch->count), 1), work, NULL, batch);
    return batch->abandoned ? CR_INTERRUPTED : CR_OK;
}

static void create(const Batch *batch, cr_job *job, int index) {
    cr_recipe recipe = *job->recipe;
    recipe.home = index;
    job->status = cr_plan_create(&recipe, batch->tier, &job->plan);
}

cr_status cr_batch_create(cr_job *jobs, int64_t count, const cr_tier *tier, int threads,
                          bool (*interrupted)(void)) {
    Batch batch = {jobs, count, create, tier, interrupted, 0, false};
    return share(&batch, min_int(threads, count / PLANS_PER_THREAD));
}

static void run(const Batch *batch, cr_job *job, int index) {
    job->call.interrupted = index ? NULL : batch->interrupted;
    job->call.home = index;
    job->status = cr_plan_run(job->plan, &job->call);
}

static void run_if_small(const Batch *batch, cr_job *job, int index) {
    if (job->call.threads == 1)
        run(batch, job, index);
}

/* A job is cut up if that keeps more threads busy than a batch of such jobs would. */
static int threads_for(const cr_plan *plan, double all_cycles, int threads) {
    const int useful = (int)min_int(cr_plan_summary(plan).useful_threads, threads);
    const int enough_jobs = useful == threads ? JOBS_PER_THREAD * threads : useful;
    return all_cycles < enough_jobs * plan->cycles ? useful : 1;
}

cr_status cr_batch_run(cr_job *jobs, int64_t count, int threads, bool (*interrupted)(void)) {
    Batch batch = {jobs, count, run_if_small, NULL, interrupted, 0, false};
    double all_cycles = 0, small_cycles = 0;
    for (int64_t i = 0; i < count; i++)
        all_cycles += jobs[i].plan->cycles;
    for (cr_job *job = jobs; job < jobs + count; job++) {
        job->call.threads = threads_for(job->plan, all_cycles, threads);
        job->status = CR_OK;
        if (job->call.threads == 1)
            small_cycles += job->plan->cycles;
        else
            run(&batch, job, 0);
        TRY(job->status);
    }
    TRY(share(&batch, (int64_t)min_real(small_cycles / CYCLES_PER_HELPER, threads)));
    for (int64_t i = 0; i < count; i++)
        TRY(jobs[i].status);
    return CR_OK;
}
