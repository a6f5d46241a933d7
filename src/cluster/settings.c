#include "cluster/settings.h"

#include "input/path.h"
#include "input/source.h"
#include "input/spare.h"

bool settings_read_deployment(Settings *settings, Error *error) {
    Arena *arena = &settings->arena;
    Deployment *deployment = &settings->deployment;
    const char *capabilities = settings->capabilities_path, *costs = settings->cost_inputs_path;
    source_watch(&settings->deployment_key);
    bool read =
        (!capabilities || input_read_capabilities(capabilities, arena, deployment, error)) &&
        (!costs || input_read_cost_inputs(costs, arena, deployment, error));
    source_watch(NULL);
    return read;
}

StringVector settings_input_paths(const Settings *settings) {
    StringVector paths = {0};
    const StringVector *lists[] = {&settings->inputs, &settings->input.facts_paths};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (uint32_t j = 0; j < lists[i]->count; j++) VECTOR_PUSH(&paths, lists[i]->items[j]);
    const char *files[] = {settings->capabilities_path, settings->cost_inputs_path,
                           settings->input.accuracy_path};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i]) VECTOR_PUSH(&paths, files[i]);
    return paths;
}

bool settings_spare(const Settings *settings, Names inputs, Error *error) {
    return outputs_spare_inputs(
        NAMES(settings->out_path, settings->milp_path, settings->statistics_path), inputs, error);
}

bool settings_check_outputs(const Settings *settings, Error *error) {
    StringVector paths = settings_input_paths(settings);
    bool spared = settings_spare(settings, names_in(&paths), error);
    VECTOR_FREE(&paths);
    return spared;
}

bool settings_check_distinct(const char *output, const char *other, Error *error) {
    if (!output || !other || string_starts_with(output, "/dev/")) return true;
    Arena arena = {0};
    bool same = strcmp(path_resolve(output, &arena), path_resolve(other, &arena)) == 0;
    arena_free(&arena);
    return !same || fail(error, "%s is named for two outputs", output);
}

void settings_free(Settings *settings) {
    VECTOR_FREE(&settings->disabled);
    VECTOR_FREE(&settings->inputs);
    VECTOR_FREE(&settings->input.variables);
    VECTOR_FREE(&settings->input.facts_paths);
    tables_free(&settings->input.tables);
    arena_free(&settings->arena);
}
