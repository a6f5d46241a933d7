/* The candidate DAGs as text, and as sketchplan-dags/1; see docs/explain.md. */
#include "report/explain.h"

#include "plan/describe.h"
#include "report/document.h"
#include "report/enumeration.h"
#include "report/page.h"

enum { LISTED_DAGS = 12, LISTED_CHANGES = 2, MARGIN = 2 * PAGE_COST_WIDTH + 3 };

static void write_changes(const Planning *planning, const Dag *dag, Text *text) {
    uint32_t named =
        MIN(dag->change_count, planning->options.verbose ? NAMED_CHANGES : LISTED_CHANGES);
    if (!named) text_format(text, "%*sthe same routes, with less kept\n", MARGIN, "");
    Text line = {0};
    for (uint32_t i = 0; i < named; i++) {
        text_clear(&line);
        text_add(&line, planning->workload->queries.items[dag->changes[i].query].id);
        if (HAS_ID(dag->changes[i].part)) {
            text_add(&line, ", in ");
            page_add_group(&line, &planning->memo, dag->changes[i].part, planning->options.verbose);
        }
        text_format(&line, ": %s", dag->changes[i].route);
        if (i + 1 == named && named < dag->change_count)
            text_format(&line, "; %u more changed", dag->change_count - named);
        if (i || dag->beats_plan) text_format(text, "%*s", MARGIN, "");
        page_add_wrapped(text, MARGIN, text_string(&line));
    }
    text_free(&line);
}

static void write_dag(const Planning *planning, const Dag *dag, Text *text) {
    page_add_cost(text, dag->cost);
    if (dag->is_selected) {
        text_format(text, "%*sthe selected plan\n", MARGIN - PAGE_COST_WIDTH, "");
        return;
    }
    text_add_char(text, ' ');
    page_add_difference(text, dag->cost - planning->plan.cost);
    text_add(text, dag->beats_plan ? "  BEATS THE PLAN\n" : "  ");
    write_changes(planning, dag, text);
}

static void write_text(const Planning *planning, const Enumeration *found, Text *text) {
    uint32_t count = found->dags.count;
    page_add_heading(text, &planning->plan);
    text_format(text, "\n%u candidate %s: %s.\n", count, count == 1 ? "DAG" : "DAGs",
                found->complete ? "the count is complete"
                                : "stopped at the limit, so the count is incomplete");
    if (found->late_count)
        text_format(text, "Left out for breaking a latency limit: %u.\n", found->late_count);
    if (found->fault) text_format(text, "The validator refused one: %s.\n", found->fault);
    if (found->beating_count)
        text_format(text, "Cheaper than the selected plan by more than the gap: %u.\n",
                    found->beating_count);
    else
        text_add(text, "None beats the selected plan.\n");
    uint32_t shown = planning->options.verbose ? count : MIN(count, LISTED_DAGS);
    text_format(text, "\n%*s %*s  Routes that differ from the plan's\n", PAGE_COST_WIDTH, "A month",
                PAGE_COST_WIDTH, "Change");
    for (uint32_t i = 0; i < shown; i++) write_dag(planning, &found->dags.items[i], text);
    if (shown < count)
        text_format(text, "%*sand %u more; --verbose lists all\n", MARGIN, "", count - shown);
}

static void put_dag(JsonWriter json, const Memo *memo, const Dag *dag) {
    json_begin_object(json, NULL);
    json_put_string(json, "id", name_of('d', dag->hash).text);
    json_put_number(json, "cost_per_second", dag->cost);
    json_put_bool(json, "selected", dag->is_selected);
    json_put_bool(json, "beats_plan", dag->beats_plan);
    json_put_integer(json, "queries_changed", dag->change_count);
    json_begin_array(json, "changes");
    for (uint32_t i = 0; i < MIN(dag->change_count, NAMED_CHANGES); i++) {
        json_begin_object(json, NULL);
        json_put_string(json, "query", memo->workload->queries.items[dag->changes[i].query].id);
        Text part = {0};
        if (HAS_ID(dag->changes[i].part)) describe_group(memo, dag->changes[i].part, &part);
        json_put_string(json, "in", part.length ? text_string(&part) : NULL);
        text_free(&part);
        json_put_string(json, "route", dag->changes[i].route);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_json(const Planning *planning, const Enumeration *found, Text *text) {
    JsonWriter json = document_begin("sketchplan-dags/1", &planning->plan, text);
    json_put_integer(json, "count", found->dags.count);
    json_put_bool(json, "complete", found->complete);
    json_put_integer(json, "beating_plan", found->beating_count);
    json_put_integer(json, "breaking_latency_limits", found->late_count);
    if (found->fault) json_put_string(json, "fault", found->fault);
    json_begin_array(json, "dags");
    for (uint32_t i = 0; i < found->dags.count; i++)
        put_dag(json, &planning->memo, &found->dags.items[i]);
    json_end_array(json);
    document_end(json);
}

bool explain_dags(Planning *planning, uint32_t limit, Format format, Text *text) {
    Enumeration found =
        enumerate_dags(&planning->model, &planning->plan, planning->options.search.gap, limit);
    if (format == FORMAT_TEXT)
        write_text(planning, &found, text);
    else
        write_json(planning, &found, text);
    bool stands = !found.beating_count && !found.fault;
    enumeration_free(&found);
    return stands;
}
