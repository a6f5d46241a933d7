#include "input/source.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_FILE_BYTES ((size_t)1 << 31)

/* Larger files are mapped, so that the ranks of one machine share a copy. */
enum { SMALLEST_MAPPED_BYTES = 1 << 20, SNIFFED_BYTES = 4, START_BYTES = 4096 };

bool bytes_start_with(const char *bytes, size_t length, const char *prefix) {
    return length >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

static bool is_utf16(const char *bytes, size_t length) {
    return bytes_start_with(bytes, length, "\xFF\xFE") ||
           bytes_start_with(bytes, length, "\xFE\xFF");
}

static void skip_byte_order_mark(Source *source) {
    if (!bytes_start_with(source->bytes, source->length, BYTE_ORDER_MARK)) return;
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
    if (bytes_start_with(bytes, length, "\x1F\x8B"))
        return fail(error, "%s: the file is compressed with gzip; unpack it first", name);
    if (is_utf16(bytes, length) || memchr(source->bytes, '\0', MIN(length, SNIFFED_BYTES)))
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

bool source_contains_any(const Source *source, Names parts) {
    for (size_t i = 0; i < parts.count; i++)
        if (memmem(source->bytes, source->length, parts.items[i], strlen(parts.items[i])))
            return true;
    return false;
}

Source source_with_plain_line_breaks(const Source *source, Arena *arena) {
    if (!memchr(source->bytes, '\r', source->length)) return *source;
    char *text = arena_copy(arena, source->bytes, source->length);
    size_t length = 0;
    for (size_t i = 0; i < source->length; i++)
        if (text[i] != '\r' || text[i + 1] != '\n')
            text[length++] = (char)(text[i] == '\r' ? '\n' : text[i]);
    return (Source){text, length, source->start};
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

/* Stops short only at the end of the file. */
static bool read_up_to(size_t capacity, const char *path, SourceFile *file, Error *error) {
    Source *source = &file->source;
    source->bytes = file->memory = reallocate(file->memory, capacity, 1);
    for (ssize_t count = 1; count && source->length < capacity; source->length += (size_t)count) {
        count = TEMP_FAILURE_RETRY(
            read(file->descriptor, file->memory + source->length, capacity - source->length));
        if (count < 0) return fail_to_read(path, error);
    }
    return true;
}

bool source_begin(const char *path, const char *name, SourceFile *file, Error *error) {
    *file =
        (SourceFile){.source.start = {name, 1, 1}, .descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    file->is_open = file->descriptor >= 0;
    return file->is_open ? read_up_to(START_BYTES, path, file, error) : fail_to_read(path, error);
}

static bool read_rest(const char *path, SourceFile *file, Error *error) {
    Source *source = &file->source;
    struct stat status;
    if (fstat(file->descriptor, &status) != 0) return fail_to_read(path, error);
    size_t size = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    TRY(check_size(source->start.file, size, error));
    bool converts = is_utf16(source->bytes, source->length);
    Source start;
    TRY(converts ||
        source_from_bytes(source->start.file, source->bytes, source->length, &start, error));
    char *mapped = !converts && size >= SMALLEST_MAPPED_BYTES
                       ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file->descriptor, 0)
                       : MAP_FAILED;
    if (mapped != MAP_FAILED) {
        free(file->memory);
        source->bytes = file->memory = mapped;
        source->length = file->mapped_bytes = size;
        return true;
    }
    for (size_t capacity = START_BYTES; source->length == capacity;) {
        /* Checked as it arrives, since a pipe may never end. */
        TRY(check_size(source->start.file, capacity, error));
        capacity = size >= capacity ? size + 1 : MIN(2 * capacity, LARGEST_FILE_BYTES + 1);
        TRY(read_up_to(capacity, path, file, error));
    }
    return true;
}

/* What is not sound UTF-16 stays as it is, to be refused. */
static void convert_utf16(SourceFile *file) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) return;
    size_t left = file->source.length, room = 2 * left;
    char *from = file->memory, *converted = reallocate(NULL, room, 1), *to = converted;
    bool sound = iconv(converter, &from, &left, &to, &room) != (size_t)-1;
    iconv_close(converter);
    free(sound ? file->memory : converted);
    if (!sound) return;
    file->source.bytes = file->memory = converted;
    file->source.length = (size_t)(to - converted);
}

static _Thread_local Hash *watching;

void source_watch(Hash *digest) { watching = digest; }

bool source_finish(const char *path, SourceFile *file, Error *error) {
    Source *source = &file->source;
    TRY(read_rest(path, file, error));
    if (watching) *watching = hash_combine(*watching, hash_bytes(source->bytes, source->length));
    if (is_utf16(source->bytes, source->length)) convert_utf16(file);
    return source_from_bytes(source->start.file, source->bytes, source->length, source, error);
}

bool source_open(const char *path, const char *name, SourceFile *file, Error *error) {
    return source_begin(path, name, file, error) && source_finish(path, file, error);
}

void source_close(SourceFile *file) {
    if (file->is_open) close(file->descriptor);
    if (file->mapped_bytes)
        munmap(file->memory, file->mapped_bytes);
    else
        free(file->memory);
    *file = (SourceFile){0};
}

void source_pass(const SourceFile *file, const Source *part) {
    if (!file->mapped_bytes) return;
    size_t offset = (size_t)(part->bytes - file->memory);
    if (offset % SMALLEST_MAPPED_BYTES + part->length >= SMALLEST_MAPPED_BYTES)
        madvise(file->memory, file->mapped_bytes, MADV_DONTNEED);
}

size_t source_read_start(const char *path, char *bytes, size_t size) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return 0;
    ssize_t count = read(descriptor, bytes, size);
    close(descriptor);
    return count < 0 ? 0 : (size_t)count;
}
