#include "input/log/tally.h"

#include "input/entry.h"
#include "input/json.h"

/* Prometheus refuses more. */
enum { MOST_STEPS = 11000 };

/* NULL unless it is a sound string. An absent one is empty. */
static const Value *decode(Written written, Position position, Arena *arena) {
    if (!written.length) written = (Written){"\"\"", 2};
    Source source = {.bytes = written.bytes, .length = written.length, .start = position};
    const Value *value;
    Error ignored;
    bool sound = json_parse(&source, (JsonOptions){0}, arena, &value, &ignored) && !value->flaw;
    return sound ? value : NULL;
}

static Hash hash_written(Written written) { return hash_bytes(written.bytes, written.length); }

/* The first request with the line's strings and step, or NO_INDEX if a string is bad. Versions of
 * Prometheus escape different characters, so two spellings may lead to one request. */
static uint32_t intern_request(QueryLogs *logs, const LogLine *line, Position query_position,
                               Arena *arena) {
    arena_reset(&logs->scratch);
    const Value *query = decode(line->query, query_position, &logs->scratch);
    const Value *file = decode(line->group_file, query_position, &logs->scratch);
    const Value *name = decode(line->group_name, query_position, &logs->scratch);
    if (!query || !file || !name) return NO_INDEX;
    Hash group = hash_combine(hash_string(file->text), hash_string(name->text));
    Hash asker = hash_combine(hash_string(query->text), group);
    Hash identity = HASH_WORDS(HASH_PARTS(asker), line->step_ms);
    uint32_t index = map_intern(&logs->by_identity, identity, logs->requests.count);
    if (index < logs->requests.count) return index;

    LoggedRequest request = {.identity = identity,
                             .first_span_ms = line->end_ms - line->start_ms,
                             .next_span = NO_INDEX};
    query_take_text(&request.query, query, arena);
    request.query.schedule.step_ms = line->step_ms;
    if (*name->text) {
        request.group_name = arena_string(arena, name->text);
        request.query.schedule.cohort = arena_format(arena, "%s;%s", file->text, name->text);
    }
    VECTOR_PUSH(&logs->requests, request);
    return index;
}

/* Rounding to the step moves both ends of a span, and "today so far" grows with every request. */
static bool has_about_this_span(const LoggedRequest *request, int64_t span_ms) {
    return llabs(span_ms - request->first_span_ms) <=
           MAX(2 * request->query.schedule.step_ms, request->first_span_ms / 8);
}

static LoggedRequest *request_with_span(QueryLogs *logs, uint32_t index, int64_t span_ms,
                                        Position place) {
    while (!has_about_this_span(&logs->requests.items[index], span_ms)) {
        LoggedRequest other = logs->requests.items[index];
        if (other.next_span == NO_INDEX) {
            logs->requests.items[index].next_span = logs->requests.count;
            other.query.origin = (Position){place.file, place.line, other.query.origin.column};
            other.first_span_ms = other.query.schedule.span_ms = span_ms;
            other.cadence = (Cadence){0};
            VECTOR_PUSH(&logs->requests, other);
        }
        index = logs->requests.items[index].next_span;
    }
    return &logs->requests.items[index];
}

/* Leaves `end_ms` at the last evaluation, and a step only where there are several. */
static void end_on_a_step(LogLine *line) {
    int64_t steps = line->step_ms ? (line->end_ms - line->start_ms) / line->step_ms : 0;
    if (!line->step_ms) line->start_ms = line->end_ms;
    line->end_ms = line->start_ms + steps * line->step_ms;
    if (!steps) line->step_ms = 0;
}

const char *tally_line(QueryLogs *logs, const char *bytes, size_t length, Position place,
                       Arena *arena) {
    LogLine line;
    const char *fault = log_line_read(bytes, length, &line);
    if (fault) return fault;
    end_on_a_step(&line);
    int64_t span_ms = line.end_ms - line.start_ms;
    if (span_ms > MOST_STEPS * line.step_ms) return "it has more than 11,000 steps";

    Hash query = hash_written(line.query), file = hash_written(line.group_file),
         name = hash_written(line.group_name);
    Hash spelling = HASH_WORDS(HASH_PARTS(query), HASH_PARTS(file), HASH_PARTS(name), line.step_ms);
    uint32_t index = map_find(&logs->by_spelling, spelling);
    if (index == NO_INDEX) {
        Position position = position_after(place, bytes, (size_t)(line.query.bytes - bytes));
        index = intern_request(logs, &line, position, arena);
        if (index == NO_INDEX) return "a string has a bad escape, a NUL or invalid UTF-8";
        map_intern(&logs->by_spelling, spelling, index);
    }
    LoggedRequest *request = request_with_span(logs, index, span_ms, place);
    request->query.schedule.span_ms = MAX(request->query.schedule.span_ms, span_ms);
    cadence_add(&request->cadence, line.end_ms);
    return NULL;
}

void tally_free(QueryLogs *logs) {
    for (uint32_t i = 0; i < logs->requests.count; i++)
        cadence_free(&logs->requests.items[i].cadence);
    VECTOR_FREE(&logs->requests);
    map_free(&logs->by_identity);
    map_free(&logs->by_spelling);
    arena_free(&logs->scratch);
}
