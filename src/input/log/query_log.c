/* Cuts a log into lines as it arrives. */
#include "input/log/query_log.h"

#include "input/log/tally.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1 << 16, LONGEST_LINE_BYTES = 8 << 20, SHOWN_BAD_LINES = 3 };

typedef struct {
    QueryLogs *logs;
    Arena *arena;
    Position place;
    Text partial; /* a line that began in an earlier block */
    uint64_t bad_lines;
    Text first_faults;
} LogFile;

/* Joined files keep their byte-order marks, and rotating by truncation leaves NULs. */
static const char *past_padding(const char *at, const char *end) {
    while (at < end && !*at) at++;
    return end - at >= 3 && memcmp(at, "\xEF\xBB\xBF", 3) == 0 ? at + 3 : at;
}

static const char *end_of_line(const char *at, const char *end) {
    const char *newline = memchr(at, '\n', (size_t)(end - at));
    return newline ? newline : end;
}

bool query_log_is(const char *start, size_t length) {
    /* Any line will do, since the first may be cut or bad. */
    for (const char *end = start + length, *stop; start < end; start = stop + (stop < end)) {
        start = past_padding(start, end);
        stop = end_of_line(start, end);
        if (log_line_begins(start, (size_t)(stop - start))) return true;
    }
    return false;
}

static void take_line(LogFile *file, const char *at, const char *end) {
    bool is_too_long = end - at > LONGEST_LINE_BYTES;
    at = past_padding(at, end);
    const char *first = at;
    while (first < end && isspace((unsigned char)*first)) first++;
    const char *fault =
        is_too_long   ? "it is longer than 8 MiB"
        : first < end ? tally_line(file->logs, at, (size_t)(end - at), file->place, file->arena)
                      : NULL;
    if (fault && file->bad_lines++ < SHOWN_BAD_LINES)
        text_format(&file->first_faults, "\n  %s:%u: %s", file->place.file, file->place.line,
                    fault);
    file->place.line++;
}

static void take_partial_line(LogFile *file) {
    const char *line = text_string(&file->partial);
    take_line(file, line, line + file->partial.length);
    text_clear(&file->partial);
}

static void take_block(LogFile *file, const char *at, size_t length) {
    for (const char *end = at + length, *stop; at < end; at = stop + 1) {
        if (!file->partial.length) at = past_padding(at, end);
        stop = end_of_line(at, end);
        if (stop < end && !file->partial.length) {
            take_line(file, at, stop);
            continue;
        }
        if (file->partial.length <= LONGEST_LINE_BYTES)
            text_add_bytes(&file->partial, at, (size_t)(stop - at));
        if (stop == end) return;
        take_partial_line(file);
    }
}

static bool take_descriptor(LogFile *file, int descriptor, Error *error) {
    char block[BLOCK_BYTES];
    for (ssize_t count; (count = TEMP_FAILURE_RETRY(read(descriptor, block, sizeof block)));) {
        if (count < 0) return fail(error, "%s: cannot be read: %m", file->place.file);
        take_block(file, block, (size_t)count);
    }
    return true;
}

bool query_log_read_rest(WorkloadReader *reader, QueryLogs **logs, const char *start, size_t length,
                         int descriptor, const char *name, Error *error) {
    if (!*logs) *logs = ALLOCATE(QueryLogs, 1);
    Arena *arena = &reader->workload->arena;
    LogFile file = {.logs = *logs, .arena = arena, .place = {arena_string(arena, name), 1, 1}};
    take_block(&file, start, length);
    bool sound = descriptor < 0 || take_descriptor(&file, descriptor, error);
    take_partial_line(&file);
    if (file.bad_lines) {
        Error report;
        fail(&report, "%s: left out %" PRIu64 " bad %s%s%s", name, file.bad_lines,
             file.bad_lines == 1 ? "line" : "lines",
             file.bad_lines > SHOWN_BAD_LINES ? ", starting with" : "",
             text_string(&file.first_faults));
        reader_note_unread(reader, &report);
    }
    text_free(&file.partial);
    text_free(&file.first_faults);
    return sound;
}

void query_logs_free(QueryLogs **logs) {
    if (*logs) tally_free(*logs);
    free(*logs);
    *logs = NULL;
}
