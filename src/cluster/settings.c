#include "cluster/settings.h"

#include "base/output_file.h"
#include "input/path.h"

bool settings_read_deployment(Settings *settings, Error *error) {
    Arena *arena = &settings->arena;
    Deployment *deployment = &settings->deployment;
    if (settings->capabilities_path)
        TRY(input_read_capabilities(settings->capabilities_path, arena, deployment, error));
    if (settings->cost_inputs_path)
        TRY(input_read_cost_inputs(settings->cost_inputs_path, arena, deployment, error));
    return true;
}

bool settings_check_output(const Settings *settings, const char *output, Error *error) {
    if (!output) return true;
    for (uint32_t i = 0; i < settings->inputs.count; i++)
        TRY(output_file_spares(output, settings->inputs.items[i], error));
    if (settings->capabilities_path)
        TRY(output_file_spares(output, settings->capabilities_path, error));
    if (settings->cost_inputs_path)
        TRY(output_file_spares(output, settings->cost_inputs_path, error));
    return true;
}

bool settings_check_distinct(const char *output, const char *other, Error *error) {
    if (!output || !other || strncmp(output, "/dev/", strlen("/dev/")) == 0) return true;
    Arena arena = {0};
    bool same = strcmp(path_resolve(output, &arena), path_resolve(other, &arena)) == 0;
    arena_free(&arena);
    return !same || fail(error, "%s is named for two outputs", output);
}

void settings_free(Settings *settings) {
    VECTOR_FREE(&settings->disabled);
    VECTOR_FREE(&settings->inputs);
    tables_free(&settings->input.tables);
    arena_free(&settings->arena);
}
