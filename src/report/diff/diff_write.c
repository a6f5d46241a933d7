/* A diff as text, and as sketchplan-diff/1; see docs/snapshots.md. */
#include "report/diff/diff.h"

#include "base/json_writer.h"
#include "report/page_words.h"

#include <math.h>

enum { LISTED_FINDINGS = 6, NAMED_SUBJECTS = 3, LONGEST_SENTENCE = 300 };

static const struct {
    const char *key, *heading, *counted;
} kinds[CHANGE_KIND_COUNT] = {{"failing", "Newly failing", "newly failing"},
                              {"changed", "Changed, largest first", "changed"},
                              {"added", "Added", "added"},
                              {"removed", "Removed", "removed"}};

static const char *const finding_names[FINDING_KIND_COUNT] = {
    "failing", "recovered", "query_added", "query_removed", "route",
    "step",    "query",     "plan",        "estimate"};

/* "cost +38% ($1.97 to $2.72 a month)" */
static void add_costs(Text *text, const double cost[SIDE_COUNT]) {
    double before = cost[BEFORE], after = cost[AFTER];
    bool has_both = !isnan(before) && !isnan(after);
    double percent = has_both && before > 0 ? 100 * (after / before - 1) : NAN;
    if (!has_both || before == after || fabs(percent) < 1e-8) {
        text_add(text, has_both ? "cost unchanged at " : isnan(after) ? "its cost was " : "cost ");
        text_add_monthly_cost(text, isnan(after) ? before : after);
        text_add(text, " a month");
        return;
    }
    if (isnan(percent))
        text_add(text, "cost up (");
    else
        text_format(text, fabs(percent) >= 9.5 ? "cost %+.0f%% (" : "cost %+.2g%% (", percent);
    text_add_monthly_cost(text, before);
    text_add(text, " to ");
    text_add_monthly_cost(text, after);
    text_add(text, " a month)");
}

static void add_finding(Text *text, const Finding *finding, bool whole) {
    Text sentence = {0};
    describe_finding(finding, whole ? UINT32_MAX : NAMED_SUBJECTS, &sentence);
    text_add_brief(text, text_string(&sentence), whole ? SIZE_MAX : LONGEST_SENTENCE);
    text_free(&sentence);
}

/* Its first finding, and its cost. */
static void add_headline(Text *text, const WorkloadChange *change, bool whole) {
    bool has_cost = !isnan(change->cost[BEFORE]) || !isnan(change->cost[AFTER]);
    if (change->findings.count) add_finding(text, &change->findings.items[0], whole);
    if (change->findings.count && has_cost) text_add(text, ", ");
    if (has_cost) add_costs(text, change->cost);
    if (!change->findings.count && !has_cost) text_add(text, "it had no plan");
}

static void add_change(Text *text, const WorkloadChange *change, bool verbose) {
    text_add(text, "  ");
    text_add_one_line(text, change->id);
    text_add(text, ": ");
    add_headline(text, change, verbose);
    text_add_char(text, '\n');
    uint32_t count = change->findings.count, listed = verbose ? count : MIN(count, LISTED_FINDINGS);
    for (uint32_t i = 1; i < listed; i++) {
        const Finding *finding = &change->findings.items[i];
        text_add(text, "    ");
        if (finding->cost_change != 0)
            page_add_difference(text, finding->cost_change);
        else
            text_format(text, "%*s", PAGE_COST_WIDTH, "");
        text_add(text, "  ");
        add_finding(text, finding, verbose);
        text_add_char(text, '\n');
    }
    if (listed < count)
        text_format(text, "%*sand %u more; --verbose lists all\n", PAGE_COST_WIDTH + 6, "",
                    count - listed);
}

void diff_write_text(const Diff *diff, bool verbose, Text *text) {
    text_add(text, diff->changes.count ? "Workloads: " : "Nothing changed. Workloads: ");
    for (ChangeKind kind = 0; kind < CHANGE_KIND_COUNT; kind++)
        if (diff->counts[kind])
            text_format(text, "%u %s, ", diff->counts[kind], kinds[kind].counted);
    text_format(text, "%u unchanged", diff->unchanged);
    if (diff->still_failing) text_format(text, " (%u still without a plan)", diff->still_failing);
    text_add(text, "; total ");
    add_costs(text, diff->cost);
    text_add_char(text, '\n');
    for (uint32_t i = 0; i < diff->changes.count; i++) {
        const WorkloadChange *change = &diff->changes.items[i];
        if (!i || change[-1].kind != change->kind)
            text_format(text, "\n%s\n", kinds[change->kind].heading);
        add_change(text, change, verbose);
    }
}

static void put_finding(JsonWriter json, const Finding *finding, Text *scratch) {
    json_begin_object(json, NULL);
    json_put_string(json, "kind", finding_names[finding->kind]);
    text_clear(scratch);
    describe_finding(finding, NAMED_SUBJECTS, scratch);
    json_put_string(json, "sentence", text_string(scratch));
    json_begin_array(json, finding_is_about_sources(finding) ? "sources" : "queries");
    for (uint32_t i = 0; i < finding->subject_count; i++)
        json_put_string(json, NULL, finding->subjects[i]);
    json_end_array(json);
    json_put_number(json, "cost_change_per_second", finding->cost_change);
    json_end_object(json);
}

static void put_costs(JsonWriter json, const double cost[SIDE_COUNT]) {
    json_put_number(json, "old_cost_per_second", cost[BEFORE]);
    json_put_number(json, "new_cost_per_second", cost[AFTER]);
}

static void put_change(JsonWriter json, const WorkloadChange *change, Text *scratch) {
    json_begin_object(json, NULL);
    json_put_string(json, "id", change->id);
    json_put_string(json, "change", kinds[change->kind].key);
    text_clear(scratch);
    add_headline(scratch, change, false);
    json_put_string(json, "headline", text_string(scratch));
    put_costs(json, change->cost);
    json_begin_array(json, "findings");
    for (uint32_t i = 0; i < change->findings.count; i++)
        put_finding(json, &change->findings.items[i], scratch);
    json_end_array(json);
    json_end_object(json);
}

void diff_write_json(const Diff *diff, bool indented, Text *text) {
    JsonWriter json = json_writer_open(text, indented);
    json_begin_object(json, NULL);
    json_put_string(json, "format", "sketchplan-diff/1");
    json_put_string(json, "old", diff->name[BEFORE]);
    json_put_string(json, "new", diff->name[AFTER]);
    json_put_number(json, "tolerance", diff->tolerance);
    put_costs(json, diff->cost);
    json_begin_object(json, "counts");
    for (ChangeKind kind = 0; kind < CHANGE_KIND_COUNT; kind++)
        json_put_integer(json, kinds[kind].key, diff->counts[kind]);
    json_put_integer(json, "unchanged", diff->unchanged);
    json_put_integer(json, "still_failing", diff->still_failing);
    json_end_object(json);
    Text scratch = {0};
    json_begin_array(json, "workloads");
    for (uint32_t i = 0; i < diff->changes.count; i++)
        put_change(json, &diff->changes.items[i], &scratch);
    json_end_array(json);
    text_free(&scratch);
    json_end_object(json);
    json_writer_close(json);
}
