#include "drivers/command.h"

#include "base/output_file.h"
#include "cluster/outcome.h"
#include "input/json.h"
#include "replay/corpus.h"
#include "replay/report.h"

#include <malloc.h>

static struct {
    VerifyOptions verify;
    const char *plan_path;
    bool as_json, is_corpus;
} given = {.verify.seed = 1};

static bool check_usage(const Settings *settings, Error *error) {
    if (!settings->inputs.count) return fail(error, "verify needs a workload file or folder");
    if (settings->only_id && !given.is_corpus) return fail(error, "--only needs --corpus");
    if (given.is_corpus && settings->inputs.count > 1)
        return fail(error, "--corpus takes one INPUT");
    return !(given.is_corpus && given.plan_path) ||
           fail(error, "--plan is the plan of one workload, so it cannot go with --corpus");
}

static bool verify_each(Settings *settings, OutputFile *out, bool *passes, Error *error) {
    const char *path = settings->inputs.items[0];
    Corpus *corpus = corpus_open(path, &settings->input, error);
    if (!corpus) return false;
    CorpusVerification job = {
        corpus,       0, corpus_count(corpus), &settings->deployment, settings->plan, given.verify,
        given.as_json};
    if (settings->only_id) job.end = (job.first = corpus_find(corpus, settings->only_id)) + 1;
    bool done =
        job.first != SIZE_MAX || fail(error, "%s has no workload \"%s\"", path, settings->only_id);
    done = done && settings_spare(settings, names_in(corpus_named_paths(corpus)), error);
    done = done && output_file_open(out, settings->out_path, error);
    if (done) *passes = verify_corpus(&job, &out->text);
    corpus_close(corpus);
    return done;
}

static bool verify_one(Settings *settings, OutputFile *out, bool *passes, Error *error) {
    Workload workload = {0};
    Verification verification = {0};
    const Value *plan;
    bool done = plan_read_inputs(NULL, settings, &workload, error) &&
                input_apply_deployment(&workload, &settings->deployment, error) &&
                (given.plan_path ? json_parse_file(given.plan_path, &settings->arena, &plan, error)
                                 : plan_as_document(&workload, &settings->plan, &settings->arena,
                                                    &plan, error));
    Progress progress = progress_begin("queries", workload.queries.count);
    given.verify.progress = &progress;
    done = done && verify(&workload, plan, &given.verify, &verification, error);
    progress_clear(&progress);
    Text messages = {.sink = stderr};
    outcome_add_messages(&workload, NULL, &messages);
    text_free(&messages);
    done = done && output_file_open(out, settings->out_path, error);
    if (done && given.as_json) verification_write_json(&verification, true, &out->text);
    if (done && !given.as_json) verification_write_text(&verification, &out->text);
    *passes = verdict_passes(verification_verdict(&verification)) && !workload.unread.count;
    verification_free(&verification);
    workload_free(&workload);
    return done;
}

static ExitStatus execute(Settings *settings) {
    /* Rows come and go by the megabyte. Handing each lot back to the system takes a quarter of the
     * time. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    OutputFile out = {0};
    Error error;
    bool passes = false;
    bool done =
        settings_check_outputs(settings, &error) &&
        settings_spare(settings, NAMES(given.plan_path, given.verify.samples_path), &error) &&
        settings_read_deployment(settings, &error) &&
        (given.is_corpus ? verify_each : verify_one)(settings, &out, &passes, &error) &&
        output_files_commit(&out, 1, &error);
    output_files_discard(&out, 1);
    return !done ? command_fail(&error) : passes ? STATUS_DONE : STATUS_INCOMPLETE;
}

static const Option options[] = {
    {"plan", "FILE", "A plan in JSON, stored or edited. Default: plan the inputs now.",
     .text = &given.plan_path},
    {"seed", "N", "Chooses the data, the moments and the sketches' hashes. Default: 1.",
     .whole = &given.verify.seed},
    {"samples", "PATH", "Run on your own samples or tables, and not on generated data.",
     .text = &given.verify.samples_path},
    {"work", NULL, "Also measure the work of the plan, and of the queries as written.",
     .flag = &given.verify.measures_work},
    {"corpus", NULL, "INPUT is a corpus: plan and verify each of its workloads.",
     .flag = &given.is_corpus},
    {"only", "ID", "With --corpus, just this workload.", .text = &given_settings.only_id},
    {"format", "text|json", "Default: text.", .flag = &given.as_json},
    {0}};

const Command verify_command = {
    .name = "verify",
    .arguments = "INPUT...",
    .purpose =
        "Run the plan on data, and compare its answers with those of the queries as written.",
    .example = "sketchplan verify alerts.yml --plan plan.json --seed 7",
    .options = {options, one_workload_options, planning_options},
    .check_usage = check_usage,
    .execute = execute,
};
