#include "cluster/run_folder.h"

#include "base/map.h"
#include "base/output_file.h"
#include "cluster/summary_csv.h"
#include "store/shard.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHARDS "shards"
#define SHARD_PREFIX "shard-%010zu"
#define SHARD_NAME SHARD_PREFIX "-%016" PRIx64 ".h5"

/* The run folder's own files, then those that options name. */
enum { FILE_PLANS, FILE_SUMMARY, FILE_INDEX, FILE_STATISTICS, OWN_FILE_COUNT };
enum { FILE_MILP = OWN_FILE_COUNT, FILE_STATISTICS_COPY, FILE_COUNT };

static const char *const own_names[OWN_FILE_COUNT] = {"plans.jsonl", "summary.csv", "run.h5",
                                                      "stats.json"};

struct RunFolder {
    const Settings *settings;
    const char *path, *shards_path, *file_paths[FILE_COUNT];
    int descriptor; /* holds the lock */
    OutputFile files[FILE_COUNT];
    VECTOR(ShardLink) links;
    Map earlier_shards, new_shards; /* by name */
    bool started, committed;
    Arena arena;
};

const char *run_folder_shard_path(Arena *arena, const char *folder, size_t first, Hash hash) {
    return arena_format(arena, "%s/" SHARDS "/" SHARD_NAME, folder, first, hash.low);
}

static bool is_shard_name(const char *name) {
    int length = 0;
    sscanf(name, "shard-%*10[0-9]-%*16[0-9a-f].h5%n", &length);
    return length == sizeof "shard-0123456789-0123456789abcdef.h5" - 1 && !name[length];
}

/* Removes what killed runs left behind. Given `wanted`, it removes all other shards too; given
 * `found`, it notes the shards there. */
static void sweep(const char *path, const Map *wanted, Map *found) {
    DIR *listing = opendir(path);
    if (!listing) return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        bool shard = is_shard_name(name);
        if (shard && found) map_intern(found, hash_string(name), 0);
        if (output_file_is_temporary(name) ||
            (shard && wanted && map_find(wanted, hash_string(name)) == NO_INDEX))
            unlinkat(dirfd(listing), name, 0);
    }
    closedir(listing);
}

static bool make_folders(Arena *arena, const char *path, Error *error) {
    for (size_t length = 1; length <= strlen(path); length++) {
        if (path[length] != '/' && path[length] != '\0') continue;
        const char *part = arena_copy(arena, path, length);
        if (mkdir(part, ACCESSPERMS) != 0 && errno != EEXIST)
            return fail(error, "cannot create the folder %s: %s", part, strerror(errno));
    }
    return true;
}

/* The next run would read this one's files as workloads. */
static bool check_outside(RunFolder *folder, const char *input, Error *error) {
    char *nearest =
        arena_format(&folder->arena, "%s%s", *folder->path == '/' ? "/" : "./", folder->path);
    for (char *slash; access(nearest, F_OK) != 0 && (slash = strrchr(nearest, '/'));) *slash = '\0';
    if (!path_is_within(nearest, input)) return true;
    return fail(error, "the run folder %s must be outside the input %s", folder->path, input);
}

/* A manifest may name thousands, so a file is looked at closely only if it has an output's inode.
 */
static bool check_named_inputs(RunFolder *folder, const StringVector *inputs, Error *error) {
    struct stat outputs[FILE_COUNT] = {0}, status;
    for (size_t i = 0; i < FILE_COUNT; i++)
        if (folder->file_paths[i] && stat(folder->file_paths[i], &status) == 0) outputs[i] = status;
    for (uint32_t named = 0; named < inputs->count; named++) {
        const char *input = inputs->items[named];
        if (stat(input, &status) != 0) continue;
        bool is_folder = S_ISDIR(status.st_mode);
        if (is_folder) TRY(check_outside(folder, input, error));
        for (size_t i = 0; i < FILE_COUNT; i++)
            if (S_ISREG(outputs[i].st_mode) && (is_folder || outputs[i].st_ino == status.st_ino))
                TRY(output_file_spares(folder->file_paths[i], input, error));
    }
    return true;
}

/* --stats may name the folder's own stats.json, which gets the same contents. */
static bool check_distinct_outputs(const RunFolder *folder, Error *error) {
    for (size_t named = OWN_FILE_COUNT; named < FILE_COUNT; named++)
        for (size_t other = 0; other < named; other++)
            if (named != FILE_STATISTICS_COPY || other != FILE_STATISTICS)
                TRY(settings_check_distinct(folder->file_paths[named], folder->file_paths[other],
                                            error));
    return true;
}

/* Some cluster file systems have no locks, and the run goes ahead there. */
static bool lock(RunFolder *folder, Error *error) {
    folder->descriptor = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->descriptor < 0)
        return fail(error, "cannot open the folder %s: %s", folder->path, strerror(errno));
    if (flock(folder->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail(error, "another run is writing to %s", folder->path);
    return true;
}

static bool is_plain_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool has_several_lines(const char *path) {
    FILE *file = is_plain_file(path) ? fopen(path, "re") : NULL;
    if (!file) return false;
    int character;
    do character = getc(file);
    while (character != '\n' && character != EOF);
    bool several = getc(file) != EOF;
    fclose(file);
    return several;
}

static bool check_replaceable(const RunFolder *folder, Error *error) {
    bool holds_run = access(folder->shards_path, F_OK) == 0;
    for (size_t i = 0; i < FILE_COUNT; i++)
        TRY(settings_check_output(folder->settings, folder->file_paths[i], error));
    for (size_t i = 0; i < OWN_FILE_COUNT; i++)
        if (!holds_run && is_plain_file(folder->file_paths[i]))
            return fail(error,
                        "%s is in the way: with no " SHARDS "/ beside it, it is not from an "
                        "earlier run",
                        folder->file_paths[i]);
    if (folder->settings->only_id && has_several_lines(folder->file_paths[FILE_PLANS]))
        return fail(error, "--only would replace the larger run in %s: give another --out",
                    folder->path);
    return true;
}

static bool prepare(RunFolder *folder, const StringVector *named_inputs, Error *error) {
    TRY(check_outside(folder, folder->settings->inputs.items[0], error));
    TRY(check_named_inputs(folder, named_inputs, error));
    TRY(make_folders(&folder->arena, folder->path, error));
    TRY(check_distinct_outputs(folder, error));
    TRY(lock(folder, error));
    TRY(check_replaceable(folder, error));
    TRY(make_folders(&folder->arena, folder->shards_path, error));
    sweep(folder->path, NULL, NULL);
    sweep(folder->shards_path, NULL, &folder->earlier_shards);
    folder->started = true;
    for (size_t i = 0; i < FILE_COUNT; i++)
        if (folder->file_paths[i])
            TRY(output_file_open(&folder->files[i], folder->file_paths[i], error));
    summary_csv_add_header(&folder->files[FILE_SUMMARY].text);
    return true;
}

RunFolder *run_folder_open(const Settings *settings, const StringVector *named_inputs,
                           Error *error) {
    RunFolder *folder = ALLOCATE(RunFolder, 1);
    *folder = (RunFolder){.settings = settings, .path = settings->out_path, .descriptor = -1};
    folder->shards_path = arena_format(&folder->arena, "%s/" SHARDS, folder->path);
    for (size_t i = 0; i < OWN_FILE_COUNT; i++)
        folder->file_paths[i] = arena_format(&folder->arena, "%s/%s", folder->path, own_names[i]);
    folder->file_paths[FILE_MILP] = settings->milp_path;
    folder->file_paths[FILE_STATISTICS_COPY] = settings->statistics_path;
    if (prepare(folder, named_inputs, error)) return folder;
    run_folder_close(folder);
    return NULL;
}

static bool append(OutputFile *file, const Report *report, Section section, Error *error) {
    if (!report->lengths[section]) return true;
    text_add_bytes(&file->text, report_section(report, section), report->lengths[section]);
    return output_file_flush(file, error);
}

bool run_folder_add(RunFolder *folder, const Report *report, Error *error) {
    Arena *arena = &folder->arena;
    size_t first = report->range.first;
    const char *name = arena_format(arena, SHARD_NAME, first, report->shard_hash.low);
    map_intern(&folder->new_shards, hash_string(name), 0);
    VECTOR_PUSH(&folder->links, (ShardLink){arena_format(arena, SHARD_PREFIX, first),
                                            arena_format(arena, SHARDS "/%s", name)});
    return append(&folder->files[FILE_PLANS], report, SECTION_PLANS, error) &&
           append(&folder->files[FILE_SUMMARY], report, SECTION_ROWS, error) &&
           append(&folder->files[FILE_MILP], report, SECTION_MILP, error);
}

bool run_folder_commit(RunFolder *folder, const Statistics *statistics, Error *error) {
    OutputFile *files = folder->files;
    /* A workload that failed has no model, and an empty file would pass for one. */
    if (statistics->totals.workloads[WORKLOAD_FAILED]) output_files_discard(&files[FILE_MILP], 1);
    statistics_write(statistics, folder->settings, &files[FILE_STATISTICS].text);
    if (folder->settings->statistics_path)
        statistics_write(statistics, folder->settings, &files[FILE_STATISTICS_COPY].text);
    folder->committed =
        shard_write_index(&files[FILE_INDEX], folder->links.items, folder->links.count, error) &&
        output_files_commit(files, FILE_COUNT, error);
    return folder->committed;
}

void run_folder_close(RunFolder *folder) {
    output_files_discard(folder->files, FILE_COUNT);
    if (folder->started)
        sweep(folder->shards_path,
              folder->committed ? &folder->new_shards : &folder->earlier_shards, NULL);
    if (folder->descriptor >= 0) close(folder->descriptor);
    VECTOR_FREE(&folder->links);
    map_free(&folder->earlier_shards);
    map_free(&folder->new_shards);
    arena_free(&folder->arena);
    free(folder);
}
