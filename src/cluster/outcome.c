#include "cluster/outcome.h"

#include "input/characters.h"

const char *workload_status_name(WorkloadStatus status) {
    static const char *const names[] = {"optimal", "feasible", "enumerated", "failed"};
    return names[status];
}

Outcome outcome_of(const Workload *workload, PlanningSummary summary, Stage last_stage) {
    Outcome outcome = {
        .status = WORKLOAD_ENUMERATED, .unread_files = workload->unread.count, .summary = summary};
    if (last_stage == STAGE_SELECT)
        outcome.status = outcome.summary.optimal ? WORKLOAD_OPTIMAL : WORKLOAD_FEASIBLE;
    for (uint32_t i = 0; i < workload->queries.count; i++)
        outcome.queries[workload->queries.items[i].status]++;
    return outcome;
}

void outcome_add_message(const char *label, const char *kind, const char *message, Text *text) {
    if (label) {
        text_add_char(text, '[');
        text_add_printable(text, label);
        text_add(text, "] ");
    }
    text_format(text, "%s: ", kind);
    text_add_printable(text, message);
    text_add_char(text, '\n');
}

void outcome_add_messages(const Workload *workload, const char *label, Text *text) {
    for (uint32_t i = 0; i < workload->warnings.count; i++)
        outcome_add_message(label, "warning", workload->warnings.items[i], text);
    for (uint32_t i = 0; i < workload->unread.count; i++)
        outcome_add_message(label, "unread", workload->unread.items[i], text);
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        const Query *query = &workload->queries.items[i];
        if (query->status == QUERY_UNREADABLE || query->status == QUERY_INFEASIBLE)
            outcome_add_message(label, query_status_name(query->status), query->reason, text);
    }
}

#define SIZE(field)                                                                                \
    { #field, offsetof(PlanningSummary, field) }

static const struct {
    const char *name;
    size_t offset;
} sizes[] = {SIZE(groups),   SIZE(candidates), SIZE(edges), SIZE(physical_candidates),
             SIZE(results),  SIZE(ways),       SIZE(milps), SIZE(milp_variables),
             SIZE(milp_rows)};

_Static_assert(COUNT_OF(sizes) == SIZE_COUNT, "SIZE_COUNT counts the sizes");

const char *size_name(size_t size) { return sizes[size].name; }

uint64_t size_in(const PlanningSummary *summary, size_t size) {
    return *(const uint64_t *)((const char *)summary + sizes[size].offset);
}

void totals_add(Totals *totals, const Outcome *outcome) {
    totals->workloads[outcome->status]++;
    for (size_t i = 0; i < QUERY_STATUS_COUNT; i++) totals->queries[i] += outcome->queries[i];
    totals->unread_files += outcome->unread_files;
    for (size_t i = 0; i < SIZE_COUNT; i++) totals->sizes[i] += size_in(&outcome->summary, i);
    totals->cost += outcome->summary.cost;
    totals->baseline_cost += outcome->summary.baseline_cost;
    totals->lower_bound += outcome->summary.lower_bound;
}

uint64_t totals_workload_count(const Totals *totals) {
    uint64_t count = 0;
    for (size_t i = 0; i < WORKLOAD_STATUS_COUNT; i++) count += totals->workloads[i];
    return count;
}

bool totals_complete(const Totals *totals) {
    return !totals->workloads[WORKLOAD_FAILED] && !totals->unread_files &&
           !totals->queries[QUERY_UNREADABLE] && !totals->queries[QUERY_INFEASIBLE];
}
