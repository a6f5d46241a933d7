#include "replay/report.h"

#include "base/json_writer.h"
#include "replay/prediction.h"

#include <inttypes.h>
#include <math.h>

static const char *const verdict_words[VERDICT_COUNT] = {"verified", "failed", "not verified",
                                                         "not exercised", "skipped"};
static const char *const verdict_names[VERDICT_COUNT] = {"verified", "failed", "not_verified",
                                                         "not_exercised", "skipped"};

static const Query *query_at(const Verification *verification, uint32_t number) {
    return &verification->replay.workload->queries.items[number];
}

static uint32_t query_count(const Verification *verification) {
    return verification->replay.workload->queries.count;
}

static StepWork total_work(const StepWork *steps, const Program *program) {
    StepWork total = {0};
    for (uint32_t i = 0; i < program->steps.count; i++) {
        work_add(&total.per_second, steps[i].per_second, 1);
        total.bytes_held += steps[i].bytes_held;
    }
    return total;
}

/* ---- Text ---- */

void text_add_verdict_counts(Text *text, const uint32_t counts[VERDICT_COUNT]) {
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (counts[verdict] || !verdict)
            text_format(text, "%s%u %s", verdict ? ", " : "", counts[verdict],
                        verdict_words[verdict]);
}

enum { WIDEST_ID = 48 };

static void add_padded(Text *text, const char *words, int width) {
    Text cell = {0};
    text_add_brief(&cell, words, WIDEST_ID);
    text_format(text, "%-*s  ", width, text_string(&cell));
    text_free(&cell);
}

static void add_figures(Text *text, const QueryVerdict *verdict) {
    const Output *promise = &verdict->promise;
    text_format(text, "%8" PRIu64 "  ", verdict->values);
    if (!promise->step->reads_sketch) {
        text_add(text, "exact");
    } else if (!promise->has_promise) {
        text_format(text, "%-18s  %11.3g  none", "relative", verdict->worst_error);
    } else {
        text_format(text, "%-18s  %11.3g  %-14.3g  %12.3g  %.3g",
                    promise->metric ? metric_name(promise->metric) : "exact", verdict->worst_error,
                    promise->error, verdict->failure_rate, promise->failure_probability);
    }
}

static void add_problem(const Verification *verification, uint32_t number, Text *text) {
    const QueryVerdict *verdict = &verification->verdicts[number];
    text_add_one_line(text, query_at(verification, number)->id);
    text_format(text, " %s: ", verdict_words[verdict->verdict]);
    text_add_brief(text, verdict->reason, 600);
    text_add_char(text, '\n');
}

static bool is_problem(const QueryVerdict *verdict) {
    return verdict->verdict != VERDICT_VERIFIED && verdict->verdict != VERDICT_SKIPPED;
}

static void add_work(Text *text, const char *name, StepWork work) {
    text_format(text, "%-14s  %12.4g  %12.4g  %12.4g  %12.4g\n", name, work.per_second.rows_read,
                work.per_second.rows_made, work.per_second.cpu_seconds, work.bytes_held);
}

static bool is_calibrated(const Verification *verification) {
    return verification->replay.workload->deployment.operator_timing_count > 0;
}

static void add_prediction(const Verification *verification, Text *text) {
    Footprint predicted =
        footprint_predicted(&verification->replay, &verification->plan, verification->plan_work);
    Footprint measured = footprint_measured(&verification->plan, verification->plan_work);
    text_format(text, "\n%-14s  %12s  %12s\n", "The plan", "CPU seconds", "Bytes");
    text_format(text, "%-14s  %12.4g  %12.4g\n", "Predicted", predicted.cpu_seconds,
                predicted.bytes);
    text_format(text, "%-14s  %12.4g  %12.4g\n", "Measured", measured.cpu_seconds, measured.bytes);
}

void verification_write_text(const Verification *verification, Text *text) {
    int width = (int)strlen("Query");
    bool has_sketches = false;
    for (uint32_t i = 0; i < query_count(verification); i++) {
        const Step *step = verification->verdicts[i].promise.step;
        width = MAX(width, (int)MIN(strlen(query_at(verification, i)->id), WIDEST_ID));
        has_sketches |= step && step->reads_sketch;
    }
    text_format(text, "%-*s  %-13s  %8s  ", width, "Query", "Result", "Values");
    text_add(text,
             has_sketches
                 ? "Metric              Worst error  Promised error  Failure rate  Promised rate\n"
                 : "Metric\n");
    for (uint32_t i = 0; i < query_count(verification); i++) {
        const QueryVerdict *verdict = &verification->verdicts[i];
        add_padded(text, query_at(verification, i)->id, width);
        text_format(text, verdict->rounds ? "%-13s  " : "%s", verdict_words[verdict->verdict]);
        if (verdict->rounds && verdict->promise.step) add_figures(text, verdict);
        text_add_char(text, '\n');
    }
    if (verification_verdict(verification) != VERDICT_VERIFIED) text_add_char(text, '\n');
    for (uint32_t i = 0; i < query_count(verification); i++)
        if (is_problem(&verification->verdicts[i])) add_problem(verification, i, text);
    if (verification->plan_work) {
        text_format(text, "\n%-14s  %12s  %12s  %12s  %12s\n", "Work a second", "Rows read",
                    "Rows made", "CPU seconds", "Bytes held");
        add_work(text, "Plan", total_work(verification->plan_work, &verification->plan));
        add_work(text, "Queries alone",
                 total_work(verification->direct_work, &verification->queries));
        if (is_calibrated(verification)) add_prediction(verification, text);
    }
    text_add(text, "\nQueries: ");
    text_add_verdict_counts(text, verification->counts);
    text_add_char(text, '\n');
}

void verification_write_problems(const Verification *verification, Text *text) {
    for (uint32_t i = 0; i < query_count(verification); i++) {
        if (!is_problem(&verification->verdicts[i])) continue;
        text_add_one_line(text, verification->replay.workload->id);
        text_add(text, ": ");
        add_problem(verification, i, text);
    }
}

/* ---- JSON ---- */

static JsonWriter begin_report(const char *id, Verdict verdict, bool indented, Text *text) {
    JsonWriter json = json_writer_open(text, indented);
    json_begin_object(json, NULL);
    json_put_string(json, "format", "sketchplan-verification/1");
    json_put_string(json, "id", id);
    json_put_string(json, "status", verdict_names[verdict]);
    return json;
}

static void end_report(JsonWriter json, bool indented, Text *text) {
    json_end_object(json);
    json_writer_close(json);
    if (!indented) text_add_char(text, '\n');
}

static void put_query(JsonWriter json, const Query *query, const QueryVerdict *verdict) {
    static const char *const scopes[] = {"whole_result", "per_value",
                                         "groups_with_record_share_at_least"};
    const Output *promise = &verdict->promise;
    json_begin_object(json, NULL);
    json_put_string(json, "id", query->id);
    json_put_string(json, "text", query->text);
    json_put_string(json, "status", verdict_names[verdict->verdict]);
    if (verdict->reason) json_put_string(json, "reason", verdict->reason);
    if (verdict->rounds) {
        json_put_integer(json, "rounds", verdict->rounds);
        json_put_integer(json, "evaluations", (int64_t)verdict->evaluations);
        json_put_integer(json, "undecided_evaluations", (int64_t)verdict->undecided);
        json_put_integer(json, "values", (int64_t)verdict->values);
        json_put_string(json, "metric",
                        promise->step->reads_sketch && !promise->metric
                            ? "relative"
                            : metric_name(promise->metric));
        json_put_string(json, "scope", scopes[query->target.scope]);
        json_put_number(json, "worst_error", verdict->worst_error);
        json_put_number(json, "promised_error", promise->has_promise ? promise->error : NAN);
        json_put_number(json, "failure_rate", verdict->failure_rate);
        json_put_number(json, "promised_failure_probability",
                        promise->has_promise ? promise->failure_probability : NAN);
    }
    json_end_object(json);
}

/* Into the object that is open, which it ends. */
static void end_with_work(JsonWriter json, StepWork work) {
    json_put_number(json, "runs_per_second", work.per_second.runs);
    json_put_number(json, "rows_read_per_second", work.per_second.rows_read);
    json_put_number(json, "rows_made_per_second", work.per_second.rows_made);
    json_put_number(json, "bytes_made_per_second", work.per_second.bytes_made);
    json_put_number(json, "cpu_seconds_per_second", work.per_second.cpu_seconds);
    json_put_number(json, "bytes_held", work.bytes_held);
    json_end_object(json);
}

static void put_footprint(JsonWriter json, const char *key, Footprint footprint) {
    json_begin_object(json, key);
    json_put_number(json, "cpu_seconds_per_second", footprint.cpu_seconds);
    json_put_number(json, "bytes", footprint.bytes);
    json_end_object(json);
}

static void put_work(JsonWriter json, const Verification *verification) {
    json_begin_object(json, "work");
    json_begin_object(json, "plan");
    end_with_work(json, total_work(verification->plan_work, &verification->plan));
    json_begin_object(json, "direct");
    end_with_work(json, total_work(verification->direct_work, &verification->queries));
    if (is_calibrated(verification)) {
        put_footprint(json, "predicted",
                      footprint_predicted(&verification->replay, &verification->plan,
                                          verification->plan_work));
        put_footprint(json, "measured",
                      footprint_measured(&verification->plan, verification->plan_work));
    }
    json_begin_array(json, "nodes");
    for (uint32_t i = 0; i < verification->plan.steps.count; i++) {
        json_begin_object(json, NULL);
        json_put_string(json, "id", verification->plan.steps.items[i]->id);
        end_with_work(json, verification->plan_work[i]);
    }
    json_end_array(json);
    json_end_object(json);
}

void verification_write_json(const Verification *verification, bool indented, Text *text) {
    JsonWriter json = begin_report(verification->replay.workload->id,
                                   verification_verdict(verification), indented, text);
    json_begin_array(json, "queries");
    for (uint32_t i = 0; i < query_count(verification); i++)
        put_query(json, query_at(verification, i), &verification->verdicts[i]);
    json_end_array(json);
    if (verification->plan_work) put_work(json, verification);
    end_report(json, indented, text);
}

void verification_write_failure(const char *id, const char *reason, Text *text) {
    JsonWriter json = begin_report(id, VERDICT_NOT_VERIFIED, false, text);
    json_put_string(json, "reason", reason);
    end_report(json, false, text);
}
