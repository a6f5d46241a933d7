/* A day's change to a large corpus, and the commands that look at it. */
#include "base/output_file.h"
#include "bench/generate/forms.h"
#include "bench/sweeps/sweeps.h"

#include <inttypes.h>

/* The corpus, with its middle workload drawn from another seed. */
static bool change_one(Session *session, uint64_t size, const char *path) {
    Recipe recipe = session_recipe(session, SHAPE_SMALL);
    recipe.workloads = size;
    TRY(recipe_complete(&recipe, &session->error));
    Recipe other = recipe;
    other.seed++;
    OutputFile file;
    TRY(output_file_open(&file, path, &session->error));
    for (uint64_t number = 0; number < size; number++)
        form_write_queries(number == size / 2 ? &other : &recipe, number, &file.text);
    return output_files_commit(&file, 1, &session->error);
}

bool sweep_rerun(Session *session) {
    uint64_t size = session_size(session, 10000, 10);
    const char *corpus = generate_corpus(session, size), *old = session_new_path(session, ""),
               *new = session_new_path(session, ""), *snapshots = session_new_path(session, "");
    TRY(corpus);
    Trial run = {"first run", size, .words = WORDS("run", corpus, "--out", old),
                 .has_statistics = true, .once = true};
    const Measurement *first = session_measure(session, run);
    run.words = WORDS("run", corpus, "--out", new);
    TRY(first && session_run(session, &run, &(Usage){0}));
    run.series = "rerun, nothing changed";
    run.once = false;
    TRY(session_measure(session, run) && change_one(session, size, corpus));
    run.series = "rerun, one changed";
    run.once = true;
    const Measurement *changed = session_measure(session, run);
    TRY(changed);
    session_judge(session, SAY(session, "One of %s workloads changed", say_count(session, size)),
                  "A rerun plans just that one",
                  SAY(session, "%.0f planned, in %s against %s for all", changed->workloads_planned,
                      say_seconds(session, changed->seconds), say_seconds(session, first->seconds)),
                  changed->workloads_planned == 1);

    const Trial others[] = {
        {"diff", size, .words = WORDS("diff", old, new), .highest_status = 1},
        {"snapshot --update", size, .words = WORDS("snapshot", old, "--dir", snapshots, "--update"),
         .once = true, .highest_status = 1},
        {"snapshot", size, .words = WORDS("snapshot", new, "--dir", snapshots),
         .highest_status = 1},
        {"report", size,
         .words = WORDS("report", new, "--out", session_new_path(session, ".html"))},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++) TRY(session_measure(session, others[i]));
    return true;
}
