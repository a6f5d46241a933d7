#include "workload/check.h"

/* Wider than any reader's limits, and narrow enough for sums and products not to overflow. */
#define LARGEST_TIME_MS (INT64_C(1) << 55)
#define LARGEST_AMOUNT 1e30

static bool is_time(int64_t time) { return time >= -LARGEST_TIME_MS && time <= LARGEST_TIME_MS; }
static bool is_duration(int64_t duration) { return duration >= 0 && is_time(duration); }
static bool is_amount(double amount) { return amount >= 0 && amount <= LARGEST_AMOUNT; }
static bool is_share(double share) { return share >= 0 && share <= 1; }

static bool schedule_is_sound(const Schedule *schedule) {
    for (uint32_t i = 0; i < schedule->time_count; i++)
        TRY(is_time(schedule->times[i]) && (i == 0 || schedule->times[i - 1] < schedule->times[i]));
    bool repeats = schedule->kind == SCHEDULE_INTERVAL || schedule->has_phase;
    return is_duration(schedule->interval_ms) && (schedule->interval_ms || !repeats) &&
           (schedule->time_count || schedule->kind != SCHEDULE_TIMES) &&
           is_duration(schedule->step_ms) && is_duration(schedule->span_ms) &&
           (schedule->step_ms || !schedule->span_ms) && is_time(schedule->phase_ms) &&
           is_time(schedule->known_at_ms) && is_time(schedule->delay_ms) &&
           is_amount(schedule->requests) && is_share(schedule->idle_share);
}

static bool query_is_sound(const Query *query) {
    if (query->status != QUERY_PLANNED) return query->reason;
    const Target *target = &query->target;
    return schedule_is_sound(&query->schedule) && is_amount(target->error) &&
           is_share(target->failure_probability) && is_share(target->group_share) &&
           is_amount(query->max_latency_ms.value) && is_duration(query->subquery_step_ms);
}

static bool source_is_sound(const SourceFacts *source) {
    for (uint32_t i = 0; i < source->column_count; i++)
        TRY(source->columns[i].least_magnitude >= 0 &&
            source->columns[i].greatest_magnitude >= source->columns[i].least_magnitude);
    for (uint32_t i = 0; i < source->label_set_count; i++)
        TRY(is_amount(source->label_sets[i].distinct_values));
    return is_amount(source->series_count) && is_duration(source->sample_interval_ms) &&
           is_amount(source->rows_held) && is_amount(source->max_distinct_per_evaluation) &&
           source->l1_norm >= 0 && source->l2_norm >= 0;
}

static bool deployment_is_sound(const Deployment *deployment) {
    for (uint32_t i = 0; i < deployment->measured_guarantee_count; i++) {
        const MeasuredGuarantee *measured = &deployment->measured_guarantees[i];
        TRY(is_amount(measured->error) && is_share(measured->failure_probability));
        for (uint32_t j = 0; j < measured->parameter_count; j++)
            TRY(is_amount(measured->parameters[j].value));
    }
    for (size_t i = 0; i < (size_t)deployment->operator_timing_count * TIMING_FIGURE_COUNT; i++)
        TRY(is_amount(deployment->operator_timings[i / TIMING_FIGURE_COUNT]
                          .figures[i % TIMING_FIGURE_COUNT]));
    for (size_t i = 0; i < (size_t)deployment->state_size_count * SIZE_FIGURE_COUNT; i++)
        TRY(is_amount(
            deployment->state_sizes[i / SIZE_FIGURE_COUNT].figures[i % SIZE_FIGURE_COUNT]));
    StatedNumber horizon = deployment->horizon_seconds;
    return is_amount(deployment->cpu_operation_price.value) &&
           is_amount(deployment->scanned_byte_price.value) &&
           is_amount(deployment->memory_byte_second_price.value) &&
           is_amount(deployment->disk_byte_second_price.value) && is_amount(horizon.value) &&
           (horizon.value > 0 || !horizon.stated);
}

bool deployment_check(const Deployment *deployment, Error *error) {
    return deployment_is_sound(deployment) || fail(error, "its deployment is out of range");
}

bool workload_check(const Workload *workload, Error *error) {
    for (uint32_t i = 0; i < workload->queries.count; i++)
        if (!query_is_sound(&workload->queries.items[i]))
            return fail(error, "row %u of the table queries is out of range", i);
    const DataFacts *facts = &workload->facts;
    bool sound = is_amount(facts->rows_per_second) && is_duration(facts->max_out_of_order_ms) &&
                 source_is_sound(&facts->default_source);
    for (uint32_t i = 0; i < facts->sources.count; i++)
        sound = sound && source_is_sound(&facts->sources.items[i]);
    if (!sound) return fail(error, "its facts are out of range");
    return deployment_check(&workload->deployment, error);
}
