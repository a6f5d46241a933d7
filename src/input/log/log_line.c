#include "input/log/log_line.h"

#include "base/duration.h"
#include "base/error.h"
#include "input/log/timestamp.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *at, *end;
} Cursor;

typedef struct {
    Written query, start, end, step, group_file, group_name;
} Members;

typedef enum { INSIDE_LINE, INSIDE_PARAMETERS, INSIDE_RULE_GROUP } Inside;

static bool is_space(char byte) { return byte == ' ' || byte == '\t' || byte == '\r'; }

/* The next byte after white space, or NUL at the end. */
static char peek(Cursor *cursor) {
    while (cursor->at < cursor->end && is_space(*cursor->at)) cursor->at++;
    return cursor->at < cursor->end ? *cursor->at : '\0';
}

static bool take(Cursor *cursor, char byte) {
    TRY(peek(cursor) == byte);
    cursor->at++;
    return true;
}

/* From an opening quote to past the closing one, or NULL. */
static const char *past_string(const char *at, const char *end) {
    while ((at = memchr(at + 1, '"', (size_t)(end - at - 1)))) {
        const char *backslashes = at;
        while (backslashes[-1] == '\\') backslashes--;
        if ((at - backslashes) % 2 == 0) return at + 1;
    }
    return NULL;
}

static const char *past_brackets(const char *at, const char *end) {
    for (size_t depth = 0; at && at < end;) {
        if (*at == '"') {
            at = past_string(at, end);
            continue;
        }
        char byte = *at++;
        depth += byte == '{' || byte == '[';
        if ((byte == '}' || byte == ']') && --depth == 0) return at;
    }
    return NULL;
}

static const char *past_word(const char *at, const char *end) {
    while (at < end && *at != ',' && *at != '}' && !is_space(*at)) at++;
    return at;
}

static bool take_value(Cursor *cursor, Written *value) {
    char first = peek(cursor);
    const char *past = first == '"'                   ? past_string(cursor->at, cursor->end)
                       : first == '{' || first == '[' ? past_brackets(cursor->at, cursor->end)
                                                      : past_word(cursor->at, cursor->end);
    TRY(past && past > cursor->at);
    *value = (Written){cursor->at, (size_t)(past - cursor->at)};
    cursor->at = past;
    return true;
}

static inline bool is_key(Written key, const char *name) {
    return key.length == strlen(name) + 2 && memcmp(key.bytes + 1, name, strlen(name)) == 0;
}

static void keep_member(Members *members, Inside inside, Written key, Written value) {
    if (inside == INSIDE_PARAMETERS) {
        if (is_key(key, "query")) members->query = value;
        if (is_key(key, "start")) members->start = value;
        if (is_key(key, "end")) members->end = value;
        if (is_key(key, "step")) members->step = value;
    } else if (inside == INSIDE_RULE_GROUP) {
        if (is_key(key, "file")) members->group_file = value;
        if (is_key(key, "name")) members->group_name = value;
    }
}

static bool take_object(Cursor *cursor, Inside inside, Members *members) {
    TRY(take(cursor, '{'));
    if (take(cursor, '}')) return true;
    do {
        Written key, value;
        TRY(peek(cursor) == '"' && take_value(cursor, &key) && take(cursor, ':'));
        bool may_enter = inside == INSIDE_LINE && peek(cursor) == '{';
        if (may_enter && is_key(key, "params")) {
            TRY(take_object(cursor, INSIDE_PARAMETERS, members));
        } else if (may_enter && is_key(key, "ruleGroup")) {
            TRY(take_object(cursor, INSIDE_RULE_GROUP, members));
        } else {
            TRY(take_value(cursor, &value));
            keep_member(members, inside, key, value);
        }
    } while (take(cursor, ','));
    return take(cursor, '}');
}

static bool is_string(Written value) { return value.length && value.bytes[0] == '"'; }

static bool read_time(Written value, int64_t *milliseconds) {
    return is_string(value) && timestamp_parse(value.bytes + 1, value.length - 2, milliseconds);
}

/* A closing brace follows every member, so strtod stops inside the line. */
static bool read_step(Written value, int64_t *milliseconds) {
    *milliseconds = 0;
    if (!value.length || (value.length == 1 && value.bytes[0] == '0')) return true;
    char *past;
    double step_ms = strtod(value.bytes, &past) * 1000;
    TRY(past == value.bytes + value.length && step_ms >= 0 &&
        step_ms <= (double)LONGEST_DURATION_MS);
    *milliseconds = llround(step_ms);
    return true;
}

const char *log_line_read(const char *bytes, size_t length, LogLine *line) {
    Cursor cursor = {bytes, bytes + length};
    Members members = {0};
    if (!take_object(&cursor, INSIDE_LINE, &members) || peek(&cursor))
        return "it is not one whole JSON object";
    if (!is_string(members.query)) return "it has no \"params\" with a \"query\"";
    *line = (LogLine){.query = members.query};
    if (is_string(members.group_name)) line->group_name = members.group_name;
    if (is_string(members.group_file)) line->group_file = members.group_file;
    if (!read_time(members.start, &line->start_ms) || !read_time(members.end, &line->end_ms))
        return "\"start\" and \"end\" must be times such as \"2025-12-02T18:00:00.000Z\"";
    if (line->end_ms < line->start_ms) return "\"end\" is before \"start\"";
    return read_step(members.step, &line->step_ms) ? NULL : "\"step\" must be a number of seconds";
}

bool log_line_begins(const char *bytes, size_t length) {
    Members members = {0};
    take_object(&(Cursor){bytes, bytes + length}, INSIDE_LINE, &members);
    int64_t time;
    return read_time(members.end, &time) || read_time(members.start, &time);
}
