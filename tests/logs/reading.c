#include "tests/logs/reading.h"

#include "input/facts/facts_file.h"
#include "input/log/query_log.h"
#include "input/source.h"

#include <math.h>
#include <time.h>

const char *write_quoted(const char *relative, const char *quoted) {
    char *contents = strdup(quoted);
    for (char *at = contents; (at = strchr(at, '\''));) *at = '"';
    const char *path = test_write_file(relative, contents);
    free(contents);
    return path;
}

static const char *finish_text(Text *text) {
    const char *copy = test_format("%s", text_string(text));
    text_free(text);
    return copy;
}

const char *without_scratch(const char *message) {
    const char *folder = test_scratch_path("");
    Text text = {0};
    for (const char *found; (found = strstr(message, folder)); message = found + strlen(folder))
        text_add_bytes(&text, message, (size_t)(found - message));
    text_add(&text, message);
    return finish_text(&text);
}

const char *add_logs(Workload *workload, const char *const *paths) {
    InputOptions options = {0};
    WorkloadReader reader = reader_begin(workload, &options);
    QueryLogs *logs = NULL;
    Error error;
    bool sound = true;
    for (; sound && *paths; paths++) {
        SourceFile file = {0};
        sound = source_begin(*paths, *paths, &file, &error) &&
                query_log_read_rest(&reader, &logs, file.source.bytes, file.source.length,
                                    file.descriptor, *paths, &error);
        source_close(&file);
    }
    query_logs_finish(&reader, &logs);
    reader_free(&reader);
    return sound ? NULL : without_scratch(error.message);
}

const char *add_facts(Workload *workload, const InputOptions *options, const char *const *paths) {
    WorkloadReader reader = reader_begin(workload, options);
    Scraped *scraped = NULL;
    Error error;
    bool sound = true;
    for (; sound && *paths; paths++) sound = facts_file_read(&reader, &scraped, *paths, &error);
    if (sound) facts_files_finish(&reader, &scraped);
    facts_files_free(&scraped);
    reader_free(&reader);
    return sound ? NULL : without_scratch(error.message);
}

static void add_duration(Text *text, const char *before, int64_t milliseconds) {
    text_add(text, before);
    text_add_duration(text, milliseconds);
}

const char *describe_schedule(const Schedule *schedule) {
    Text text = {0};
    if (schedule->kind == SCHEDULE_INTERVAL) add_duration(&text, "every ", schedule->interval_ms);
    if (schedule->kind == SCHEDULE_RATE)
        text_format(&text, "%.3g a minute", 60 * schedule->requests);
    if (schedule->kind == SCHEDULE_ONCE) text_format(&text, "%g in all", schedule->requests);
    if (schedule->has_phase) add_duration(&text, " at ", schedule->phase_ms);
    if (schedule->span_ms) add_duration(&text, ", over ", schedule->span_ms);
    if (schedule->step_ms) add_duration(&text, " by ", schedule->step_ms);
    if (schedule->aligns_steps) text_add(&text, ", aligned");
    if (schedule->idle_share > 0) text_format(&text, ", idle %.0f%%", 100 * schedule->idle_share);
    if (schedule->unpredictable) text_add(&text, ", ad hoc");
    if (schedule->cohort) text_format(&text, ", in %s", schedule->cohort);
    return finish_text(&text);
}

const char *describe_logs(const char *const *paths) {
    Workload workload = {0};
    Text text = {0};
    const char *error = add_logs(&workload, paths);
    if (error) text_add(&text, error);
    for (uint32_t i = 0; i < workload.queries.count; i++)
        text_format(&text, "%s: %s\n", workload.queries.items[i].text,
                    describe_schedule(&workload.queries.items[i].schedule));
    for (uint32_t i = 0; i < workload.unread.count; i++)
        text_format(&text, "%s\n", without_scratch(workload.unread.items[i]));
    workload_free(&workload);
    return finish_text(&text);
}

static const char *spell_time(double seconds) {
    enum { MIDNIGHT = 1709164800 }; /* on a leap day */
    int64_t milliseconds = llround((MIDNIGHT + seconds) * 1000);
    time_t whole = milliseconds / 1000;
    char date[32];
    strftime(date, sizeof date, "%FT%T", gmtime_r(&whole, &(struct tm){0}));
    return test_format("%s.%03dZ", date, (int)(milliseconds % 1000));
}

const char *log_line(const char *query, double seconds, int step, double span, const char *more) {
    return test_format("{'params':{'end':'%s','query':'%s','start':'%s','step':%d}%s}\n",
                       spell_time(seconds), query, spell_time(seconds - span), step, more);
}
