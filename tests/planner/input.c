#include "tests/planner/input.h"

#include "tests/support/test.h"

const char *after_word(const char *line, const char *word) {
    size_t length = strlen(word);
    return strncmp(line, word, length) == 0 && line[length] == ' ' ? line + length + 1 : NULL;
}

static bool put(Settings *settings, const char *section, const char *key, const char *json) {
    uint32_t at = 0;
    while (at < settings->count && (strcmp(settings->items[at].section, section) != 0 ||
                                    strcmp(settings->items[at].key, key) != 0))
        at++;
    if (at == MOST_SETTINGS) return false;
    settings->count = MAX(settings->count, at + 1);
    settings->items[at].section = section;
    settings->items[at].key = key;
    settings->items[at].json = json;
    return true;
}

static const char *quoted(const char *string) {
    Text text = {0};
    for (; *string; string++) {
        if (*string == '"' || *string == '\\') text_add_char(&text, '\\');
        text_add_char(&text, *string);
    }
    const char *json = test_format("\"%s\"", text_string(&text));
    text_free(&text);
    return json;
}

static const char *demand_json(const char *words) {
    char interval[32] = "", phase[32] = "0s";
    sscanf(words, "%31s at %31s", interval, phase);
    if (strcmp(phase, "unknown") == 0) return test_format("{\"fixed_interval\": \"%s\"}", interval);
    return test_format(
        "{\"fixed_interval_at\": {\"interval\": \"%s\", \"evaluation_phase\": \"%s\"}}", interval,
        phase);
}

static const char *requirements_json(const char *words) {
    char metric[32] = "", error[32] = "", failure[32] = "null", scope[96] = "null";
    if (sscanf(words, "%31s %31s %31s %95[^\n]", metric, error, failure, scope) < 2) return "null";
    return test_format("{\"accuracy\": {\"accuracy_metric\": %s, \"max_error\": %s, "
                       "\"failure_probability\": %s, \"accuracy_scope\": %s}}",
                       strcmp(metric, "any") == 0 ? "null" : quoted(metric), error, failure, scope);
}

static bool add_option(Input *input, const char *setting) {
    static const char *const formats[] = {[FORMAT_TEXT] = "text",
                                          [FORMAT_JSON] = "json",
                                          [FORMAT_JSON_LINE] = "line",
                                          [FORMAT_DOT] = "dot"};
    PlanOptions *options = &input->options;
    const char *rest;
    if ((rest = after_word(setting, "disable"))) return plan_options_disable(options, rest);
    if ((rest = after_word(setting, "until"))) {
        for (options->last_stage = 0; options->last_stage < STAGE_COUNT; options->last_stage++)
            if (strcmp(rest, stage_name(options->last_stage)) == 0) return true;
        return false;
    }
    if ((rest = after_word(setting, "format"))) {
        for (input->format = 0; input->format < COUNT_OF(formats); input->format++)
            if (strcmp(rest, formats[input->format]) == 0) return true;
        return false;
    }
    if (strcmp(setting, "costs unit") == 0)
        options->unit_costs = true;
    else if (strcmp(setting, "guarantees ignored") == 0)
        options->ignore_guarantees = true;
    else if (strcmp(setting, "rules original") == 0 || strcmp(setting, "rules all") == 0)
        options->original_rules = strcmp(setting, "rules original") == 0;
    else if (strcmp(setting, "view brief") == 0)
        options->verbose = false;
    else
        return false;
    return true;
}

static bool add_setting(Input *input, Settings *settings, const char *setting) {
    static const char *const sections[] = {"entry", "fact", "source", "capability", "price"};
    static const struct {
        const char *word, *section, *key;
    } keys[] = {{"arrival", "data", "arrival"},
                {"horizon", "costs", "non_repeating_query_horizon_seconds"},
                {"language", "queries", "language"},
                {"tables", "file", "tables"}};
    const char *rest;
    if ((rest = after_word(setting, "every")))
        return put(settings, "entry", "demand", demand_json(rest));
    if ((rest = after_word(setting, "batch")))
        return put(settings, "entry", "demand", "null") &&
               put(settings, "entry", "invocations", rest);
    if ((rest = after_word(setting, "target")))
        return put(settings, "entry", "requirements", requirements_json(rest));
    if ((rest = after_word(setting, "sign")))
        return put(settings, "fact", "column_signs", test_format("{\"value\": \"%s\"}", rest));
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if ((rest = after_word(setting, keys[i].word)))
            return put(settings, keys[i].section, keys[i].key, rest);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (!(rest = after_word(setting, sections[i]))) continue;
        int length = (int)strcspn(rest, " ");
        return put(settings, sections[i], test_format("%.*s", length, rest), rest + length);
    }
    return add_option(input, setting);
}

bool input_add_line(Input *input, const char *line) {
    Settings *settings = &input->shared;
    for (;;) {
        const char *end = strstr(line, " ; ");
        const char *setting =
            test_format("%.*s", (int)(end ? (size_t)(end - line) : strlen(line)), line);
        const char *query = after_word(setting, "only");
        if (query)
            input->query_count = 0;
        else
            query = after_word(setting, "query");
        if (query) {
            if (input->query_count == MOST_QUERIES) return false;
            settings = &input->queries[input->query_count++];
            settings->count = 0;
            put(settings, "entry", "query", quoted(query));
        } else if (!add_setting(input, settings, setting)) {
            return false;
        }
        if (!end) return true;
        line = end + strlen(" ; ");
    }
}

Input input_default(void) {
    Input input = {.options = plan_options_default()};
    input.options.verbose = true;
    input.options.search.gap = 0;
    CHECK(input_add_line(&input, "language \"promql\" ; every 1m ; sign non_negative ; "
                                 "fact series_count 1000 ; fact sample_interval \"15s\" ; "
                                 "horizon null ; tables null ; "
                                 "arrival {\"ingesting\": {\"rows_per_second\": 100}}"));
    return input;
}

static void write_section(const Settings *settings, const char *section, Text *text) {
    bool any = false;
    for (uint32_t i = 0; i < settings->count; i++) {
        if (strcmp(settings->items[i].section, section) != 0) continue;
        text_format(text, "%s\"%s\": %s", any ? ", " : "", settings->items[i].key,
                    settings->items[i].json);
        any = true;
    }
}

static void write_entries(const Input *input, bool batches, Text *text) {
    bool any = false;
    for (uint32_t i = 0; i < input->query_count; i++) {
        Settings entry = input->shared;
        const Settings *own = &input->queries[i];
        for (uint32_t j = 0; j < own->count; j++)
            put(&entry, own->items[j].section, own->items[j].key, own->items[j].json);
        bool batch = false;
        for (uint32_t j = 0; j < entry.count; j++) {
            batch |= strcmp(entry.items[j].key, "invocations") == 0;
            /* A batch entry may not name a demand at all. */
            if (strcmp(entry.items[j].json, "null") == 0) entry.items[j].section = "";
        }
        if (batch != batches) continue;
        text_format(text, "%s{\"id\": \"q%u\", ", any ? ", " : "", i + 1);
        write_section(&entry, "entry", text);
        text_add(text, "}");
        any = true;
    }
}

void input_write_workload(const Input *input, Text *text) {
    /* Each section follows the text that opens it. */
    static const struct {
        const char *opening, *section;
    } parts[] = {{"], ", "queries"},
                 {"}, \"data_workload\": {", "data"},
                 {", \"default_source\": {", "fact"},
                 {"}, \"sources\": {", "source"},
                 {"}}, \"deployment_capabilities\": {", "capability"},
                 {"}, \"cost_inputs\": {\"cost_model\": {\"usage_over_time\": {", "price"},
                 {"}}, ", "costs"},
                 {"}, ", "file"}};
    text_add(text, "{\"id\": \"case\", \"query_workload\": {\"repeating_queries\": [");
    write_entries(input, false, text);
    text_add(text, "], \"query_batch\": [");
    write_entries(input, true, text);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        text_add(text, parts[i].opening);
        write_section(&input->shared, parts[i].section, text);
    }
    text_add(text, "}");
}
