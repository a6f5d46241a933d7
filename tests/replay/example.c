#include "tests/replay/example.h"

#include "input/input.h"
#include "replay/engine.h"

#include <math.h>

void example_open(Example *example, const char *samples, const char *const *queries, size_t count) {
    *example = (Example){.workload.facts.arrival = ARRIVAL_AT_REST};
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(&example->workload.queries, (Query){.id = "q", .text = queries[i]});
    replay_open(&example->replay, &example->workload);
    example->queries = program_of_queries(&example->replay);
    Error error;
    EXPECT_THAT(promql_engine.read_samples(&example->replay, test_write_file("samples", samples),
                                           &example->data, &error),
                "%s", error.message);
    dataset_sort(&example->data);
}

void example_close(Example *example) {
    dataset_free(&example->data);
    program_release(&example->queries);
    replay_close(&example->replay);
    workload_free(&example->workload);
}

static int compare_lines(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static const char *spell_rows(Replay *replay, const Step *step, const Rows *rows) {
    StringVector lines = {0};
    Text text = {0};
    for (uint32_t i = 0; i < rows->count; i++, text_clear(&text)) {
        double value = rows->items[i].value;
        promql_engine.describe_row(replay, step, &rows->items[i], &text);
        if (!rows->items[i].is_stale)
            VECTOR_PUSH(&lines,
                        test_format("%s %.12g\n", text_string(&text), isnan(value) ? NAN : value));
    }
    VECTOR_SORT(&lines, compare_lines);
    for (uint32_t i = 0; i < lines.count; i++) text_add(&text, lines.items[i]);
    const char *answer = test_format("%s", text_string(&text));
    text_free(&text);
    VECTOR_FREE(&lines);
    return answer;
}

const char *example_answer(Example *example, uint32_t query, int64_t time_ms) {
    Output output = example->queries.outputs.items[query];
    if (!output.step) return test_format("error: %s", output.obstacle);
    Machine machine = machine_open(&example->replay, &example->queries, &example->data, 0);
    machine_set_clock(&machine, (Clock){time_ms, time_ms, time_ms});
    const Rows *rows = machine_read(&machine, output.step, moment_at(time_ms));
    const char *answer = rows ? spell_rows(&example->replay, output.step, rows)
                              : test_format("error: %s", machine.error.message);
    rows_release(rows);
    machine_close(&machine);
    return answer;
}

const char *answer_of(const char *samples, const char *query, double seconds) {
    Example example;
    example_open(&example, samples, &query, 1);
    const char *answer = example_answer(&example, 0, llround(seconds * 1000));
    example_close(&example);
    return answer;
}

bool verify_workload_text(const char *json, PlanOptions plan, uint64_t seed, Workload *workload,
                          Verification *verification) {
    Error error;
    const Value *document;
    if (!input_parse_workload("example.json", json, strlen(json), workload, &error) ||
        !input_apply_deployment(workload, &(Deployment){0}, &error))
        return false;
    return EXPECT_THAT(
        plan_as_document(workload, &plan, &workload->arena, &document, &error) &&
            verify(workload, document, &(VerifyOptions){.seed = seed}, verification, &error),
        "%s", error.message);
}
