#include "store/first_format.h"

#include "input/json.h"
#include "input/path.h"
#include "pipeline/stored.h"

enum { RULES_OF_FIRST_FORMAT = 10 };

const Value *stored_command_line(const char *folder, Arena *arena, Error *error) {
    const char *path = path_inside(folder, "stats.json", arena);
    const Value *root = NULL;
    if (!json_parse_file(path, arena, &root, error)) return NULL;
    const Value *options = value_get(root, "options"), *inputs = value_get(options, "inputs");
    if (inputs && inputs->first && inputs->first->kind == VALUE_STRING) return options;
    fail(error, "%s names no corpus", path);
    return NULL;
}

static const char *corpus_path(const Value *options) {
    return value_get(options, "inputs")->first->text;
}

static bool says(const Value *options, const char *key, const char *word) {
    const Value *value = value_get(options, key);
    return value && value->text && strcmp(value->text, word) == 0;
}

static void add_strings(const Value *list, StringVector *strings) {
    FOR_EACH_CHILD(item, list) {
        if (item->kind == VALUE_STRING) VECTOR_PUSH(strings, item->text);
    }
}

static bool take_input_options(const Value *options, InputOptions *input, Error *error) {
    input->aligned = says(options, "aligned", "true");
    input->clickhouse = says(options, "dialect", "clickhouse");
    input->accuracy_path = value_peek_name(options, "accuracy");
    add_strings(value_get(options, "facts"), &input->facts_paths);
    add_strings(value_get(options, "var"), &input->variables);
    for (uint32_t i = 0; i < input->variables.count; i++)
        if (!strchr(input->variables.items[i], '='))
            return value_fail(value_get(options, "var"), error, "must hold NAME=VALUE");
    return value_duration(value_get(options, "interval_ms"), 1, &input->interval_ms, error);
}

static bool take_plan_options(const Value *options, PlanOptions *plan, Error *error) {
    *plan = plan_options_default();
    plan->unit_costs = says(options, "cost_model", "unit");
    plan->original_rules = says(options, "rules", "original");
    plan->ignore_guarantees = says(options, "ignore_accuracy_guarantees", "true");
    plan->disabled_rules = rules_from(RULES_OF_FIRST_FORMAT);
    FOR_EACH_CHILD(name, value_get(options, "disable")) {
        if (name->kind == VALUE_STRING) plan_options_disable(plan, name->text);
    }
    return value_number(value_get(options, "gap"), (Range){.greatest = 1}, &plan->search.gap,
                        error) &&
           value_number(value_get(options, "time_limit"), AMOUNT_RANGE,
                        &plan->search.time_limit_seconds, error);
}

static bool open_corpus(FirstFormat *run, const char *folder, Error *error) {
    first_format_close(run);
    Arena *arena = &run->arena;
    const Value *options = stored_command_line(folder, arena, error);
    TRY(options && take_input_options(options, &run->input, error) &&
        take_plan_options(options, &run->options, error));
    const char *capabilities = value_peek_name(options, "deployment_capabilities");
    const char *prices = value_peek_name(options, "cost_inputs");
    TRY(!capabilities || input_read_capabilities(capabilities, arena, &run->deployment, error));
    TRY(!prices || input_read_cost_inputs(prices, arena, &run->deployment, error));
    run->corpus = corpus_open(corpus_path(options), &run->input, error);
    TRY(run->corpus);
    const char *files[] = {corpus_path(options), capabilities, prices, run->input.accuracy_path};
    for (size_t i = 0; i < COUNT_OF(files); i++) VECTOR_PUSH(&run->paths, files[i]);
    add_strings(value_get(options, "facts"), &run->paths);
    const StringVector *named = corpus_named_paths(run->corpus);
    for (uint32_t i = 0; i < named->count; i++) VECTOR_PUSH(&run->paths, named->items[i]);
    return true;
}

bool first_format_read(FirstFormat *run, const char *folder, const char *id, Workload *workload,
                       PlanOptions *options, Error *error) {
    TRY(run->corpus || open_corpus(run, folder, error));
    size_t index = corpus_find(run->corpus, id);
    if (index == SIZE_MAX) return fail(error, "that has no workload \"%s\"", id);
    bool ignore_guarantees = false;
    TRY(corpus_read(run->corpus, index, workload, &ignore_guarantees, error));
    *options = run->options;
    options->ignore_guarantees |= ignore_guarantees;
    return input_apply_deployment(workload, &run->deployment, error);
}

void first_format_close(FirstFormat *run) {
    corpus_close(run->corpus);
    VECTOR_FREE(&run->input.facts_paths);
    VECTOR_FREE(&run->input.variables);
    VECTOR_FREE(&run->paths);
    arena_free(&run->arena);
    *run = (FirstFormat){0};
}

bool first_format_check_has_plans(const char *folder, const char *id, Error *error) {
    Arena arena = {0};
    const Value *options = stored_command_line(folder, &arena, error);
    const char *stage = value_peek_name(options, "run_until");
    bool has_plans = !stage || strcmp(stage, stage_name(STAGE_SELECT)) == 0 ||
                     fail(error,
                          "the run in %s stopped at %s, so it has no plans, and its format 1 does "
                          "not hold the queries; name its corpus instead: %s --only %s",
                          folder, stage, corpus_path(options), id);
    arena_free(&arena);
    return has_plans;
}

bool first_format_refuse(const char *folder, Error *error) {
    Arena arena = {0};
    const Value *options = stored_command_line(folder, &arena, error);
    fail(error,
         "%s has format 1, which does not hold the queries, so it cannot be solved again; run "
         "its corpus%s%s instead",
         folder, options ? " " : "", options ? corpus_path(options) : "");
    arena_free(&arena);
    return false;
}
