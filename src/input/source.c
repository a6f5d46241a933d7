#include "input/source.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_FILE_BYTES ((size_t)1 << 31)

/* Larger files are mapped, so that the ranks of one machine share a copy. */
enum { SMALLEST_MAPPED_BYTES = 1 << 20, SNIFFED_BYTES = 4 };

static bool starts_with(const char *bytes, size_t length, const char *prefix) {
    return length >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

static void skip_byte_order_mark(Source *source) {
    if (!starts_with(source->bytes, source->length, "\xEF\xBB\xBF")) return;
    source->bytes += 3;
    source->length -= 3;
}

static bool check_size(const char *name, size_t length, Error *error) {
    return length <= LARGEST_FILE_BYTES ||
           fail(error, "%s: the file is larger than the limit of 2 GiB", name);
}

bool source_from_bytes(const char *name, const char *bytes, size_t length, Source *source,
                       Error *error) {
    *source = (Source){length ? bytes : "", length, {name, 1, 1}};
    TRY(check_size(name, length, error));
    if (starts_with(bytes, length, "\x1F\x8B"))
        return fail(error, "%s: the file is compressed with gzip; unpack it first", name);
    if (starts_with(bytes, length, "\xFF\xFE") || starts_with(bytes, length, "\xFE\xFF") ||
        memchr(source->bytes, '\0', MIN(length, SNIFFED_BYTES)))
        return fail(error, "%s: the file is UTF-16, UTF-32 or binary; save it as UTF-8", name);
    skip_byte_order_mark(source);
    return true;
}

bool source_next_line(const Source *source, Source *line) {
    const char *end = source->bytes + source->length;
    const char *at = line->bytes ? line->bytes + line->length : source->bytes;
    uint32_t number = line->bytes ? line->start.line + 1 : source->start.line;
    for (; at < end; number++) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        const char *next = newline ? newline + 1 : end;
        *line = (Source){at, (size_t)(next - at), {source->start.file, number, 1}};
        skip_byte_order_mark(line); /* files that were joined keep theirs */
        for (at = line->bytes; at < next; at++)
            if (!isspace((unsigned char)*at)) return true;
    }
    return false;
}

Position position_after(Position position, const char *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '\n') {
            position.line++;
            position.column = 1;
        } else {
            position.column += (bytes[i] & 0xC0) != 0x80;
        }
    }
    return position;
}

static bool fail_to_read(const char *path, Error *error) {
    return fail(error, "%s: cannot be read: %m", path);
}

static bool load(int descriptor, const char *path, const char *name, SourceFile *file,
                 Error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) return fail_to_read(path, error);
    size_t size = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    TRY(check_size(name, size, error));
    if (size >= SMALLEST_MAPPED_BYTES) {
        char *memory = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (memory != MAP_FAILED) {
            *file = (SourceFile){.memory = memory, .mapped_bytes = size};
            return source_from_bytes(name, memory, size, &file->source, error);
        }
    }
    for (size_t length = 0, capacity = 0;;) {
        if (length == capacity) {
            capacity = MAX(2 * capacity, size + 4096);
            file->memory = reallocate(file->memory, capacity, 1);
        }
        ssize_t count =
            TEMP_FAILURE_RETRY(read(descriptor, file->memory + length, capacity - length));
        if (count < 0) return fail_to_read(path, error);
        length += (size_t)count;
        /* Checked as it arrives, since a pipe may never end. */
        TRY(source_from_bytes(name, file->memory, length, &file->source, error));
        if (count == 0) return true;
    }
}

bool source_open(const char *path, const char *name, SourceFile *file, Error *error) {
    *file = (SourceFile){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return fail_to_read(path, error);
    bool loaded = load(descriptor, path, name, file, error);
    close(descriptor);
    return loaded;
}

void source_close(SourceFile *file) {
    if (file->mapped_bytes)
        munmap(file->memory, file->mapped_bytes);
    else
        free(file->memory);
    *file = (SourceFile){0};
}

size_t source_read_start(const char *path, char *bytes, size_t size) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return 0;
    ssize_t count = read(descriptor, bytes, size);
    close(descriptor);
    return count < 0 ? 0 : (size_t)count;
}
