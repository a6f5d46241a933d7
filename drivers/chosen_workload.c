/* The one workload that a command looks into: its inputs, or one of a corpus or of a run folder. */
#include "drivers/command.h"

#include "store/stored_run.h"

typedef struct {
    PlanEnds ends;
    Corpus *corpus;
    StoredRun *run;
    size_t index;
    Workload *workload;
} Choice;

static bool read_from_corpus(Choice *choice, Settings *settings, Error *error) {
    const char *path = settings->inputs.items[0];
    choice->corpus = corpus_open(path, &settings->input, error);
    TRY(choice->corpus);
    TRY(settings_spare(settings, names_in(corpus_named_paths(choice->corpus)), error));
    size_t index = corpus_find(choice->corpus, settings->only_id);
    if (index == SIZE_MAX) return fail(error, "%s has no workload \"%s\"", path, settings->only_id);
    bool ignore_guarantees = false;
    TRY(corpus_read(choice->corpus, index, choice->workload, &ignore_guarantees, error));
    settings->plan.ignore_guarantees |= ignore_guarantees;
    return true;
}

static bool read_from_run(Choice *choice, Settings *settings, const char *folder, Error *error) {
    if (settings->inputs.count > 1)
        return fail(error, "%s is a run folder, so it must be the only input", folder);
    const Option *option = options_first_given(planning_options);
    if (option)
        return fail(error,
                    "the run in %s has its own options, so --%s does not apply; `sketchplan run "
                    "%s --out DIR` solves it under others",
                    folder, option->name, folder);
    choice->run = stored_run_open(folder, error);
    TRY(choice->run);
    if (settings->only_id)
        TRY(stored_run_find(choice->run, settings->only_id, &choice->index, error));
    else if (stored_run_count(choice->run) != 1)
        return fail(error, "%s has %zu workloads: name one, as in --only %s", folder,
                    stored_run_count(choice->run), stored_run_id(choice->run, 0));
    bool verbose = settings->plan.verbose;
    TRY(stored_run_read(choice->run, choice->index, choice->workload, &settings->plan, error));
    settings->plan.verbose = verbose;
    return settings_spare(settings, stored_run_other_inputs(choice->run), error);
}

static bool read_choice(Choice *choice, Settings *settings, Error *error) {
    for (uint32_t i = 0; i < settings->inputs.count; i++)
        if (is_run_folder(settings->inputs.items[i]))
            return read_from_run(choice, settings, settings->inputs.items[i], error);
    return settings->only_id ? read_from_corpus(choice, settings, error)
                             : plan_read_inputs(NULL, settings, choice->workload, error);
}

static bool read_chosen(void *context, Settings *settings, Workload *workload, Error *error) {
    Choice *choice = context;
    choice->workload = workload;
    TRY(read_choice(choice, settings, error));
    return !choice->ends.read || choice->ends.read(choice->ends.context, settings, workload, error);
}

static bool write_chosen(void *context, Planning *planning, Format format, Text *text) {
    Choice *choice = context;
    if (choice->run) stored_run_compare(choice->run, choice->index, planning, choice->workload);
    return choice->ends.write(choice->ends.context, planning, format, text);
}

ExitStatus plan_chosen_workload(Settings *settings, PlanEnds ends) {
    Choice choice = {.ends = ends};
    ExitStatus status = plan_one_workload(settings, (PlanEnds){read_chosen, write_chosen, &choice});
    corpus_close(choice.corpus);
    if (choice.run) stored_run_close(choice.run);
    return status;
}
