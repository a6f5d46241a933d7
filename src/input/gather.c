#include "input/gather.h"

#include "input/format.h"
#include "input/path.h"
#include "input/script.h"
#include "input/workload_file.h"

/* `in_folder` is the file's path inside the folder where it was found, or NULL if it was named. */
static bool read_text(WorkloadReader *reader, const Source *source, const char *in_folder,
                      Error *error) {
    switch (format_syntax(source)) {
    case SYNTAX_JSON: return workload_file_read(reader, source, in_folder != NULL, error);
    case SYNTAX_SQL: script_read(reader, source, in_folder ? in_folder : source->start.file); break;
    case SYNTAX_JSON_LINES:
        for (Source line = {0}; source_next_line(source, &line);)
            if (!workload_file_read(reader, &line, false, error)) reader_note_unread(reader, error);
        break;
    }
    return true;
}

static bool read_file(WorkloadReader *reader, const char *path, const char *name,
                      const char *in_folder, Error *error) {
    SourceFile file;
    bool sound = source_open(path, arena_string(&reader->workload->arena, name), &file, error) &&
                 read_text(reader, &file.source, in_folder, error);
    source_close(&file);
    return sound;
}

bool gather_file(WorkloadReader *reader, const char *path, const char *name, Error *error) {
    return read_file(reader, path, name, NULL, error);
}

static bool read_path(WorkloadReader *reader, const char *path, bool relative, Error *error) {
    if (!path_is_folder(path))
        return gather_file(reader, path, relative ? path_name(path) : path, error);
    Arena paths = {0};
    StringVector files = {0};
    bool sound = path_list_folder(path, format_is_input_name, &paths, &files, error);
    for (uint32_t i = 0; sound && i < files.count; i++) {
        const char *inside = files.items[i], *file = path_inside(path, inside, &paths);
        if (!read_file(reader, file, relative ? inside : file, inside, error))
            reader_note_unread(reader, error);
    }
    VECTOR_FREE(&files);
    arena_free(&paths);
    return sound;
}

bool input_read_workload(const char *const *paths, size_t path_count, const InputOptions *options,
                         Workload *workload, Error *error) {
    if (!path_count) return fail(error, "no input was named");
    WorkloadReader reader = reader_begin(workload, options);
    bool sound = true;
    for (size_t i = 0; sound && i < path_count; i++)
        sound = read_path(&reader, paths[i], false, error);
    return reader_finish(&reader, sound, paths[0], error);
}

bool input_parse_workload(const char *name, const char *bytes, size_t length, Workload *workload,
                          Error *error) {
    InputOptions defaults = {0};
    WorkloadReader reader = reader_begin(workload, &defaults);
    Source source;
    bool sound =
        source_from_bytes(arena_string(&workload->arena, name), bytes, length, &source, error) &&
        read_text(&reader, &source, NULL, error);
    return reader_finish(&reader, sound, name, error);
}

bool gather_relative(WorkloadReader *reader, const char *path, Error *error) {
    return read_path(reader, path, true, error);
}

bool gather_document(const Source *source, const InputOptions *options, Workload *workload,
                     Error *error) {
    WorkloadReader reader = reader_begin(workload, options);
    bool sound = workload_file_read(&reader, source, false, error);
    return reader_finish(&reader, sound, source->start.file, error);
}
