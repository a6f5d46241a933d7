#include "cluster/summary_csv.h"

#include <inttypes.h>

/* A spreadsheet runs a cell that starts like a formula, even a quoted one, unless an apostrophe
 * comes first. Some split at semicolons and tabs too. */
static void add_users_text(Text *text, const char *string) {
    bool formula = *string && strchr("=+-@\t\r\n", string[strspn(string, " ")]);
    bool quoted = formula || strpbrk(string, "\",;\t\r\n");
    if (quoted) text_add(text, formula ? "\"'" : "\"");
    for (const char *at = string; *at; at++) {
        if (*at == '"') text_add_char(text, '"');
        text_add_char(text, *at);
    }
    if (quoted) text_add_char(text, '"');
}

void summary_csv_add_header(Text *text) {
    text_add(text, "id,status,queries,planned_queries,cost_per_second,baseline_cost_per_second,"
                   "lower_bound");
    for (size_t i = 0; i < SIZE_COUNT; i++) text_format(text, ",%s", size_name(i));
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        text_format(text, ",%s_seconds", stage_name(stage));
    text_add(text, ",reused\n");
}

void summary_csv_add_row(const char *id, const Outcome *outcome, Text *text) {
    const PlanningSummary *summary = &outcome->summary;
    add_users_text(text, id);
    text_format(text, ",%s,%" PRIu64 ",%" PRIu64, workload_status_name(outcome->status),
                summary->queries, summary->planned_queries);
    if (outcome->status == WORKLOAD_OPTIMAL || outcome->status == WORKLOAD_FEASIBLE)
        text_format(text, ",%.12g,%.12g,%.12g", summary->cost, summary->baseline_cost,
                    summary->lower_bound);
    else
        text_add(text, ",,,");
    for (size_t i = 0; i < SIZE_COUNT; i++) text_format(text, ",%" PRIu64, size_in(summary, i));
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        text_format(text, ",%.6f", summary->seconds[stage]);
    text_add(text, ",false\n");
}
