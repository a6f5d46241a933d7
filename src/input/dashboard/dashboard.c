#include "input/dashboard/dashboard.h"

#include "input/dashboard/datasource.h"
#include "input/dashboard/ids.h"
#include "input/dashboard/requests.h"
#include "input/entry.h"

/* Variables, repeats and library panels let a small file stand for a vast number of queries. */
enum { MOST_WORK = 32 << 20, WORK_PER_TARGET = 512 };

typedef struct {
    PanelTarget target;
    TargetQuery query;
} Found;

typedef struct {
    WorkloadReader *reader;
    Arena scratch;
    Variables variables;
    Requests requests;
    TargetIds ids;
    VECTOR(Found) found;
    size_t work;
    uint32_t missing_library_panels;
    Position first_library_panel;
} Reading;

bool dashboard_is(const Value *root) { return layout_find_dashboard(root) != NULL; }

static bool spend(Reading *reading, const Found *found, size_t work) {
    if (found->query.text) work += strlen(found->query.text->text);
    if (found->target.title) work += strlen(found->target.title);
    reading->work += work + WORK_PER_TARGET;
    return reading->work <= MOST_WORK;
}

static bool note_target(void *state, const PanelTarget *target) {
    Reading *reading = state;
    Language dialect =
        reading->reader->options->clickhouse ? LANGUAGE_CLICKHOUSE : LANGUAGE_POSTGRES;
    Found found = {*target, datasource_find_query(target, &reading->variables, dialect)};
    if (found.query.text) {
        ids_announce(&reading->ids, target);
        VECTOR_PUSH(&reading->found, found);
    }
    return spend(reading, &found, 0);
}

static void note_library_panel(void *state, const Value *link) {
    Reading *reading = state;
    if (!reading->missing_library_panels++) reading->first_library_panel = link->position;
}

/* `expanded` is NULL if the query keeps the text that the file has. */
static Query begin_query(Reading *reading, const Found *found, const char *repeat,
                         const char *expanded) {
    Arena *arena = &reading->reader->workload->arena;
    const Value *text = found->query.text;
    Query query = {.id = ids_name_target(&reading->ids, &found->target, text->text, repeat, arena),
                   .name = found->target.title ? arena_string(arena, found->target.title) : NULL,
                   .language = found->query.language};
    if (!expanded || strcmp(expanded, text->text) == 0) {
        query_take_text(&query, text, arena);
        return query;
    }
    /* An offset in an expanded text has no place in the file, so each leads to the text's start. */
    query.text = arena_string(arena, expanded);
    query.origin = value_text_position(text);
    query.spelling = "";
    return query;
}

static void add_refused(Reading *reading, const Found *found, const char *repeat,
                        QueryStatus status, const char *cause) {
    Workload *workload = reading->reader->workload;
    Query query = begin_query(reading, found, repeat, NULL);
    Error error;
    fail_at(&error, query.origin, "%s: %s", query.id, cause);
    query_reject(&query, &error, &workload->arena);
    query.status = status;
    VECTOR_PUSH(&workload->queries, query);
}

static void add_skipped(Reading *reading, const Found *found) {
    const char *plugin = found->query.other_plugin;
    Error cause;
    if (strcasestr(plugin, "loki"))
        fail(&cause, "it is LogQL, and only PromQL and SQL are planned");
    else if (*plugin)
        fail(&cause, "it is not PromQL or SQL for its datasource, \"%.100s\"", plugin);
    else
        fail(&cause, "its \"%s\" is in a language other than PromQL or SQL",
             found->query.text->key);
    add_refused(reading, found, "", QUERY_SKIPPED, cause.message);
}

static bool add_queries(Reading *reading, const Found *found, const Repeat *repeats,
                        const char *label);

/* Where the repeats differ in more than a value to match, each is a query of its own. */
static bool add_repeats(Reading *reading, const Found *found, const Repeat *repeats,
                        const char *label, const Variable *variable) {
    for (uint32_t i = 0; i < variable->values.count; i++) {
        Repeat chosen = {variable->name, variable->values.items[i], repeats};
        TRY(add_queries(reading, found, &chosen,
                        arena_format(&reading->scratch, "%s %.100s", label, chosen.value)));
    }
    return true;
}

/* False once the dashboard has taken too much work. */
static bool add_queries(Reading *reading, const Found *found, const Repeat *repeats,
                        const char *label) {
    Workload *workload = reading->reader->workload;
    const Value *text = found->query.text;
    Expansion expansion = {.variables = &reading->variables,
                           .repeats = repeats,
                           .model = found->target.model,
                           .output.language = found->query.language};
    Schedule schedule;
    bool sound = (!text->flaw || fail(&expansion.error, "the query %s", flaw_phrase(text->flaw))) &&
                 requests_of_target(&reading->requests, &found->target, &expansion, &schedule) &&
                 expand(&expansion, slice_of(text->text));
    if (sound) {
        Query query = begin_query(reading, found, label, text_string(&expansion.output.text));
        query.has_variables = expansion.has_variables;
        query.schedule = schedule;
        VECTOR_PUSH(&workload->queries, query);
    } else if (!expansion.unchosen) {
        add_refused(reading, found, label, QUERY_UNREADABLE, expansion.error.message);
    }
    text_free(&expansion.output.text);
    TRY(spend(reading, found, expansion.work));
    return !expansion.unchosen || add_repeats(reading, found, repeats, label, expansion.unchosen);
}

static bool read_targets(Reading *reading, const Value *dashboard) {
    LayoutVisitor visitor = {note_target, note_library_panel, reading, &reading->scratch};
    TRY(layout_visit_targets(dashboard, &visitor));
    for (uint32_t i = 0; i < reading->found.count; i++) {
        const Found *found = &reading->found.items[i];
        if (found->query.other_plugin)
            add_skipped(reading, found);
        else
            TRY(add_queries(reading, found, found->target.repeats, ""));
    }
    return true;
}

static void warn(const Reading *reading, uint32_t first_query) {
    WorkloadReader *reader = reading->reader;
    Workload *workload = reader->workload;
    bool plans_any = false;
    for (uint32_t i = first_query; i < workload->queries.count; i++)
        plans_any |= workload->queries.items[i].status == QUERY_PLANNED;
    if (plans_any) requests_warn_of_defaults(&reading->requests, reader->options, workload);
    if (!reading->missing_library_panels) return;
    Error warning;
    fail_at(&warning, reading->first_library_panel,
            "left out %u library %s, whose queries are not in the file; export the dashboard for "
            "sharing to include them",
            reading->missing_library_panels,
            reading->missing_library_panels == 1 ? "panel" : "panels");
    reader_warn(reader, &warning);
}

void dashboard_read(WorkloadReader *reader, const Value *root) {
    const Value *dashboard = layout_find_dashboard(root);
    const char *id = ids_name_dashboard(reader, root, dashboard);
    Reading reading = {
        .reader = reader, .requests = requests_read(reader, dashboard, id), .ids.dashboard = id};
    variables_read(&reading.variables, dashboard, &reader->options->variables);
    uint32_t first_query = reader->workload->queries.count;
    if (!read_targets(&reading, dashboard)) {
        reader->workload->queries.count = first_query;
        Error error;
        fail_at(&error, dashboard->position,
                "with its variables and repeats expanded, the dashboard is larger than %d MiB",
                MOST_WORK >> 20);
        reader_note_unread(reader, &error);
    }
    warn(&reading, first_query);
    VECTOR_FREE(&reading.found);
    ids_free(&reading.ids);
    variables_free(&reading.variables);
    arena_free(&reading.scratch);
}
