#include "replay/corpus.h"

#include "replay/report.h"

typedef struct {
    Text text;
    bool is_done;
    Verdict verdict;
    uint32_t queries[VERDICT_COUNT];
} Outcome;

static void verify_workload(const CorpusVerification *job, size_t index, Outcome *outcome) {
    Workload workload = {0};
    Verification verification = {0};
    PlanOptions options = job->plan;
    const Value *plan;
    Arena arena = {0};
    Error error;
    bool ignores_guarantees = false;
    bool done = corpus_read(job->corpus, index, &workload, &ignores_guarantees, &error) &&
                input_apply_deployment(&workload, job->deployment, &error);
    options.ignore_guarantees |= ignores_guarantees;
    done = done && plan_as_document(&workload, &options, &arena, &plan, &error) &&
           verify(&workload, plan, &job->verify, &verification, &error);
    memcpy(outcome->queries, verification.counts, sizeof outcome->queries);
    outcome->verdict = done ? verification_verdict(&verification) : VERDICT_NOT_VERIFIED;
    if (done && job->as_json) {
        verification_write_json(&verification, false, &outcome->text);
    } else if (done) {
        verification_write_problems(&verification, &outcome->text);
    } else if (job->as_json) {
        verification_write_failure(workload.id, error.message, &outcome->text);
    } else {
        text_add_one_line(&outcome->text,
                          arena_format(&arena, "%s not verified: %s", workload.id, error.message));
        text_add_char(&outcome->text, '\n');
    }
    verification_free(&verification);
    workload_free(&workload);
    arena_free(&arena);
}

bool verify_corpus(const CorpusVerification *job, Text *text) {
    size_t count = job->end - job->first, written = 0, finished = 0;
    Outcome *outcomes = ALLOCATE(Outcome, count);
    uint32_t workloads[VERDICT_COUNT] = {0}, queries[VERDICT_COUNT] = {0};
    bool passes = true;
    Progress progress = progress_begin("workloads", count);
#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (size_t i = 0; i < count; i++) {
        verify_workload(job, job->first + i, &outcomes[i]);
#pragma omp critical(verify_corpus)
        {
            outcomes[i].is_done = true;
            for (; written < count && outcomes[written].is_done; written++) {
                Outcome *outcome = &outcomes[written];
                if (outcome->text.length) progress_clear(&progress);
                text_add(text, text_string(&outcome->text));
                text_free(&outcome->text);
                workloads[outcome->verdict]++;
                passes &= verdict_passes(outcome->verdict);
                for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
                    queries[verdict] += outcome->queries[verdict];
            }
            progress_update(&progress, ++finished);
        }
    }
    progress_clear(&progress);
    free(outcomes);
    if (job->as_json) return passes;
    text_add(text, workloads[VERDICT_VERIFIED] == count ? "Workloads: " : "\nWorkloads: ");
    text_add_verdict_counts(text, workloads);
    text_add(text, "\nQueries: ");
    text_add_verdict_counts(text, queries);
    text_add_char(text, '\n');
    return passes;
}
