#include "tests/report/example.h"

#include "tests/planner/input.h"

Trial *trial_of_settings(const char *settings) {
    Input input = input_default();
    input.options.original_rules =
        true; /* so that a page has few routes, and a new rule adds none */
    while (*settings) {
        int length = (int)strcspn(settings, "\n");
        CHECK(input_add_line(&input, test_format("%.*s", length, settings)));
        settings += length + (settings[length] == '\n');
    }
    input.options.verbose = false;
    Text json = {0};
    input_write_workload(&input, &json);
    Trial *trial = trial_of_json(text_string(&json), &input.options);
    text_free(&json);
    CHECK(trial);
    return trial;
}

static const char *keep(Text *text) {
    const char *kept = test_format("%s", text_string(text));
    text_free(text);
    return kept;
}

const char *page_of(const char *settings, uint32_t query) {
    Trial *trial = trial_of_settings(settings);
    Text text = {0};
    explain_queries(trial->planning, query ? query - 1 : NO_INDEX, FORMAT_TEXT, &text);
    trial_free(trial);
    return keep(&text);
}

const char *words_of(const char *settings, uint32_t query) {
    Text text = {0};
    text_add_one_line(&text, page_of(settings, query));
    return keep(&text);
}
