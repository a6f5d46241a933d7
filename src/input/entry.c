#include "input/entry.h"

#include "input/input.h"
#include "input/spelling.h"

enum { MOST_EVALUATIONS_PER_REQUEST = 11000 };

static bool read_fixed_interval(const Value *interval, Schedule *schedule, Error *error) {
    TRY(value_duration(interval, 1, &schedule->interval_ms, error));
    return schedule->interval_ms <= UINT32_MAX ||
           value_fail(interval, error, "must be below 2^32 ms; \"fixed_interval_at\" takes more");
}

static bool read_phased_interval(const Value *cadence, Schedule *schedule, Error *error) {
    TRY(value_check_object(cadence, NAMES("interval", "evaluation_phase"), NO_NAMES, error));
    TRY(value_duration(value_get(cadence, "interval"), 1, &schedule->interval_ms, error));
    schedule->has_phase = true;
    const Value *phase = value_get(cadence, "evaluation_phase");
    return phase->kind == VALUE_STRING ? value_duration(phase, 0, &schedule->phase_ms, error)
                                       : value_time(phase, &schedule->phase_ms, error);
}

static bool read_times(const Value *list, Arena *arena, Schedule *schedule, Error *error) {
    TRY(value_check_kind(list, VALUE_LIST, error));
    if (!list->count) return value_fail(list, error, "must not be empty");
    IntegerVector times = {.items = ARENA_NEW(arena, int64_t, list->count)};
    FOR_EACH_CHILD(time, list) { TRY(value_time(time, &times.items[times.count++], error)); }
    integers_make_set(&times);
    schedule->kind = SCHEDULE_TIMES;
    schedule->times = times.items;
    schedule->time_count = times.count;
    return true;
}

static bool read_rate(const Value *rate, Schedule *schedule, Error *error) {
    const char *why = "plans do not depend on the clock";
    TRY(value_check_object(rate, NAMES("expected_rate"), NAMES("observed_at", "valid_for"), error));
    TRY(value_refuse(value_get(rate, "observed_at"), why, error));
    TRY(value_refuse(value_get(rate, "valid_for"), why, error));
    schedule->kind = SCHEDULE_RATE;
    return value_number(value_get(rate, "expected_rate"), AMOUNT_RANGE, &schedule->requests, error);
}

static bool read_demand(const Value *value, Arena *arena, Schedule *schedule, Error *error) {
    enum { FIXED, PHASED, SCHEDULED, ESTIMATED };
    Names names = NAMES("fixed_interval", "fixed_interval_at", "scheduled", "estimated_rate");
    Variant demand;
    TRY(value_variant(value, names, FIXED, &demand, error));
    switch (demand.index) {
    case FIXED: return read_fixed_interval(demand.payload, schedule, error);
    case PHASED: return read_phased_interval(demand.payload, schedule, error);
    case SCHEDULED: return read_times(demand.payload, arena, schedule, error);
    default: return read_rate(demand.payload, schedule, error);
    }
}

static bool read_batch(const Value *entry, Arena *arena, Schedule *schedule, Error *error) {
    schedule->kind = SCHEDULE_ONCE;
    TRY(value_number(value_get(entry, "invocations"), COUNT_RANGE, &schedule->requests, error));
    const Value *execute_at = value_get(entry, "execute_at");
    if (!execute_at) return true;
    int64_t *time = ARENA_NEW(arena, int64_t, 1);
    schedule->times = time;
    schedule->time_count = 1;
    return value_time(execute_at, time, error);
}

static bool read_predictability(const Value *value, Schedule *schedule, Error *error) {
    enum { AD_HOC, UNKNOWN, PREDICTABLE };
    if (value && value->kind == VALUE_STRING && strcmp(value->text, "predictable") == 0)
        return true;
    Variant kind = {.index = PREDICTABLE};
    TRY(value_variant(value, NAMES("ad_hoc", "unknown", "predictable"), PREDICTABLE, &kind, error));
    TRY(value_check_object(kind.payload, NO_NAMES, NAMES("known_at"), error));
    const Value *known_at = value_get(kind.payload, "known_at");
    schedule->unpredictable = kind.index != PREDICTABLE;
    schedule->has_known_at = known_at != NULL;
    return value_time(known_at, &schedule->known_at_ms, error);
}

bool schedule_check_evaluations(const Schedule *schedule, const Value *range, Error *error) {
    long long evaluations = schedule_step_count(schedule);
    return evaluations <= MOST_EVALUATIONS_PER_REQUEST ||
           value_fail(range, error, "has %lld evaluations, more than the limit of %d", evaluations,
                      MOST_EVALUATIONS_PER_REQUEST);
}

static bool read_range_evaluation(const Value *range, Schedule *schedule, Error *error) {
    if (!range) return true;
    TRY(value_check_object(range, NAMES("step_ms", "span_ms"), NO_NAMES, error));
    const Value *span = value_get(range, "span_ms");
    TRY(value_duration(value_get(range, "step_ms"), 1, &schedule->step_ms, error));
    TRY(value_duration(span, 0, &schedule->span_ms, error));
    if (schedule->span_ms % schedule->step_ms)
        return value_fail(span, error, "must be a multiple of \"step_ms\"");
    return schedule_check_evaluations(schedule, range, error);
}

static bool read_metric(const Value *value, Target *target, Error *error) {
    const char *names[METRIC_COUNT];
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) names[metric] = metric_name(metric);
    size_t index = METRIC_NONE;
    TRY(value_choice(value, NAMES_OF(names), &index, error));
    target->metric = (Metric)index;
    return true;
}

static bool read_scope(const Value *value, Target *target, Error *error) {
    static const char *const names[] = {
        [SCOPE_WHOLE_RESULT] = "whole_result",
        [SCOPE_PER_VALUE] = "per_value",
        [SCOPE_LARGE_GROUPS] = "groups_with_record_share_at_least",
    };
    Variant scope = {.index = SCOPE_WHOLE_RESULT};
    TRY(value_variant(value, NAMES_OF(names), SCOPE_LARGE_GROUPS, &scope, error));
    target->scope = (Scope)scope.index;
    Range shares = {.least = 1 / LARGEST_COUNT, .greatest = 1};
    return value_number(scope.payload, shares, &target->group_share, error);
}

static bool read_latency(const Value *value, StatedNumber *latency_ms, Error *error) {
    latency_ms->stated = value != NULL;
    if (!value || value->kind != VALUE_STRING)
        return value_number(value, AMOUNT_RANGE, &latency_ms->value, error);
    int64_t whole_ms;
    TRY(value_duration(value, 0, &whole_ms, error));
    latency_ms->value = (double)whole_ms;
    return true;
}

bool target_read(const Value *accuracy, Target *target, Error *error) {
    TRY(value_number(value_get(accuracy, "max_error"), AMOUNT_RANGE, &target->error, error));
    const Value *probability = value_get(accuracy, "failure_probability");
    TRY(value_number(probability, (Range){.greatest = 1}, &target->failure_probability, error));
    target->any_failure_probability = !probability;
    TRY(read_metric(value_get(accuracy, "accuracy_metric"), target, error));
    TRY(read_scope(value_get(accuracy, "accuracy_scope"), target, error));
    if (target->error == 0) *target = (Target){0};
    return true;
}

bool entry_states_target(const Value *entry) {
    return value_get(value_get(entry, "requirements"), "accuracy");
}

static bool read_requirements(const Value *requirements, Query *query, Error *error) {
    TRY(value_check_object(requirements, NO_NAMES, NAMES("accuracy", "max_latency_ms"), error));
    TRY(read_latency(value_get(requirements, "max_latency_ms"), &query->max_latency_ms, error));
    const Value *accuracy = value_get(requirements, "accuracy");
    TRY(value_check_object(accuracy, NAMES("max_error"), NAMES(OPTIONAL_TARGET_KEYS), error));
    return target_read(accuracy, &query->target, error);
}

static bool read_fields(const Value *entry, bool is_batch, Arena *arena, Query *query,
                        Error *error) {
    Names required = NAMES("query", is_batch ? "invocations" : "demand");
    Names optional = NAMES("id", "requirements", "predictability", "range_evaluation",
                           is_batch ? "execute_at" : NULL);
    TRY(value_check_object(entry, required, optional, error));
    const char *checked;
    TRY(value_name(value_get(entry, "id"), &checked, error));
    TRY(value_string(value_get(entry, "query"), &checked, error));
    Schedule *schedule = &query->schedule;
    TRY(is_batch ? read_batch(entry, arena, schedule, error)
                 : read_demand(value_get(entry, "demand"), arena, schedule, error));
    TRY(read_predictability(value_get(entry, "predictability"), schedule, error));
    TRY(read_range_evaluation(value_get(entry, "range_evaluation"), schedule, error));
    return read_requirements(value_get(entry, "requirements"), query, error);
}

void query_reject(Query *query, const Error *error, Arena *arena) {
    query->status = QUERY_UNREADABLE;
    Text reason = {0}; /* plans show it, and they may go to a terminal */
    text_add_printable(&reason, error->message);
    query->reason = arena_string(arena, text_string(&reason));
    text_free(&reason);
    query->schedule = (Schedule){.kind = SCHEDULE_ONCE};
    query->target = (Target){0};
    query->max_latency_ms = (StatedNumber){0};
}

void query_skip(Query *query, const char *reason) {
    if (query->status != QUERY_PLANNED) return;
    query->status = QUERY_SKIPPED;
    query->reason = reason;
}

void query_take_text(Query *query, const Value *scalar, Arena *arena) {
    query->text = arena_string(arena, scalar->text);
    query->origin = value_text_position(scalar);
    query->spelling = scalar->spelling ? arena_string(arena, scalar->spelling) : NULL;
}

Query entry_read(const Value *entry, bool is_batch, Arena *arena) {
    /* The id and the text come first, so that even a bad entry can be recognised. */
    Query query = {.text = "", .origin = entry->position};
    const char *id = value_peek_name(entry, "id");
    if (id) query.id = arena_string(arena, id);
    const Value *text = value_get(entry, "query");
    if (text && text->kind == VALUE_STRING) query_take_text(&query, text, arena);
    Error error;
    if (!read_fields(entry, is_batch, arena, &query, &error)) query_reject(&query, &error, arena);
    return query;
}

Position input_locate(const Query *query, size_t offset) {
    Cursor cursor = {query->text, query->spelling, query->origin};
    cursor_move(&cursor, query->text + strnlen(query->text, offset));
    return cursor.position;
}
