#include "cluster/summary_csv.h"

#include <inttypes.h>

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
    text_add_csv_cell(text, id);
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
}

void summary_csv_end_row(bool reused, Text *text) {
    text_add(text, reused ? ",true\n" : ",false\n");
}
