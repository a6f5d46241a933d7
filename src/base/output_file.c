#include "base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_SUFFIX ".sketchplan-partial"

static bool fail_to_write(const OutputFile *file, Error *error) {
    return fail(error, "cannot write %s: %s", file->name, strerror(errno ? errno : EIO));
}

static bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static const char *folder_of(Arena *arena, const char *path) {
    return dirname(arena_string(arena, path));
}

/* Unlike realpath, this follows a link to a file that is yet to be made. NULL for a link that
 * stands for an open descriptor, as /dev/fd/3 does. The caller has ruled out loops. */
static const char *follow_links(Arena *arena, const char *path) {
    char link[PATH_MAX];
    for (ssize_t length; (length = readlink(path, link, sizeof link)) > 0;) {
        const char *folder = folder_of(arena, path);
        if (path_is_within(folder, "/proc")) return NULL;
        path = link[0] == '/' ? arena_copy(arena, link, (size_t)length)
                              : arena_format(arena, "%s/%.*s", folder, (int)length, link);
    }
    return path;
}

static FILE *create_temporary(OutputFile *file) {
    const char *folder = folder_of(&file->arena, file->target);
    const char *name = basename(arena_string(&file->arena, file->target));
    for (unsigned number = (unsigned)getpid();; number++) {
        const char *path =
            arena_format(&file->arena, "%s/.%.200s.%u" TEMPORARY_SUFFIX, folder, name, number);
        FILE *stream = fopen(path, "wxe");
        if (stream) file->temporary = path;
        if (stream || errno != EEXIST) return stream;
    }
}

/* A copy of the descriptor shares its position, and can be closed to learn of late errors. */
static FILE *open_standard_output(void) {
    int descriptor = dup(STDOUT_FILENO);
    return descriptor < 0 ? NULL : fdopen(descriptor, "w");
}

static FILE *open_path(OutputFile *file, const char *path) {
    struct stat status, standard_output;
    bool exists = stat(path, &status) == 0;
    if (!exists && errno != ENOENT) return NULL;
    if (exists && fstat(STDOUT_FILENO, &standard_output) == 0 &&
        same_file(&status, &standard_output))
        return open_standard_output();

    file->target = follow_links(&file->arena, path);
    if (!file->target || (exists && !S_ISREG(status.st_mode))) return fopen(path, "ae");
    if (exists && access(path, W_OK) != 0) return NULL;
    FILE *stream = create_temporary(file);
    /* Some file systems have no modes, and that is no reason to fail. */
    if (stream && exists) (void)fchmod(fileno(stream), status.st_mode & ACCESSPERMS);
    return stream;
}

bool output_file_open(OutputFile *file, const char *path, Error *error) {
    *file = (OutputFile){0};
    file->name = arena_string(&file->arena, path ? path : "standard output");
    file->text.sink = path ? open_path(file, path) : open_standard_output();
    if (file->text.sink) return true;
    fail_to_write(file, error);
    output_files_discard(file, 1);
    return false;
}

bool output_file_flush(OutputFile *file, Error *error) {
    FILE *stream = file->text.sink;
    if (!stream) return true;
    text_free(&file->text);
    file->text.sink = stream;
    return (fflush(stream) == 0 && !ferror(stream)) || fail_to_write(file, error);
}

bool output_file_close(OutputFile *file, Error *error) {
    TRY(output_file_flush(file, error));
    FILE *stream = file->text.sink;
    /* EINVAL: this file system has no way to sync. */
    if (file->durable && file->temporary && fsync(fileno(stream)) != 0 && errno != EINVAL)
        return fail_to_write(file, error);
    if (stream && file->is_seldom_read) posix_fadvise(fileno(stream), 0, 0, POSIX_FADV_DONTNEED);
    file->text.sink = NULL;
    return !stream || fclose(stream) == 0 || fail_to_write(file, error);
}

static bool give_name(OutputFile *file, Error *error) {
    if (file->temporary && rename(file->temporary, file->target) != 0)
        return fail_to_write(file, error);
    file->temporary = NULL;
    return true;
}

bool output_files_commit(OutputFile *files, size_t count, Error *error) {
    bool written = true;
    for (size_t i = 0; written && i < count; i++) written = output_file_close(&files[i], error);
    for (size_t i = 0; written && i < count; i++) written = give_name(&files[i], error);
    output_files_discard(files, count);
    return written;
}

void output_folder_sync(const char *path) {
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return;
    fsync(descriptor);
    close(descriptor);
}

void output_files_discard(OutputFile *files, size_t count) {
    for (OutputFile *file = files; file < files + count; file++) {
        FILE *stream = file->text.sink;
        text_clear(&file->text);
        text_free(&file->text);
        if (stream) fclose(stream);
        if (file->temporary) unlink(file->temporary);
        arena_free(&file->arena);
        *file = (OutputFile){0};
    }
}

bool output_file_is_temporary(const char *name) {
    return fnmatch(".*" TEMPORARY_SUFFIX, name, 0) == 0;
}

/* No reader takes an .html file from a folder, so a page may lie beside what it is about. */
static bool is_page_in_folder(const char *output, const char *input) {
    char real[PATH_MAX];
    return realpath(output, real) && fnmatch("*.html", real, 0) == 0 &&
           !path_is_within(input, output);
}

bool output_file_spares(const char *output, const char *input, Error *error) {
    struct stat status;
    if (stat(output, &status) != 0 || !S_ISREG(status.st_mode) || !path_is_within(output, input) ||
        is_page_in_folder(output, input))
        return true;
    return fail(error, "writing %s would overwrite the input %s, or a part of it", output, input);
}

bool path_is_within(const char *path, const char *place) {
    char inner[PATH_MAX], outer[PATH_MAX];
    if (!realpath(path, inner) || !realpath(place, outer)) return false;
    size_t length = strlen(outer);
    return strncmp(inner, outer, length) == 0 &&
           (inner[length] == '\0' || inner[length] == '/' || length == 1);
}
