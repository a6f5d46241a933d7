#include "bench/sweeps/sweeps.h"

#include "bench/folder.h"

Measurement *measure_plan(Session *session, Trial trial, const char *input) {
    const char *file = trial.plans_to_file ? session_new_path(session, ".json") : NULL;
    trial.words =
        WORDS("plan", "--format", "json", "--workload", input, file ? "--out" : NULL, file);
    trial.has_statistics = true;
    Measurement *measurement = session_measure(session, trial);
    if (file) remove(file);
    return measurement;
}

Measurement *measure_run(Session *session, Trial trial, const char *corpus, const char *solve_on) {
    const char *folder = session_new_path(session, "");
    trial.words = WORDS("run", corpus, "--fresh", "--out", folder, "--solve-on", solve_on);
    trial.has_statistics = true;
    Measurement *measurement = session_measure(session, trial);
    folder_remove(folder);
    return measurement;
}

const char *generate_corpus(Session *session, uint64_t workloads) {
    Recipe recipe = session_recipe(session, SHAPE_SMALL);
    recipe.workloads = workloads;
    return session_generate(session, recipe, ".jsonl");
}
