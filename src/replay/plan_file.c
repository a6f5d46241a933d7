#include "replay/plan_file.h"

#include "replay/engine.h"
#include "replay/operators.h"

#include <math.h>

/* Twice the depth of the deepest query, and well within a thread's stack. */
enum { DEEPEST_PLAN = 4096 };

typedef struct {
    Replay *replay;
    Program *program;
    Map step_by_id;
    Map raw_by_source;
    IntegerVector raw_retentions_ms;
} PlanReader;

static bool require(const Value *object, const char *key, const Value **member, Error *error) {
    *member = value_get(object, key);
    return *member || fail_at(error, object->position, "\"%s\" is missing", key);
}

static bool read_name(const Value *object, const char *key, const char **name, Error *error) {
    const Value *member;
    return require(object, key, &member, error) && value_name(member, name, error);
}

static bool read_duration(const Value *node, const char *key, int64_t least, int64_t *result,
                          Error *error) {
    const Value *member;
    return require(node, key, &member, error) && value_duration(member, least, result, error);
}

/* A retention adds up ranges and offsets, so it may be longer than any duration that a user writes.
 */
static bool read_retention(const Value *member, int64_t *result, Error *error) {
    double retention = 0;
    TRY(value_number(member, (Range){0, LARGEST_TIME_MS, .whole = false}, &retention, error));
    *result = (int64_t)retention;
    return true;
}

/* Sets `is_last` if the member is the last of its two words. */
static bool read_either(const Value *node, const char *key, Names words, bool *is_last,
                        Error *error) {
    size_t choice = 0;
    TRY(value_choice(value_get(node, key), words, &choice, error));
    *is_last = choice + 1 == words.count;
    return true;
}

static bool read_flag(const Value *node, const char *key, uint32_t flag, Operation *operation,
                      Error *error) {
    bool is_set = false;
    TRY(value_boolean(value_get(node, key), &is_set, error));
    if (is_set) operation->flags |= flag;
    return true;
}

static bool read_times(const Value *node, Operation *operation, Error *error) {
    if (operation->kind == OPERATOR_SUBQUERY && !value_get(node, "range_ms"))
        operation->kind = OPERATOR_STEPS;
    OperatorKind kind = operation->kind;
    TRY(value_duration(value_get(node, "range_ms"), 0, &operation->range_ms, error));
    TRY(value_duration(value_get(node, "step_ms"), 1, &operation->step_ms, error));
    if (kind == OPERATOR_TIME_RANGE)
        TRY(read_duration(node, "range_ms", 0, &operation->range_ms, error));
    if (kind == OPERATOR_WINDOW_CHAIN || kind == OPERATOR_WHOLE_WINDOWS ||
        kind == OPERATOR_RANGE_END)
        TRY(read_duration(node, "window_ms", 1, &operation->step_ms, error));

    double offset = 0, anchor = 0;
    Range any_time = {-LARGEST_TIME_MS, LARGEST_TIME_MS, .whole = true};
    TRY(value_number(value_get(node, "offset_ms"), any_time, &offset, error));
    TRY(value_number(value_get(node, "at_ms"), any_time, &anchor, error));
    operation->offset_ms = (int64_t)offset;
    operation->anchor_ms = (int64_t)anchor;
    size_t at = value_get(node, "at_ms") ? ANCHOR_TIME : ANCHOR_NONE;
    TRY(value_choice(value_get(node, "at"), NAMES(NULL, NULL, "start", "end"), &at, error));
    operation->anchor = (uint8_t)at;

    bool is_oldest;
    TRY(read_either(node, "end", NAMES("newest", "oldest"), &is_oldest, error));
    if (is_oldest) operation->flags |= FLAG_OLDEST_END;
    size_t closed = 0;
    TRY(value_choice(value_get(node, "closed"), NAMES("end", "start", "both"), &closed, error));
    if (closed) operation->flags |= closed == 1 ? FLAG_CLOSED_START : FLAG_CLOSED_BOTH;
    return read_flag(node, "latest", FLAG_LATEST, operation, error);
}

static bool read_schedule(const Value *node, Step *step, Error *error) {
    TRY(read_either(node, "timing", NAMES("query_time", "ingestion_time"), &step->at_ingestion,
                    error));
    TRY(read_either(node, "lifetime", NAMES("none", "one_evaluation", "across_evaluations"),
                    &step->is_kept, error));
    if (!step->is_kept) return true;
    const Value *retention;
    TRY(require(node, "retention_ms", &retention, error) &&
        read_retention(retention, &step->retention_ms, error));
    return step->operation.kind == OPERATOR_WINDOW_CHAIN ||
           read_duration(node, "refresh_ms", 1, &step->refresh_ms, error);
}

static bool read_summary(PlanReader *reader, const Value *summary, Step *step, Error *error) {
    if (!summary) return true;
    const char *name;
    TRY(value_check_kind(summary, VALUE_OBJECT, error) &&
        read_name(summary, "family", &name, error));
    const Family *family = family_named(name);
    if (!family) {
        step->obstacle =
            arena_format(&reader->replay->arena, "%s: unknown family \"%s\"", step->id, name);
        return true;
    }
    step->operation.family = family_number(family);
    for (size_t i = 0; i < MAX_PARAMETERS && family->parameter_names[i]; i++) {
        const Value *parameter;
        TRY(require(summary, family->parameter_names[i], &parameter, error));
        TRY(value_number(parameter, AMOUNT_RANGE, &step->parameters.value[i], error));
    }
    return true;
}

/* NULL on failure. */
static Step *find_step(PlanReader *reader, const Value *id, Error *error) {
    const char *name = "";
    if (!value_name(id, &name, error)) return NULL;
    uint32_t number = map_find(&reader->step_by_id, hash_string(name));
    if (number < reader->program->steps.count) return reader->program->steps.items[number];
    fail_at(error, id->position, "no node before this has the id \"%s\"", name);
    return NULL;
}

static bool read_inputs(PlanReader *reader, const Value *node, Step *step, Error *error) {
    const Value *inputs;
    TRY(require(node, "inputs", &inputs, error) && value_check_kind(inputs, VALUE_LIST, error));
    if (inputs->count > MAX_INPUTS)
        return value_fail(inputs, error, "has more than %d", MAX_INPUTS);
    FOR_EACH_CHILD(id, inputs) {
        const Step *input = find_step(reader, id, error);
        TRY(input);
        step->inputs[step->input_count++] = input;
        step->depth = MAX(step->depth, input->depth + 1);
    }
    return step->depth <= DEEPEST_PLAN ||
           fail_at(error, node->position, "nodes are nested more than %d deep", DEEPEST_PLAN);
}

static Function function_named(const char *name) {
    for (Function function = FUNCTION_NONE + 1; name && function < FUNCTION_LIMIT; function++)
        if (strcmp(function_name(function), name) == 0) return function;
    return FUNCTION_NONE;
}

static OperatorKind kind_named(const char *name) {
    OperatorKind kind = 0;
    while (kind < OPERATOR_KIND_COUNT && strcmp(operator_name(kind), name) != 0) kind++;
    return kind;
}

/* The plan claims a chance of failure for each value of a readout. That says nothing of a ranking,
 * or of a value that many go into. */
static bool read_claim(const Value *node, Step *step, Error *error) {
    TRY(value_number(value_get(node, "failure_probability_per_value"), AMOUNT_RANGE,
                     &step->claim.failure_probability, error));
    TRY(value_number(value_get(node, "error_per_value"), AMOUNT_RANGE, &step->claim.error, error));
    step->value_failure = step->claim.failure_probability;
    const Operation *operation = &step->operation;
    bool combines = operation->grouping && operation->kind != OPERATOR_JOIN;
    for (uint32_t i = 0; i < step->input_count; i++)
        step->value_failure +=
            combines && step->inputs[i]->reads_sketch ? 1 : step->inputs[i]->value_failure;
    if (operation->function == FUNCTION_TOPK && operation->family) step->value_failure = 1;
    return true;
}

static int64_t raw_retention_ms(const PlanReader *reader, const char *source) {
    uint32_t index = map_find(&reader->raw_by_source, hash_string(source));
    return index == NO_INDEX ? 0 : reader->raw_retentions_ms.items[index];
}

static const char *source_of(const Value *node) {
    const char *source = value_peek_name(node, "source");
    return source ? source : "";
}

static bool read_operation(PlanReader *reader, const Value *node, Step *step, Error *error) {
    Replay *replay = reader->replay;
    Operation *operation = &step->operation;
    const char *name, *expression, *source = source_of(node);
    TRY(read_name(node, "operator", &name, error) &&
        read_name(node, "expression", &expression, error));
    operation->kind = kind_named(name);
    if (operation->kind == OPERATOR_KIND_COUNT) {
        step->obstacle =
            arena_format(&replay->arena, "%s: unknown operator \"%s\"", step->id, name);
        return true;
    }
    size_t grouping = GROUPING_NONE;
    TRY(value_choice(value_get(node, "grouping"), NAMES(NULL, "by", "without", "series"), &grouping,
                     error));
    operation->grouping = (uint8_t)grouping;
    operation->function = function_named(value_peek_name(node, "function"));
    operation->source = symbol_intern(&replay->ir.symbols, source, strlen(source));
    step->raw_retention_ms = raw_retention_ms(reader, source);
    TRY(read_times(node, operation, error) && read_schedule(node, step, error));
    TRY(read_flag(node, "correlated", FLAG_CORRELATED, operation, error));
    TRY(read_summary(reader, value_get(node, "summary"), step, error));

    const Value *keys = value_get(node, "keys");
    TRY(value_check_kind(keys, VALUE_LIST, error));
    FOR_EACH_CHILD(key, keys)
    TRY(value_check_kind(key, VALUE_STRING, error));
    for (uint32_t i = 0; i < step->input_count && !step->obstacle; i++)
        step->obstacle = step->inputs[i]->obstacle;
    Error refusal;
    if (!step->obstacle &&
        !replay->engine->read_operation(replay, expression, keys, step, &refusal))
        step->obstacle = arena_format(&replay->arena, "%s: %s", step->id, refusal.message);
    return read_claim(node, step, error);
}

static bool read_node(PlanReader *reader, const Value *node, Error *error) {
    Step step = {0};
    TRY(read_name(node, "id", &step.id, error) && read_inputs(reader, node, &step, error));
    step.id = arena_string(&reader->replay->arena, step.id);
    uint32_t number = reader->program->steps.count;
    if (map_intern(&reader->step_by_id, hash_string(step.id), number) != number)
        return fail_at(error, node->position, "a node before this has the id \"%s\" too", step.id);
    TRY(read_operation(reader, node, &step, error));
    program_add(reader->program, reader->replay, step);
    return true;
}

/* One scan of each source says how long its raw rows are kept. */
static bool note_raw_retention(PlanReader *reader, const Value *node, Error *error) {
    int64_t retention = 0;
    TRY(value_check_kind(node, VALUE_OBJECT, error));
    TRY(read_retention(value_get(node, "raw_retention_ms"), &retention, error));
    if (!retention) return true;
    IntegerVector *all = &reader->raw_retentions_ms;
    uint32_t index = map_intern(&reader->raw_by_source, hash_string(source_of(node)), all->count);
    if (index == all->count) VECTOR_PUSH(all, 0);
    all->items[index] = MAX(all->items[index], retention);
    return true;
}

static bool read_promise(const Value *guarantee, Output *output, Error *error) {
    const char *names[METRIC_COUNT];
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) names[metric] = metric_name(metric);
    size_t metric = METRIC_NONE;
    output->has_promise = guarantee;
    TRY(value_check_kind(guarantee, VALUE_OBJECT, error));
    TRY(value_choice(value_get(guarantee, "metric"), NAMES_OF(names), &metric, error));
    output->metric = (Metric)metric;
    TRY(value_number(value_get(guarantee, "error"), (Range){0, INFINITY, false}, &output->error,
                     error));
    return value_number(value_get(guarantee, "failure_probability"), AMOUNT_RANGE,
                        &output->failure_probability, error);
}

static bool read_query(PlanReader *reader, const Value *query, Output *output, Error *error) {
    const char *reason = value_peek_name(query, "reason");
    const Value *node = value_get(query, "node");
    if (!node) {
        output->obstacle =
            reason ? arena_string(&reader->replay->arena, reason) : "the plan gives it no node";
        return true;
    }
    Step *step = find_step(reader, node, error);
    TRY(step);
    step->reader_count++;
    output->obstacle = step->obstacle            ? step->obstacle
                       : step_gives_states(step) ? "its node gives states, and no answer"
                                                 : NULL;
    if (!output->obstacle) output->step = step;
    return read_promise(value_get(query, "guarantee"), output, error);
}

static bool read_queries(PlanReader *reader, const Value *queries, Error *error) {
    const Workload *workload = reader->replay->workload;
    Map number_by_id = {0};
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        map_intern(&number_by_id, hash_string(workload->queries.items[i].id), i);
        VECTOR_PUSH(&reader->program->outputs,
                    (Output){.obstacle = "the plan has no query with this id"});
    }
    bool read = true;
    for (const Value *query = queries->first; query && read; query = query->next) {
        const char *id = "";
        read = value_check_kind(query, VALUE_OBJECT, error) && read_name(query, "id", &id, error);
        uint32_t number = map_find(&number_by_id, hash_string(id));
        if (read && number != NO_INDEX)
            read = read_query(reader, query, &reader->program->outputs.items[number], error);
    }
    map_free(&number_by_id);
    return read;
}

static bool read_plan(PlanReader *reader, const Value *plan, Error *error) {
    const char *format = value_peek_name(plan, "format");
    if (!format || strcmp(format, "sketchplan-plan/1") != 0)
        return fail_at(error, plan->position,
                       "not a plan: \"format\" must be \"sketchplan-plan/1\"");
    const Value *nodes, *queries;
    TRY(require(plan, "nodes", &nodes, error) && value_check_kind(nodes, VALUE_LIST, error));
    TRY(require(plan, "queries", &queries, error) && value_check_kind(queries, VALUE_LIST, error));
    FOR_EACH_CHILD(node, nodes)
    TRY(note_raw_retention(reader, node, error));
    FOR_EACH_CHILD(node, nodes)
    TRY(read_node(reader, node, error));
    return read_queries(reader, queries, error);
}

bool program_of_plan(Replay *replay, const Value *plan, Program *program, Error *error) {
    PlanReader reader = {.replay = replay, .program = program};
    bool read = read_plan(&reader, plan, error);
    map_free(&reader.step_by_id);
    map_free(&reader.raw_by_source);
    VECTOR_FREE(&reader.raw_retentions_ms);
    return read;
}
