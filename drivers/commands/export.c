#include "drivers/command.h"

#include "cluster/outcome.h"
#include "report/export/export.h"

static ExportOptions wanted;
static const char *target;

static const Option options[] = {
    {"to", "prometheus", "What is to run the rules.", .text = &target},
    {"out", "DIR", "The folder for the rule files and the note.", .text = &given_settings.out_path},
    {"top", "N", "Make only the N changes that save most.", .whole = &wanted.most_changes,
     .least = 1},
    {"max-staleness", "DURATION",
     "Let a rule read a result of another group that is up to this old. Default: 0s, which keeps "
     "every answer.",
     .duration_ms = &wanted.max_staleness_ms},
    {0}};

static bool check_usage(const Settings *settings, Error *error) {
    if (!settings->inputs.count) return fail(error, "export needs rule files or a folder of them");
    if (!target) return fail(error, "export needs --to prometheus");
    if (strcmp(target, "prometheus") != 0)
        return fail(error, "--to takes only prometheus, not \"%s\"", target);
    return (settings->out_path && *settings->out_path) || fail(error, "export needs --out DIR");
}

static int compare_paths(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static bool read_rules(Settings *settings, Workload *workload, RuleSet *rules, Error *error) {
    TRY(export_check_folder(settings->out_path, &settings->inputs, error));
    TRY(settings_read_deployment(settings, error));
    rule_set_watch(rules, workload, &settings->input);
    /* Of files or groups with one name, the first gets the plain name in the export. */
    VECTOR_SORT(&settings->inputs, compare_paths);
    TRY(plan_read_inputs(NULL, settings, workload, error));
    bool has_rules = false;
    for (uint32_t i = 0; i < rules->groups.count; i++)
        has_rules |= group_is_for_prometheus(rules, i);
    if (!has_rules)
        return fail(error, "the input has no recording or alerting rules for Prometheus");
    if (rules->flawed)
        return fail_at(error, rules->flawed->position,
                       "this text %s, so it cannot be exported as it is",
                       flaw_phrase(rules->flawed->flaw));
    return input_apply_deployment(workload, &settings->deployment, error);
}

static bool write_export(const Settings *settings, Workload *workload, const RuleSet *rules,
                         Text *note, Text *messages, Error *error) {
    Export export = export_plan(rules, workload, &settings->plan, wanted);
    ExportedFiles files = export_rule_files(&export);
    export_write_note(&export, &files, note);
    VECTOR_PUSH(&files, (ExportedFile){.name = "note.txt"});
    text_add(&VECTOR_LAST(&files).text, text_string(note));
    /* The earlier export of a file that cannot be read now is all that is left of its rules. */
    bool is_written = export_write_folder(settings->out_path, &files, rules,
                                          !workload->unread.count, messages, error);
    exported_files_free(&files);
    export_free(&export);
    return is_written;
}

static ExitStatus execute(Settings *settings) {
    Workload workload = {0};
    RuleSet rules = {0};
    Text note = {0}, messages = {.sink = stderr};
    Error error;
    bool is_done = read_rules(settings, &workload, &rules, &error) &&
                   write_export(settings, &workload, &rules, &note, &messages, &error);
    outcome_add_messages(&workload, NULL, &messages);
    text_free(&messages);
    bool is_complete = !workload.unread.count;
    for (uint32_t i = 0; i < workload.queries.count; i++) {
        QueryStatus status = workload.queries.items[i].status;
        is_complete &= status == QUERY_PLANNED || status == QUERY_SKIPPED;
    }
    rule_set_free(&rules);
    workload_free(&workload);
    if (is_done) return command_print(&note, is_complete ? STATUS_DONE : STATUS_INCOMPLETE);
    text_free(&note);
    return command_fail(&error);
}

const Command export_command = {
    .name = "export",
    .arguments = "INPUT...",
    .purpose = "Write rule files for Prometheus that record shared results once.",
    .example = "sketchplan export monitoring/ --to prometheus --out deploy/ --top 10",
    .options = {options, planning_options},
    .check_usage = check_usage,
    .execute = execute,
};
