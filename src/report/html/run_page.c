/* Plans are read one at a time, and only a few hundred bytes of each reach the page. */
#include "report/diff/diff.h"
#include "report/html/frame.h"
#include "report/html/html.h"
#include "report/html/spending.h"

#include "input/path.h"

#include <inttypes.h>
#include <math.h>

/* Of each workload. */
enum { LISTED_QUERIES = 12, LISTED_FAILURES = 20, LONGEST_TEXT = 240 };

typedef struct {
    JsonWriter json;
    Spending spending;
    Arena arena; /* of one workload, like all below */
    Text brief;
    uint32_t queries, planned, failure_count;
    StringVector failures;
} RunPage;

static const char *text_of(const Value *object, const char *key) {
    const char *text = value_peek_name(object, key);
    return text ? text : "";
}

static double number_of(const Value *object, const char *key) {
    const Value *value = value_get(object, key);
    return value && value->kind == VALUE_NUMBER ? strtod(value->text, NULL) : NAN;
}

static void add_failure(RunPage *page, const char *message) {
    if (page->failure_count++ < LISTED_FAILURES)
        VECTOR_PUSH(&page->failures, arena_string(&page->arena, message));
}

static void take_query(RunPage *page, const Value *query) {
    const char *status = text_of(query, "status");
    if (strcmp(status, "planned") == 0)
        page->planned++;
    else if (strcmp(status, "skipped") != 0)
        add_failure(page, text_of(query, "reason"));
    if (page->queries++ >= LISTED_QUERIES) return;
    text_clear(&page->brief);
    text_add_brief(&page->brief, text_of(query, "text"), LONGEST_TEXT);
    json_begin_array(page->json, NULL);
    json_put_string(page->json, NULL, text_of(query, "id"));
    json_put_string(page->json, NULL, text_string(&page->brief));
    json_end_array(page->json);
}

static void take_item(void *state, const Value *item) {
    RunPage *page = state;
    if (strcmp(item->key, "queries") == 0) {
        take_query(page, item);
        return;
    }
    spending_add(&page->spending,
                 (Expense){text_of(item, "operator"), text_of(value_get(item, "summary"), "family"),
                           text_of(item, "timing"), fmax(number_of(item, "cost_per_second"), 0)});
}

static bool put_workload(RunPage *page, const PlanText *plan, Error *error) {
    JsonWriter json = page->json;
    arena_reset(&page->arena);
    page->queries = page->planned = page->failure_count = page->failures.count = 0;
    const Value *root;
    json_begin_object(json, NULL);
    json_put_string(json, "id", plan->id);
    json_begin_array(json, "texts");
    bool sound = plan_text_parse(&plan->source, take_item, page, &page->arena, &root, error);
    json_end_array(json);
    if (sound) {
        if (plan->failed) add_failure(page, text_of(root, "reason"));
        FOR_EACH_CHILD(file, value_get(root, "unread_files")) {
            if (file->text) add_failure(page, file->text);
        }
        json_put_string(json, "status", text_of(root, "status"));
        json_put_number(json, "cost", number_of(root, "cost_per_second"));
        json_put_number(json, "baseline", number_of(root, "baseline_cost_per_second"));
        json_put_number(json, "bound", number_of(root, "lower_bound"));
        json_put_integer(json, "queries", page->queries);
        json_put_integer(json, "planned", page->planned);
        json_put_integer(json, "failure_count", page->failure_count);
        json_begin_array(json, "failures");
        for (uint32_t i = 0; i < page->failures.count; i++)
            json_put_string(json, NULL, page->failures.items[i]);
        json_end_array(json);
    }
    json_end_object(json);
    return sound;
}

static void add_plain_failures(const RunPage *page, const char *id, Text *plain) {
    for (uint32_t i = 0; i < page->failures.count; i++)
        text_format(plain, "%s: %s\n", id, page->failures.items[i]);
}

static bool put_workloads(RunPage *page, PlanSet *set, bool *is_complete, Text *plain,
                          Error *error) {
    uint64_t count = 0, failing = 0;
    double cost = 0;
    Text failures = {0};
    PlanText plan;
    bool sound;
    json_begin_array(page->json, "workloads");
    while ((sound = plan_set_next(set, &plan, error)) && plan.id &&
           (sound = put_workload(page, &plan, error))) {
        count++;
        cost += plan.cost;
        failing += page->failure_count > 0;
        add_plain_failures(page, plan.id, &failures);
    }
    json_end_array(page->json);
    *is_complete = !failing;
    text_format(plain, "Workloads  %" PRIu64 ", of which %" PRIu64 " with failures\nCost       ",
                count, failing);
    text_add_monthly_cost(plain, cost);
    text_format(plain, " a month\n\n%s", text_string(&failures));
    text_free(&failures);
    return sound;
}

/* The times are extras: a page is made without them if their file is gone. */
static void put_file(JsonWriter json, const char *folder, const char *name, Arena *arena) {
    SourceFile file;
    Error ignored;
    if (source_open(path_inside(folder, name, arena), name, &file, &ignored))
        json_put_string(json, name, arena_copy(arena, file.source.bytes, file.source.length));
    source_close(&file);
}

bool html_write_run(const char *path, bool *is_complete, Text *text, Error *error) {
    PlanSet set;
    Text data = {0}, plain = {0};
    RunPage page = {.json = json_writer_open(&data, false)};
    json_begin_object(page.json, NULL);
    json_put_string(page.json, "path", path);
    json_put_bool(page.json, "is_folder", path_is_run_folder(path));
    bool sound =
        plan_set_open(&set, path, error) && put_workloads(&page, &set, is_complete, &plain, error);
    spending_put(page.json, &page.spending);
    put_file(page.json, path, "summary.csv", &page.arena);
    put_file(page.json, path, "stats.json", &page.arena);
    json_end_object(page.json);
    json_writer_close(page.json);
    if (sound) {
        frame_begin(text, path);
        frame_add_data(text, "run", &data);
        frame_end(text, PAGE_RUN, text_string(&plain));
    }
    plan_set_close(&set);
    text_free(&data);
    text_free(&plain);
    text_free(&page.brief);
    VECTOR_FREE(&page.failures);
    arena_free(&page.arena);
    return sound;
}
