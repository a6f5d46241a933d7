#include "replay/measure.h"

#include "cost/model.h"
#include "replay/memory.h"
#include "replay/survey.h"

#include <malloc.h>

typedef struct {
    const Workload *workload;
    IndexVector queries; /* those of one cohort together */
    Requests *requests;  /* for each of them; equal within a cohort */
} Schedules;

/* Queries share results only if they are evaluated together. */
static Hash cohort_of(const Query *query) {
    Hash hash = schedule_hash(&query->schedule);
    return query_runs_alone(query) ? hash_combine(hash, hash_string(query->id)) : hash;
}

static int compare_cohorts(const void *left, const void *right, void *workload) {
    const Query *queries = ((const Workload *)workload)->queries.items;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = COMPARE(cohort_of(&queries[a]).low, cohort_of(&queries[b]).low);
    return order ? order : COMPARE(a, b);
}

static const Query *query_at(const Schedules *schedules, uint32_t position) {
    return &schedules->workload->queries.items[schedules->queries.items[position]];
}

static void run_request(Machine *machine, const Requests *requests, const QueryRequest *request,
                        uint32_t first, uint32_t end, bool shares) {
    for (uint32_t query = first; query < end; query++) {
        if (query == first || !shares) machine_set_clock(machine, request->clock);
        machine->memory->effort = 0;
        for (uint32_t j = 0; j < request->time_count; j++)
            rows_release(machine_read(machine, machine->program->outputs.items[query].step,
                                      moment_at(requests->times.items[request->first_time + j])));
    }
}

/* The first request builds all that the plan keeps, perhaps a month of windows at once. That
 * empties the caches, and the next request pays for sorting the blocks that it freed. A deployment
 * does neither, so of these two only the refreshes count. */
static uint32_t settling_requests(const Program *program) {
    for (uint32_t i = 0; i < program->steps.count; i++)
        if (program->steps.items[i]->is_kept) return 2;
    return 0;
}

static void run_cohort(Machine *machine, const Schedules *schedules, uint32_t first, uint32_t end,
                       bool shares) {
    const Requests *requests = &schedules->requests[first];
    Meter *meter = machine->memory->meter;
    double horizon = cost_model(COSTS_MEASURED, &schedules->workload->deployment).horizon_seconds;
    double rate = schedule_requests_per_second(&query_at(schedules, first)->schedule, horizon);
    meter->requests_per_second = 0;
    for (uint32_t i = settling_requests(machine->program); i-- > 0;)
        run_request(machine, requests, requests->list.items, first, end, shares);
    for (uint32_t i = 0; i < requests->list.count; i++) {
        const QueryRequest *request = &requests->list.items[i];
        meter->requests_per_second = rate / requests->list.count / request->share;
        run_request(machine, requests, request, first, end, shares);
    }
}

static StepWork *run_all(Replay *replay, const Program *whole, const Program *part,
                         const Dataset *data, const Schedules *schedules, bool shares) {
    Meter meter = {0};
    Machine machine = machine_open(replay, part, data, 0);
    machine.memory->meter = &meter;
    for (uint32_t first = 0, end = 0; first < schedules->queries.count; first = end) {
        while (end < schedules->queries.count && hash_equal(cohort_of(query_at(schedules, end)),
                                                            cohort_of(query_at(schedules, first))))
            end++;
        run_cohort(&machine, schedules, first, end, shares);
    }
    machine_close(&machine);
    return meter_finish(&meter, whole);
}

void measure_work(Verification *verification, const Dataset *samples, Span period, uint64_t seed) {
    /* Giving pages back and faulting them in again would take longer than most operators do. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    /* Otherwise one operator pays for joining up all the small blocks that others have freed. */
    mallopt(M_MXFAST, 0);
    Replay *replay = &verification->replay;
    Schedules schedules = {.workload = replay->workload};
    IndexVector *queries = &schedules.queries;
    for (uint32_t i = 0; i < replay->workload->queries.count; i++)
        if (verification->queries.outputs.items[i].step && verification->plan.outputs.items[i].step)
            VECTOR_PUSH(queries, i);
    if (queries->count)
        qsort_r(queries->items, queries->count, sizeof(uint32_t), compare_cohorts,
                (void *)replay->workload);
    /* The same seed puts all schedules at about one time, so that they read the same rows. */
    schedules.requests = ALLOCATE(Requests, queries->count);
    for (uint32_t i = 0; i < queries->count; i++)
        schedules.requests[i] = requests_choose(&query_at(&schedules, i)->schedule, period,
                                                SAMPLING_CONSECUTIVE, &(Random){seed});

    Program direct = program_part(&verification->queries, queries->items, queries->count);
    Program planned = program_part(&verification->plan, queries->items, queries->count);
    Dataset generated = {0};
    if (!samples)
        generated = generate_data(replay, &direct, &planned, schedules.requests,
                                  (DataRequest){.random = {seed}, .is_even = true});
    const Dataset *data = samples ? samples : &generated;
    verification->direct_work =
        run_all(replay, &verification->queries, &direct, data, &schedules, false);
    verification->plan_work =
        run_all(replay, &verification->plan, &planned, data, &schedules, true);

    dataset_free(&generated);
    program_release(&direct);
    program_release(&planned);
    for (uint32_t i = 0; i < queries->count; i++) requests_free(&schedules.requests[i]);
    free(schedules.requests);
    VECTOR_FREE(queries);
}
