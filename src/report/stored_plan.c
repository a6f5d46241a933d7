#include "report/stored_plan.h"

#include "report/diff/findings.h"
#include "report/diff/plan_set.h"
#include "report/diff/words.h"
#include "report/page_words.h"

struct StoredPlan {
    PlanSet set;
    Source source;
    Symbols symbols;
    ReadPlan plan;
};

static bool load(StoredPlan *stored, const char *folder, const char *id, Error *error) {
    const ReadPlan *plan = &stored->plan;
    symbols_init(&stored->symbols);
    TRY(plan_set_open(&stored->set, folder, error) &&
        plan_set_take(&stored->set, id, &stored->source, error));
    if (!stored->source.bytes) return fail(error, "%s/plans.jsonl lacks \"%s\"", folder, id);
    TRY(read_plan(&stored->source, &stored->symbols, &stored->plan, error));
    return !record_says(plan, &plan->head, "status", "failed") ||
           fail(error, "the run failed \"%s\": %s", id, record_text(plan, &plan->head, "reason"));
}

StoredPlan *stored_plan_open(const char *folder, const char *id, Error *error) {
    StoredPlan *stored = ALLOCATE(StoredPlan, 1);
    if (load(stored, folder, id, error)) return stored;
    stored_plan_close(stored);
    return NULL;
}

void stored_plan_close(StoredPlan *stored) {
    if (!stored) return;
    read_plan_free(&stored->plan);
    symbols_free(&stored->symbols);
    plan_set_close(&stored->set);
    free(stored);
}

const char *stored_plan_id(const StoredPlan *stored) {
    return record_id(&stored->plan, &stored->plan.head);
}

void stored_plan_list_queries(const StoredPlan *stored, StringVector *ids) {
    for (uint32_t i = 0; i < stored->plan.queries.count; i++)
        VECTOR_PUSH(ids, record_id(&stored->plan, &stored->plan.queries.items[i]));
}

/* ---- Comparing ---- */

/* A later release may add members, and word a reason differently. */
static bool keeps_fields(const ReadPlan *old, const Record *before, const ReadPlan *fresh,
                         const Record *after) {
    if (!SAME_ID(before->id, after->id) || before->input_count != after->input_count) return false;
    for (uint32_t i = 0; i < before->input_count; i++) {
        uint32_t input = record_input(old, before, i);
        if (input == NO_INDEX || !SAME_ID(old->nodes.items[input].id,
                                          fresh->nodes.items[record_input(fresh, after, i)].id))
            return false;
    }
    for (uint32_t i = 0; i < before->field_count; i++) {
        const Field *field = record_fields(old, before) + i;
        if (strcmp(symbol_text(old->symbols, field->key), "reason") != 0 &&
            fields_differ(field, bsearch(field, record_fields(fresh, after), after->field_count,
                                         sizeof(Field), field_compare)))
            return false;
    }
    return true;
}

static bool keeps_plan(const ReadPlan *old, const ReadPlan *fresh) {
    if (old->queries.count != fresh->queries.count || old->nodes.count != fresh->nodes.count)
        return false;
    bool same = true;
    for (uint32_t i = 0; same && i < old->queries.count; i++)
        same = keeps_fields(old, &old->queries.items[i], fresh, &fresh->queries.items[i]);
    /* A workload that was planned in parts has its nodes in another order. */
    uint32_t *node_of_id = ALLOCATE(uint32_t, old->symbols->entries.count);
    for (uint32_t i = 0; i < fresh->nodes.count; i++)
        node_of_id[fresh->nodes.items[i].id.index] = i;
    for (uint32_t i = 0; same && i < old->nodes.count; i++) {
        const Record *node = &old->nodes.items[i];
        same = keeps_fields(old, node, fresh, &fresh->nodes.items[node_of_id[node->id.index]]);
    }
    free(node_of_id);
    return same;
}

bool stored_plan_was_made_by(StoredPlan *stored, const Planning *planning) {
    Text text = {0};
    planning_write(planning, FORMAT_JSON_LINE, &text);
    Source source = {.bytes = text.bytes, .length = text.length};
    ReadPlan fresh = {0};
    Error ignored;
    bool same = plan_texts_match(&source, &stored->source) ||
                (read_plan(&source, &stored->symbols, &fresh, &ignored) &&
                 keeps_plan(&stored->plan, &fresh));
    read_plan_free(&fresh);
    text_free(&text);
    return same;
}

bool stored_plan_is_complete(const StoredPlan *stored) {
    Arena arena = {0};
    bool is_complete = !find_failures(&stored->plan, &arena).count;
    arena_free(&arena);
    return is_complete;
}

/* ---- As text ---- */

typedef struct {
    const ReadPlan *plan;
    Text *text, line;
} Page;

static void end_line(Page *page, int column) {
    page_add_wrapped(page->text, column, text_string(&page->line));
    text_clear(&page->line);
}

static void add_duration(Page *page, const Record *node, const char *words, const char *key) {
    double ms = record_number(page->plan, node, key);
    if (!(ms > 0 && ms < 0x1p53)) return;
    text_add(&page->line, words);
    text_add_duration(&page->line, (int64_t)ms);
}

static void add_inputs(Page *page, const Record *record, const char *words) {
    for (uint32_t i = 0; i < record->input_count; i++)
        text_format(&page->line, "%sn%u", i ? page_separator(i, record->input_count) : words,
                    record_input(page->plan, record, i) + 1);
}

static void write_query(Page *page, const Record *query) {
    const ReadPlan *plan = page->plan;
    text_add_char(page->text, '\n');
    text_format(&page->line, "%s: %s", record_id(plan, query), record_text(plan, query, "text"));
    text_add_one_line(page->text, text_string(&page->line));
    text_add(page->text, "\n  ");
    text_clear(&page->line);
    add_inputs(page, query, "step ");
    double error = record_number(plan, query, "guarantee.error");
    const char *reason = record_text(plan, query, "reason");
    if (!query->input_count)
        text_format(&page->line, "%s: %.*s", record_text(plan, query, "status"),
                    (int)strcspn(reason, "\n"), reason);
    else if (error > 0)
        text_format(&page->line, "; %s error at most %.3g (target %.3g)",
                    record_text(plan, query, "guarantee.metric"), error,
                    record_number(plan, query, "target.error"));
    else
        text_add(&page->line, record_says(plan, query, "guarantee", "null")
                                  ? "; accuracy not checked"
                                  : "; exact");
    end_line(page, 2);
}

static void write_step(Page *page, uint32_t index) {
    const ReadPlan *plan = page->plan;
    const Record *node = &plan->nodes.items[index];
    page_add_cost(page->text, node->cost);
    text_add(page->text, "  ");
    text_format(&page->line, "n%u = %s", index + 1, record_text(plan, node, "expression"));
    add_inputs(page, node, " <- ");
    if (record_says(plan, node, "operator", "SummaryAgg") ||
        record_says(plan, node, "operator", "SummaryTumblingWindowChain")) {
        text_add(&page->line, "; ");
        describe_summary(plan, node, &page->line);
    }
    if (record_says(plan, node, "timing", "ingestion_time"))
        text_add(&page->line, "; at ingestion");
    else
        add_duration(page, node, "; computed every ", "refresh_ms");
    add_duration(page, node, ", kept for ", "retention_ms");
    add_duration(page, node, "; raw data kept for ", "raw_retention_ms");
    end_line(page, PAGE_COST_WIDTH + 4);
}

static void mark_inputs(const ReadPlan *plan, const Record *record, bool *is_read) {
    for (uint32_t i = 0; i < record->input_count; i++)
        if (record_input(plan, record, i) != NO_INDEX)
            is_read[record_input(plan, record, i)] = true;
}

static void write_page(const ReadPlan *plan, uint32_t query, Text *text) {
    Page page = {plan, text, {0}};
    text_add_one_line(text, record_id(plan, &plan->head));
    text_add(text, ": the plan as its run stored it, for ");
    text_add_monthly_cost(text, plan->head.cost);
    text_add(text, " a month\n");
    bool *is_read = ALLOCATE(bool, plan->nodes.count), has_steps = false;
    for (uint32_t i = 0; i < plan->queries.count; i++) {
        if (query != NO_INDEX && query != i) continue;
        write_query(&page, &plan->queries.items[i]);
        mark_inputs(plan, &plan->queries.items[i], is_read);
        has_steps |= plan->queries.items[i].input_count > 0;
    }
    for (uint32_t i = plan->nodes.count; i-- > 0;)
        if (is_read[i]) mark_inputs(plan, &plan->nodes.items[i], is_read);
    if (has_steps)
        text_add(text, "\nSteps (each one's cost a month; its inputs $1, $2 follow <-)\n");
    for (uint32_t i = 0; i < plan->nodes.count; i++)
        if (is_read[i]) write_step(&page, i);
    free(is_read);
    text_free(&page.line);
}

void stored_plan_write(const StoredPlan *stored, uint32_t query, Format format, Text *text) {
    if (format == FORMAT_TEXT)
        write_page(&stored->plan, query, text);
    else
        plan_text_lay_out(&stored->source, text);
}
