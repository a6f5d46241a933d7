#include "input/facts/exposition.h"

#include <ctype.h>

#define BLANKS " \t\r\n"

/* Part of a line. */
typedef struct {
    const char *bytes;
    size_t length;
} Word;

static const char *past_blanks(const char *at) { return at + strspn(at, BLANKS); }

static bool take(const char **at, char byte) {
    TRY(*past_blanks(*at) == byte);
    *at = past_blanks(*at) + 1;
    return true;
}

static bool take_quoted(const char **at, Word *contents) {
    TRY(take(at, '"'));
    const char *end = *at;
    while (*end && *end != '"') end += *end == '\\' && end[1] ? 2 : 1;
    TRY(*end);
    *contents = (Word){*at, (size_t)(end - *at)};
    *at = end + 1;
    return true;
}

/* Any name may be quoted. */
static bool take_name(const char **at, Word *name) {
    const char *start = past_blanks(*at), *end = start;
    if (*start == '"') return take_quoted(at, name) && name->length;
    while (isalnum((unsigned char)*end) || *end == '_' || *end == ':') end++;
    TRY(end > start && !isdigit((unsigned char)*start));
    *name = (Word){start, (size_t)(end - start)};
    *at = end;
    return true;
}

/* A name without a value is the metric's. */
static bool take_labels(const char **at, Word *metric) {
    while (!take(at, '}')) {
        Word name, value;
        TRY(take_name(at, &name));
        if (take(at, '=')) {
            TRY(take_quoted(at, &value));
        } else {
            TRY(!metric->length);
            *metric = name;
        }
        TRY(take(at, ',') || *past_blanks(*at) == '}');
    }
    return true;
}

/* `at` is past the "#". Comments other than TYPE say nothing. */
static void read_comment(Scraped *scraped, const char *at) {
    Word keyword, family, type;
    if (!take_name(&at, &keyword) || strncmp(keyword.bytes, "TYPE ", keyword.length + 1) != 0 ||
        !take_name(&at, &family) || !take_name(&at, &type))
        return;
    char spelled[32];
    snprintf(spelled, sizeof spelled, "%.*s", (int)type.length, type.bytes);
    scraped_declare(scraped, family.bytes, family.length, spelled);
}

/* Leaves `at` on the fault. A timestamp and an exemplar may follow the value. */
static bool read_sample(Scraped *scraped, const char **at, Hash *previous_series) {
    const char *start = *at;
    Word name = {0};
    if (**at != '{') TRY(take_name(at, &name));
    if (take(at, '{')) TRY(take_labels(at, &name) && name.length);
    char *past;
    double value = strtod(*at, &past);
    TRY(past > *at && (!*past || strchr(BLANKS, *past)));

    ScrapedMetric *metric = scraped_metric(scraped, name.bytes, name.length);
    metric->has_negative_sample |= value < 0;
    /* OpenMetrics may give a series several samples in a row. */
    Hash series = hash_bytes(start, (size_t)(*at - start));
    metric->exposed_series += !hash_equal(series, *previous_series);
    *previous_series = series;
    return true;
}

bool exposition_read(Scraped *scraped, const Source *source, Error *error) {
    Text copy = {0}; /* for the NUL at its end */
    Hash previous_series = {0};
    bool sound = true;
    for (Source line = {0}; sound && source_next_line(source, &line);) {
        text_clear(&copy);
        text_add_bytes(&copy, line.bytes, line.length);
        const char *start = text_string(&copy), *at = past_blanks(start);
        /* A first comment would otherwise swallow the whole file. */
        if (strchr(at, '\r') && *past_blanks(strchr(at, '\r')) && line.length == source->length)
            sound = fail_at(error, line.start, "lines end in CR alone; save the file with LF");
        else if (take(&at, '#'))
            read_comment(scraped, at);
        else if (!read_sample(scraped, &at, &previous_series))
            sound = fail_at(error, position_after(line.start, start, (size_t)(at - start)),
                            "facts must be JSON, or samples such as name{label=\"value\"} 1");
    }
    text_free(&copy);
    return sound;
}
