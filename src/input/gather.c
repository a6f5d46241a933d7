#include "input/gather.h"

#include "input/format.h"
#include "input/input.h"
#include "input/path.h"
#include "input/workload_file.h"

static void note_unread(Workload *workload, const Error *error) {
    VECTOR_PUSH(&workload->unread, arena_string(&workload->arena, error->message));
}

static bool read_text(WorkloadReader *reader, const Source *source, bool in_folder, Error *error) {
    if (format_syntax(source) == SYNTAX_JSON)
        return workload_file_read(reader, source, in_folder, error);
    for (Source line = {0}; source_next_line(source, &line);)
        if (!workload_file_read(reader, &line, false, error)) note_unread(reader->workload, error);
    return true;
}

static bool read_file(WorkloadReader *reader, const char *path, const char *name, bool in_folder,
                      Error *error) {
    SourceFile file;
    bool sound = source_open(path, arena_string(&reader->workload->arena, name), &file, error) &&
                 read_text(reader, &file.source, in_folder, error);
    source_close(&file);
    return sound;
}

static bool read_path(WorkloadReader *reader, const char *path, bool relative, Error *error) {
    if (!path_is_folder(path))
        return read_file(reader, path, relative ? path_name(path) : path, false, error);
    Arena paths = {0};
    StringVector files = {0};
    bool sound = path_list_folder(path, format_is_input_name, &paths, &files, error);
    for (uint32_t i = 0; sound && i < files.count; i++) {
        const char *file = path_inside(path, files.items[i], &paths);
        if (!read_file(reader, file, relative ? files.items[i] : file, true, error))
            note_unread(reader->workload, error);
    }
    VECTOR_FREE(&files);
    arena_free(&paths);
    return sound;
}

/* Ends a reading that has been `sound` so far. */
static bool finish(WorkloadReader *reader, bool sound, const char *path, Error *error) {
    Workload *workload = reader->workload;
    if (!workload->id) workload->id = path_stem(path, &workload->arena);
    sound = sound && workload_reader_finish(reader, path, error);
    workload_reader_free(reader);
    return sound;
}

bool input_read_workload(const char *const *paths, size_t path_count, Workload *workload,
                         Error *error) {
    if (!path_count) return fail(error, "no input was named");
    WorkloadReader reader = {.workload = workload};
    bool sound = true;
    for (size_t i = 0; sound && i < path_count; i++)
        sound = read_path(&reader, paths[i], false, error);
    return finish(&reader, sound, paths[0], error);
}

bool input_parse_workload(const char *name, const char *bytes, size_t length, Workload *workload,
                          Error *error) {
    WorkloadReader reader = {.workload = workload};
    Source source;
    bool sound =
        source_from_bytes(arena_string(&workload->arena, name), bytes, length, &source, error) &&
        read_text(&reader, &source, false, error);
    return finish(&reader, sound, name, error);
}

bool gather_relative(const char *path, Workload *workload, Error *error) {
    WorkloadReader reader = {.workload = workload};
    return finish(&reader, read_path(&reader, path, true, error), path, error);
}

bool gather_document(const Source *source, Workload *workload, Error *error) {
    WorkloadReader reader = {.workload = workload};
    return finish(&reader, workload_file_read(&reader, source, false, error), source->start.file,
                  error);
}
