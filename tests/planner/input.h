/* The input of a case: short settings that become a workload file and options.
 *
 * A line holds settings with " ; " between them, and a later one replaces an earlier one. Those
 * after a query on its line hold for that query alone.
 *
 *   query TEXT              adds a query; they are called q1, q2, ...
 *   only TEXT               the same, after dropping the queries so far
 *   every 1m [at 15s]       the default is every minute at phase 0; `at unknown` has no phase
 *   batch N                 N invocations that do not repeat
 *   target METRIC ERROR [FAILURE [SCOPE]]    or `target exact`, the default; METRIC may be `any`
 *   sign NAME               of the values; the default is non_negative
 *   entry KEY JSON          any other key of a query's entry
 *   fact KEY JSON           of every source; the default is 1000 series, sampled every 15 s
 *   source NAME JSON, capability KEY JSON, price KEY JSON
 *   arrival JSON, horizon SECONDS, language JSON, tables JSON
 *   until STAGE, format text|json|dot, disable NAME, costs unit, guarantees ignored, view brief,
 *   rules original|all */
#pragma once

#include "pipeline/pipeline.h"

enum { MOST_SETTINGS = 48, MOST_QUERIES = 16 };

typedef struct {
    struct {
        const char *section, *key, *json;
    } items[MOST_SETTINGS];
    uint32_t count;
} Settings;

/* Copy one to vary it. Its strings last until the running test ends. */
typedef struct {
    Settings shared, queries[MOST_QUERIES];
    uint32_t query_count;
    PlanOptions options;
    Format format;
} Input;

Input input_default(void);

/* False if the line is not understood. */
bool input_add_line(Input *input, const char *line);

void input_write_workload(const Input *input, Text *text);

/* What follows `word` and a space at the start of the line, or NULL. */
const char *after_word(const char *line, const char *word);
