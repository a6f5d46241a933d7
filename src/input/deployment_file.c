#include "input/deployment_file.h"

#include "input/input.h"
#include "input/json.h"

bool deployment_state(DeploymentReader *reader, const Value *setting, double content) {
    return !setting ||
           claims_state(reader->claims, hash_string(setting->key), content, setting, reader->error);
}

/* Lists are compared by a hash, cut to the bits that a claim's number holds. */
bool deployment_state_list(DeploymentReader *reader, const Value *list, uint64_t hash) {
    return deployment_state(reader, list, (double)(hash >> 11));
}

static bool read_file(const char *path, bool (*read)(DeploymentReader *, const Value *),
                      Arena *arena, Deployment *deployment, Error *error) {
    Arena tree = {0};
    Claims claims = {0};
    DeploymentReader reader = {.arena = arena, .claims = &claims, .error = error};
    const Value *root;
    bool sound = json_parse_file(path, &tree, &root, error) && read(&reader, root);
    if (sound) deployment_override(deployment, &reader.deployment);
    claims_free(&claims);
    arena_free(&tree);
    return sound;
}

bool input_read_capabilities(const char *path, Arena *arena, Deployment *deployment, Error *error) {
    return read_file(path, capabilities_read, arena, deployment, error);
}

bool input_read_cost_inputs(const char *path, Arena *arena, Deployment *deployment, Error *error) {
    return read_file(path, cost_inputs_read, arena, deployment, error);
}

bool input_apply_deployment(Workload *workload, const Deployment *stronger, Error *error) {
    deployment_override(&workload->deployment, stronger);
    Arrival arrival = workload->facts.arrival;
    bool has_stored_data = arrival == ARRIVAL_AT_REST || arrival == ARRIVAL_MIXED;
    if (!has_stored_data || stated_or(workload->deployment.raw_data_retained, true)) return true;
    return fail(error,
                "%s: \"raw_data_retained\" is false, but \"arrival\" is \"%s\": data at rest can "
                "only be read as raw data",
                workload->id ? workload->id : "workload",
                arrival == ARRIVAL_MIXED ? "mixed" : "at_rest");
}
