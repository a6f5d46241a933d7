/* The text of an input file. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *bytes; /* without a byte-order mark, and not NUL-terminated */
    size_t length;
    Position start;
} Source;

/* Checks that the bytes can be UTF-8 text. `name` is not copied. */
bool source_from_bytes(const char *name, const char *bytes, size_t length, Source *source,
                       Error *error);

/* Steps `line`, zeroed at first, to the next line of `source` that is not blank. */
bool source_next_line(const Source *source, Source *line);

/* The position after `length` more bytes of text. */
Position position_after(Position position, const char *bytes, size_t length);

typedef struct {
    Source source;
    char *memory;
    size_t mapped_bytes; /* 0 if the memory is from the heap */
} SourceFile;

/* Reads a file or a pipe. Positions in it say `name`. Close it even on failure. */
bool source_open(const char *path, const char *name, SourceFile *file, Error *error);
void source_close(SourceFile *file);

/* Up to `size` bytes from the start of a regular file; none if it cannot be read. */
size_t source_read_start(const char *path, char *bytes, size_t size);
