/* The one workload that a command looks into: its inputs, or one of a corpus or of a run folder. */
#include "drivers/command.h"

#include "base/output_file.h"
#include "cluster/outcome.h"
#include "store/stored_run.h"

typedef struct {
    PlanEnds ends;
    Corpus *corpus;
    StoredRun *run;
    size_t index;
    Workload *workload;
    StoredPlan *stored;
    bool stands_alone; /* that plan cannot be made again, so it is all that there is to show */
} Choice;

static bool pass_on(const Choice *choice, Settings *settings, Error *error) {
    return !choice->ends.read ||
           choice->ends.read(choice->ends.context, settings, choice->workload, error);
}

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

/* Where the queries come from the corpus, only the plan can show that they are still the run's. */
static bool find_stored_plan(Choice *choice, const char *folder, bool was_read, Error *error) {
    const RunOptions *stored_with = choice->workload->stored_with;
    bool holds_queries = stored_run_holds_queries(choice->run, choice->index);
    if (holds_queries && (!was_read || stored_with->last_stage != STAGE_SELECT)) return was_read;
    Error absence;
    choice->stored = stored_plan_open(folder, stored_run_id(choice->run, choice->index), &absence);
    choice->stands_alone = choice->stored && !was_read;
    if (choice->stored || !was_read) return was_read;
    if (!holds_queries) return fail(error, "%s", absence.message);
    VECTOR_PUSH(&choice->workload->warnings,
                arena_format(&choice->workload->arena, "this is about a new plan, since %s",
                             absence.message));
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
    bool was_read =
        stored_run_read(choice->run, choice->index, choice->workload, &settings->plan, error) &&
        pass_on(choice, settings, error);
    settings->plan.verbose = verbose;
    TRY(settings_spare(settings, stored_run_other_inputs(choice->run), error));
    return find_stored_plan(choice, folder, was_read, error);
}

static bool read_chosen(void *context, Settings *settings, Workload *workload, Error *error) {
    Choice *choice = context;
    choice->workload = workload;
    for (uint32_t i = 0; i < settings->inputs.count; i++)
        if (is_run_folder(settings->inputs.items[i]))
            return read_from_run(choice, settings, settings->inputs.items[i], error);
    TRY(settings->only_id ? read_from_corpus(choice, settings, error)
                          : plan_read_inputs(NULL, settings, workload, error));
    return pass_on(choice, settings, error);
}

static bool is_the_stored_plan(void *context, const Planning *planning, Error *error) {
    Choice *choice = context;
    if (!choice->stored || stored_plan_was_made_by(choice->stored, planning)) return true;
    choice->stands_alone = true;
    return fail(error, "planning it again gives another, as a time limit or another version can");
}

static bool write_chosen(void *context, Planning *planning, Format format, Text *text) {
    Choice *choice = context;
    if (planning_has_yielded(planning))
        VECTOR_PUSH(&choice->workload->warnings,
                    "the search with all rules stopped above the plan of --rules original, so "
                    "this shows that plan, with the other rules off and their candidates left out");
    return choice->ends.write(choice->ends.context, planning, format, text);
}

/* `error` comes with the cause. */
static bool write_alone(const Choice *choice, const Settings *settings, StoredPlanWriter *write,
                        Error *error) {
    Error cause = *error;
    fail(error,
         "only the stored plan of \"%s\" can be shown, with no alternatives and no memo: %s. To "
         "see inside a new plan, name the corpus in place of the run",
         stored_plan_id(choice->stored), cause.message);
    TRY(write && !settings->milp_path && !settings->statistics_path);
    Text warning = {0};
    outcome_add_message(NULL, "warning", error->message, &warning);
    OutputFile output = {0};
    bool written = output_file_open(&output, settings->out_path, error) &&
                   write(choice->stored, settings->format, &output.text, error) &&
                   output_files_commit(&output, 1, error);
    output_files_discard(&output, 1);
    if (written) fputs(text_string(&warning), stderr);
    text_free(&warning);
    return written;
}

ExitStatus plan_chosen_workload(Settings *settings, PlanEnds ends, StoredPlanWriter *write_stored) {
    Choice choice = {.ends = ends};
    Error error;
    ExitStatus status = plan_one_workload(
        settings, (PlanEnds){read_chosen, write_chosen, &choice, is_the_stored_plan}, &error);
    if (choice.stands_alone && write_alone(&choice, settings, write_stored, &error))
        status = stored_plan_is_complete(choice.stored) ? STATUS_DONE : STATUS_INCOMPLETE;
    stored_plan_close(choice.stored);
    corpus_close(choice.corpus);
    if (choice.run) stored_run_close(choice.run);
    return status == STATUS_NOTHING_DONE ? command_fail(&error) : status;
}
