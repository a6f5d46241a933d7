/* Each file's first line has a checksum of the rest, which tells what an export may replace or
 * remove from what somebody else wrote or edited. */
#include "report/export/folder.h"

#include "base/output_file.h"
#include "input/path.h"
#include "input/source.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char line[96];
} Stamp;

static Stamp stamp_of(const char *bytes, size_t length) {
    Stamp stamp;
    snprintf(stamp.line, sizeof stamp.line,
             "# Written by sketchplan export: edit its input, not this file. %016" PRIx64 "\n",
             hash_bytes(bytes, length).low);
    return stamp;
}

static bool is_as_exported(const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode)) return false;
    SourceFile file = {0};
    Error unused;
    Arena arena = {0};
    bool is_sound = source_open(path, path, &file, &unused);
    size_t length = strlen(stamp_of("", 0).line);
    if (is_sound) {
        /* A checkout may have changed its line breaks. */
        Source text = source_with_plain_line_breaks(&file.source, &arena);
        is_sound = text.length >= length &&
                   memcmp(text.bytes, stamp_of(text.bytes + length, text.length - length).line,
                          length) == 0;
    }
    arena_free(&arena);
    source_close(&file);
    return is_sound;
}

bool export_check_folder(const char *folder, const StringVector *inputs, Error *error) {
    Arena arena = {0};
    const char *existing = folder;
    while (access(existing, F_OK) != 0 && strcmp(existing, ".") != 0) {
        const char *slash = strrchr(existing, '/');
        existing = slash ? arena_copy(&arena, existing, MAX((size_t)(slash - existing), 1U)) : ".";
    }
    bool is_sound = path_is_folder(existing) || fail(error, "%s is not a folder", existing);
    for (uint32_t i = 0; is_sound && i < inputs->count; i++)
        if (path_is_within(existing, inputs->items[i]))
            is_sound =
                fail(error, "--out %s is within the input %s, and would be read as part of it",
                     folder, inputs->items[i]);
    arena_free(&arena);
    return is_sound;
}

/* Links in an input folder can lead anywhere, so each file that was read is checked. */
static bool spares_rules(const char *folder, const RuleSet *rules, Error *error) {
    const char *checked = NULL;
    Arena arena = {0};
    const char *real = path_resolve(folder, &arena);
    bool is_sound = true;
    for (uint32_t i = 0; is_sound && i < rules->groups.count; i++) {
        const char *path = rules->groups.items[i].path;
        if (path == checked) continue;
        checked = path;
        const char *file = path_resolve(path, &arena);
        if (strcmp(file, path_inside(real, path_name(file), &arena)) == 0)
            is_sound =
                fail(error, "--out %s holds the input %s; name a folder of its own", folder, path);
    }
    arena_free(&arena);
    return is_sound;
}

static bool make_folders(char *folder, Error *error) {
    for (char *slash = folder; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(folder, ACCESSPERMS); /* a failure shows below */
        *slash = '/';
    }
    return mkdir(folder, ACCESSPERMS) == 0 || errno == EEXIST ||
           fail(error, "%s: cannot be made: %m", folder);
}

static bool write_file(OutputFile *output, const char *path, const Text *text, Error *error) {
    struct stat status;
    if (lstat(path, &status) == 0 && !is_as_exported(path))
        return fail(error, "%s is not as an export left it, so it is not replaced; move it away",
                    path);
    TRY(output_file_open(output, path, error));
    text_add(&output->text, stamp_of(text_string(text), text->length).line);
    text_add_bytes(&output->text, text_string(text), text->length);
    return output_file_close(output, error);
}

static int is_rule_file(const struct dirent *entry) {
    return entry->d_name[0] != '.' && strcmp(path_extension(entry->d_name), ".yml") == 0;
}

/* Prometheus would load any other *.yml there too. */
static void clear_others(const char *folder, const Map *written, bool removes_stale, Arena *arena,
                         Text *messages) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_rule_file, alphasort);
    for (int i = 0; i < count; free(entries[i++])) {
        if (map_find(written, hash_string(entries[i]->d_name)) != NO_INDEX) continue;
        const char *path = path_inside(folder, entries[i]->d_name, arena);
        bool is_removed = removes_stale && is_as_exported(path) && unlink(path) == 0;
        text_add(messages, is_removed ? "removed " : "warning: ");
        text_add_one_line(messages, path);
        text_add(messages, is_removed ? ", which an earlier export wrote\n"
                                      : " is no part of this export, and is left there\n");
    }
    free((void *)entries);
}

bool export_write_folder(const char *folder, const ExportedFiles *files, const RuleSet *rules,
                         bool removes_stale, Text *messages, Error *error) {
    TRY(spares_rules(folder, rules, error));
    Arena arena = {0};
    Map written = {0};
    OutputFile *outputs = ARENA_NEW(&arena, OutputFile, files->count);
    bool is_sound = make_folders(arena_string(&arena, folder), error);
    for (uint32_t i = 0; is_sound && i < files->count; i++) {
        const ExportedFile *file = &files->items[i];
        map_intern(&written, hash_string(file->name), 0);
        is_sound =
            write_file(&outputs[i], path_inside(folder, file->name, &arena), &file->text, error);
    }
    is_sound = is_sound && output_files_commit(outputs, files->count, error);
    output_files_discard(outputs, files->count);
    if (is_sound) clear_others(folder, &written, removes_stale, &arena, messages);
    map_free(&written);
    arena_free(&arena);
    return is_sound;
}
