#include "replay/program.h"

#include "frontend/promql/promql.h"
#include "frontend/sql/sql.h"
#include "replay/engine.h"
#include "replay/operators.h"

void replay_open(Replay *replay, const Workload *workload) {
    *replay = (Replay){.workload = workload};
    for (uint32_t i = workload->queries.count; i-- > 0;)
        if (workload->queries.items[i].status == QUERY_PLANNED)
            replay->language = workload->queries.items[i].language;
    replay->engine = replay->language == LANGUAGE_PROMQL ? &promql_engine : &sql_engine;
    ir_init(&replay->ir);
    replay->engine->open(replay);
}

void replay_close(Replay *replay) {
    replay->engine->close(replay);
    ir_free(&replay->ir);
    arena_free(&replay->arena);
}

Step *program_add(Program *program, Replay *replay, Step step) {
    Step *added = ARENA_NEW(&replay->arena, Step, 1);
    *added = step;
    added->number = program->steps.count;
    VECTOR_PUSH(&program->steps, added);
    for (uint32_t i = 0; i < step.input_count; i++) {
        program->steps.items[step.inputs[i]->number]->reader_count++;
        if (!added->obstacle) added->obstacle = step.inputs[i]->obstacle;
    }
    Error error;
    if (!added->obstacle && !(operators_prepare(replay, added, &error) &&
                              replay->engine->prepare(replay, added, &error)))
        added->obstacle = step.id ? arena_format(&replay->arena, "%s: %s", step.id, error.message)
                                  : arena_string(&replay->arena, error.message);
    return added;
}

/* A node that is read twice becomes one step. */
static Step *add_tree(Program *program, Replay *replay, Node *node) {
    uint32_t known = node->group_plus_one - 1;
    if (known < program->steps.count) return program->steps.items[known];
    Step step = {.operation = *operation_of(&replay->ir, node->operation),
                 .input_count = node->input_count};
    for (uint32_t i = 0; i < node->input_count; i++)
        step.inputs[i] = add_tree(program, replay, node->inputs[i]);
    Step *added = program_add(program, replay, step);
    node->group_plus_one = added->number + 1;
    return added;
}

static Output add_query(Program *program, Replay *replay, const Query *query, Arena *scratch) {
    if (query->status != QUERY_PLANNED) return (Output){.obstacle = query->reason};
    bool is_promql = query->language == LANGUAGE_PROMQL;
    if (is_promql != (replay->language == LANGUAGE_PROMQL))
        return (Output){.obstacle = "its language is not that of the workload's first query"};
    PromqlError promql_error;
    SqlError sql_error;
    PromqlRequest request = {query->schedule.step_ms, query->schedule.span_ms,
                             query->subquery_step_ms};
    Node *tree =
        is_promql ? promql_lower(&replay->ir, scratch, query->text, request, &promql_error)
                  : sql_lower(&replay->ir, scratch, query, &replay->workload->catalog, &sql_error);
    if (!tree)
        return (Output){.obstacle = arena_string(&replay->arena, is_promql ? promql_error.message
                                                                           : sql_error.message)};
    Step *step = add_tree(program, replay, tree);
    step->reader_count++;
    return (Output){.step = step->obstacle ? NULL : step, .obstacle = step->obstacle};
}

Program program_of_queries(Replay *replay) {
    Program program = {0};
    Arena scratch = {0};
    for (uint32_t i = 0; i < replay->workload->queries.count; i++, arena_reset(&scratch)) {
        Output output = add_query(&program, replay, &replay->workload->queries.items[i], &scratch);
        VECTOR_PUSH(&program.outputs, output);
    }
    arena_free(&scratch);
    return program;
}

static void add_below(Program *part, const Step *step, Map *seen) {
    uint32_t fresh = seen->count;
    if (map_intern(seen, map_key(step->number, 0, 0, 0), fresh) != fresh) return;
    for (uint32_t i = 0; i < step->input_count; i++) add_below(part, step->inputs[i], seen);
    VECTOR_PUSH(&part->steps, (Step *)step);
}

Program program_part(const Program *whole, const uint32_t *queries, uint32_t count) {
    Program part = {0};
    Map seen = {0};
    for (uint32_t i = 0; i < count; i++) {
        VECTOR_PUSH(&part.outputs, whole->outputs.items[queries[i]]);
        add_below(&part, VECTOR_LAST(&part.outputs).step, &seen);
    }
    map_free(&seen);
    return part;
}

void program_release(Program *program) {
    VECTOR_FREE(&program->steps);
    VECTOR_FREE(&program->outputs);
}
