/* The text of an input file. */
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "input/names.h"

typedef struct {
    const char *bytes; /* without a byte-order mark, and not NUL-terminated */
    size_t length;
    Position start;
} Source;

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

bool bytes_start_with(const char *bytes, size_t length, const char *prefix);

/* Checks that the bytes can be UTF-8 text. `name` is not copied. */
bool source_from_bytes(const char *name, const char *bytes, size_t length, Source *source,
                       Error *error);

/* Steps `line`, zeroed at first, to the next line of `source` that is not blank. */
bool source_next_line(const Source *source, Source *line);

bool source_contains_any(const Source *source, Names parts);

/* The source, or else a copy of it with \n for each \r\n and each lone \r. */
Source source_with_plain_line_breaks(const Source *source, Arena *arena);

/* The position after `length` more bytes of text. */
Position position_after(Position position, const char *bytes, size_t length);

typedef struct {
    Source source;
    char *memory;
    size_t mapped_bytes; /* 0 if the memory is from the heap */
    bool is_open;
    int descriptor;
} SourceFile;

/* Reads a file or a pipe, in UTF-8 or else in UTF-16 with a byte-order mark. Positions in it say
 * `name`. Close it even on failure. */
bool source_open(const char *path, const char *name, SourceFile *file, Error *error);

/* The same in two steps. After the first, the source holds the first bytes just as they are, and
 * the descriptor has the rest. */
bool source_begin(const char *path, const char *name, SourceFile *file, Error *error);
bool source_finish(const char *path, SourceFile *file, Error *error);

void source_close(SourceFile *file);

/* Call it for each part of a large file that is done with, so that the file does not pile up in
 * this process's memory. The bytes stay readable. */
void source_pass(const SourceFile *file, const Source *part);

/* Until it is called with NULL, each file that this thread reads whole is hashed into `digest`.
 * That is for files that are read only once, and so may be pipes. */
void source_watch(Hash *digest);

/* Up to `size` bytes from the start of a regular file; none if it cannot be read. */
size_t source_read_start(const char *path, char *bytes, size_t size);
