#include "tests/dashboard/example.h"

#include "input/dashboard/dashboard.h"
#include "input/json.h"
#include "pipeline/pipeline.h"

static void read_file(WorkloadReader *reader, const char *quoted) {
    char *text = arena_string(&reader->tree, quoted);
    for (char *at = text; *at; at++) *at = (char)(*at == '\'' ? '"' : *at == '`' ? '\'' : *at);
    Source source;
    const Value *root = NULL;
    Error error;
    bool parsed = source_from_bytes("d.json", text, strlen(text), &source, &error) &&
                  json_parse(&source, (JsonOptions){0}, &reader->tree, &root, &error);
    if (EXPECT_THAT(parsed, "%s", error.message) && dashboard_is(root))
        dashboard_read(reader, root);
    arena_reset(&reader->tree);
}

Workload example_read(Example example) {
    for (const char *const *given = example.given; *given; given++)
        VECTOR_PUSH(&example.options.variables, *given);
    Workload workload = {0};
    WorkloadReader reader = reader_begin(&workload, &example.options);
    for (const char *const *file = example.files; *file; file++) read_file(&reader, *file);
    Error no_queries;
    reader_finish(&reader, true, "d.json", &no_queries);
    VECTOR_FREE(&example.options.variables);
    return workload;
}

static void describe_schedule(const Schedule *schedule, Text *text) {
    text_add(text, "every ");
    text_add_duration(text, schedule->interval_ms);
    if (!schedule->step_ms) return;
    text_add(text, " over ");
    text_add_duration(text, schedule->span_ms);
    text_add(text, " by ");
    text_add_duration(text, schedule->step_ms);
}

static void describe_query(const Query *query, int show, Text *text) {
    if (query->status != QUERY_PLANNED) {
        const char *cause = strstr(query->reason, query->id) + strlen(query->id);
        text_format(text, "%s%s", query_status_name(query->status), cause);
        return;
    }
    if (show & SHOW_ID) text_format(text, "%s%s", query->id, show & SHOW_TEXT ? ": " : "");
    if (show & SHOW_TEXT)
        text_format(text, "%s%s", query->text, query->has_variables ? " [any]" : "");
    if (!(show & SHOW_SCHEDULE)) return;
    if (show & SHOW_TEXT) text_add(text, " ");
    describe_schedule(&query->schedule, text);
}

static void start_line(Text *text) {
    if (text->length) text_add_char(text, '\n');
}

static void describe_notes(StringVector notes, Text *text) {
    for (uint32_t i = 0; i < notes.count; i++) {
        start_line(text);
        text_add(text, notes.items[i]);
    }
}

const char *example_describe(int show, Example example) {
    Workload workload = example_read(example);
    Text text = {0};
    for (uint32_t i = 0; show != SHOW_NOTES && i < workload.queries.count; i++) {
        start_line(&text);
        describe_query(&workload.queries.items[i], show, &text);
    }
    if (show & SHOW_NOTES) describe_notes(workload.warnings, &text);
    describe_notes(workload.unread, &text);
    const char *description = test_format("%s", text_string(&text));
    text_free(&text);
    workload_free(&workload);
    return description;
}

const char *one_panel(const char *plugin, const char *query, const char *variables) {
    Text escaped = {0};
    for (const char *at = query; *at; at++) {
        if (strchr("\"'`\\\n", *at))
            text_format(&escaped, "\\u%04x", *at);
        else
            text_add_char(&escaped, *at);
    }
    const char *dashboard = test_format(
        "{'time': {'from': 'now-1h', 'to': 'now'}, 'templating': {'list': [%s]},\n"
        " 'panels': [{'title': 'p', 'datasource': {'type': '%s'},\n 'targets': [{'%s': '%s'}]}]}",
        variables, plugin, strcmp(plugin, "prometheus") == 0 ? "expr" : "rawSql",
        text_string(&escaped));
    text_free(&escaped);
    return dashboard;
}

const char *expanded(const char *plugin, const char *query, const char *variables,
                     const char *given) {
    return example_describe(
        SHOW_TEXT, (Example){.files = {one_panel(plugin, query, variables)}, .given = {given}});
}

void example_lower(Workload *workload) {
    PlanOptions options = plan_options_default();
    options.last_stage = STAGE_PARSE;
    planning_free(planning_begin(workload, &options));
}
