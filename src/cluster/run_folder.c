#include "cluster/run_folder.h"

#include "base/map.h"
#include "base/output_file.h"
#include "cluster/summary_csv.h"
#include "input/path.h"
#include "input/spare.h"
#include "store/stored_run.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The run folder's own files, then those that options name. */
enum { FILE_PLANS, FILE_SUMMARY, FILE_INDEX, FILE_STATISTICS, OWN_FILE_COUNT };
enum { FILE_MILP = OWN_FILE_COUNT, FILE_STATISTICS_COPY, FILE_COUNT };

static const char *const own_names[OWN_FILE_COUNT] = {"plans.jsonl", "summary.csv", RUN_INDEX,
                                                      "stats.json"};

struct RunFolder {
    const Settings *settings;
    const char *path, *shards_path, *lock_path, *file_paths[FILE_COUNT];
    int descriptor; /* of the mark, which is the lock; it gets contents once a run has started */
    OutputFile files[FILE_COUNT];
    VECTOR(ShardName) shards;
    bool committed;
    Arena arena;
};

const char *run_folder_shards_path(Arena *arena, const char *folder) {
    return arena_format(arena, "%s/" SHARDS, folder);
}

/* Removes what killed runs left half written. Given `wanted`, it removes all other shards too. */
static void sweep(const char *path, const Map *wanted) {
    DIR *listing = opendir(path);
    if (!listing) return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (output_file_is_temporary(name) || (wanted && shard_name_from(name, &(ShardName){0}) &&
                                               map_find(wanted, hash_string(name)) == NO_INDEX))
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

static bool check_inputs(RunFolder *folder, const StringVector *named, Error *error) {
    TRY(check_outside(folder, folder->settings->inputs.items[0], error));
    for (uint32_t i = 0; i < named->count; i++)
        if (path_is_folder(named->items[i])) TRY(check_outside(folder, named->items[i], error));
    StringVector given = settings_input_paths(folder->settings);
    bool spared = outputs_spare_inputs(NAMES_OF(folder->file_paths), names_in(&given), error) &&
                  outputs_spare_inputs(NAMES_OF(folder->file_paths), names_in(named), error);
    VECTOR_FREE(&given);
    return spared;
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

/* A record lock on a file, since that holds between the hosts of a network file system and ends
 * with its process. Some cluster file systems have no locks, and the run goes ahead there. */
static bool lock(RunFolder *folder, Error *error) {
    for (;;) {
        int descriptor = open(folder->lock_path, O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
        if (descriptor < 0) return fail(error, "cannot write to the folder %s: %m", folder->path);
        bool is_taken = fcntl(descriptor, F_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0 &&
                        (errno == EAGAIN || errno == EACCES);
        /* A run that has just ended may have removed the file that was opened. */
        struct stat held, named;
        if (!is_taken && fstat(descriptor, &held) == 0 && stat(folder->lock_path, &named) == 0 &&
            held.st_ino == named.st_ino) {
            folder->descriptor = descriptor;
            return true;
        }
        close(descriptor);
        if (is_taken) return fail(error, "another run is writing to %s", folder->path);
    }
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

static const char whole_run_mark[] = "A run of a whole corpus has not finished here.\n";
static const char only_run_mark[] = "A run with --only has not finished here.\n";

static bool holds_larger_run(const RunFolder *folder) {
    char mark[sizeof whole_run_mark] = "";
    return has_several_lines(folder->file_paths[FILE_PLANS]) ||
           (pread(folder->descriptor, mark, sizeof mark - 1, 0) > 0 &&
            strcmp(mark, whole_run_mark) == 0);
}

static bool check_replaceable(const RunFolder *folder, Error *error) {
    bool holds_run = access(folder->shards_path, F_OK) == 0;
    for (size_t i = 0; i < OWN_FILE_COUNT; i++)
        if (!holds_run && is_plain_file(folder->file_paths[i]))
            return fail(error,
                        "%s is in the way: with no " SHARDS "/ beside it, it is not from an "
                        "earlier run",
                        folder->file_paths[i]);
    if (folder->settings->only_id && holds_larger_run(folder))
        return fail(error, "--only would replace the larger run in %s: give another --out",
                    folder->path);
    return true;
}

static bool prepare(RunFolder *folder, const StringVector *named_inputs, Error *error) {
    TRY(check_inputs(folder, named_inputs, error));
    TRY(make_folders(&folder->arena, folder->path, error));
    TRY(check_distinct_outputs(folder, error));
    TRY(lock(folder, error));
    TRY(check_replaceable(folder, error));
    TRY(make_folders(&folder->arena, folder->shards_path, error));
    /* A new folder was no run's yet when the options were checked. */
    for (size_t i = OWN_FILE_COUNT; i < FILE_COUNT; i++)
        TRY(output_spares_runs(folder->file_paths[i], error));
    sweep(folder->path, NULL);
    sweep(folder->shards_path, NULL);
    for (size_t i = 0; i < FILE_COUNT; i++) {
        if (folder->file_paths[i])
            TRY(output_file_open(&folder->files[i], folder->file_paths[i], error));
        folder->files[i].durable = true;
    }
    summary_csv_add_header(&folder->files[FILE_SUMMARY].text);
    /* Last, so that a run that is refused leaves the one before it finished. */
    const char *mark = folder->settings->only_id ? only_run_mark : whole_run_mark;
    return write(folder->descriptor, mark, strlen(mark)) >= 0 ||
           fail(error, "cannot write %s: %m", folder->lock_path);
}

RunFolder *run_folder_open(const Settings *settings, const StringVector *named_inputs,
                           Error *error) {
    RunFolder *folder = ALLOCATE(RunFolder, 1);
    *folder = (RunFolder){.settings = settings, .path = settings->out_path, .descriptor = -1};
    folder->shards_path = run_folder_shards_path(&folder->arena, folder->path);
    folder->lock_path = arena_format(&folder->arena, "%s/" UNFINISHED_MARK, folder->path);
    for (size_t i = 0; i < OWN_FILE_COUNT; i++)
        folder->file_paths[i] = arena_format(&folder->arena, "%s/%s", folder->path, own_names[i]);
    folder->file_paths[FILE_MILP] = settings->milp_path;
    folder->file_paths[FILE_STATISTICS_COPY] = settings->statistics_path;
    if (prepare(folder, named_inputs, error)) return folder;
    run_folder_close(folder);
    return NULL;
}

void run_folder_add_shard(RunFolder *folder, ShardName name) { VECTOR_PUSH(&folder->shards, name); }

static void append(OutputFile *file, const char *bytes, RecordPart part) {
    ReportEntry entry = report_entry_at(bytes);
    if (entry.lengths[part])
        text_add_bytes(&file->text, bytes + report_offset(&entry, part), entry.lengths[part]);
}

void run_folder_add_workload(RunFolder *folder, const char *entry) {
    append(&folder->files[FILE_PLANS], entry, RECORD_PLAN);
    append(&folder->files[FILE_SUMMARY], entry, RECORD_ROW);
    summary_csv_end_row(report_entry_at(entry).reused, &folder->files[FILE_SUMMARY].text);
    if (folder->settings->milp_path) append(&folder->files[FILE_MILP], entry, RECORD_MILP);
}

bool run_folder_flush(RunFolder *folder, Error *error) {
    for (size_t i = 0; i < FILE_COUNT; i++) TRY(output_file_flush(&folder->files[i], error));
    /* The disk starts now, so that little is left to wait for at the end. */
    sync_file_range(fileno(folder->files[FILE_PLANS].text.sink), 0, 0, SYNC_FILE_RANGE_WRITE);
    return true;
}

static int compare_names(const void *left, const void *right) {
    return memcmp(left, right, sizeof(ShardName));
}

bool run_folder_commit(RunFolder *folder, const Statistics *statistics, Error *error) {
    OutputFile *files = folder->files;
    /* A workload that failed has no model, and an empty file would pass for one. */
    if (statistics->totals.workloads[WORKLOAD_FAILED]) output_files_discard(&files[FILE_MILP], 1);
    statistics_write(statistics, folder->settings, &files[FILE_STATISTICS].text);
    if (folder->settings->statistics_path)
        statistics_write(statistics, folder->settings, &files[FILE_STATISTICS_COPY].text);
    VECTOR_SORT(&folder->shards, compare_names);
    /* Even after a power cut, run.h5 has all its shards: the new are there before it changes, and
     * the old go only after. */
    output_folder_sync(folder->shards_path);
    TRY(shard_write_index(&files[FILE_INDEX], folder->shards.items, folder->shards.count, error) &&
        output_files_commit(files, FILE_COUNT, error));
    output_folder_sync(folder->path);
    folder->committed = true;
    Map wanted = {0};
    for (uint32_t i = 0; i < folder->shards.count; i++)
        map_intern(&wanted, hash_string(folder->shards.items[i].text), 0);
    sweep(folder->shards_path, &wanted);
    map_free(&wanted);
    return true;
}

void run_folder_close(RunFolder *folder) {
    output_files_discard(folder->files, FILE_COUNT);
    if (folder->descriptor >= 0) {
        if (folder->committed || lseek(folder->descriptor, 0, SEEK_END) == 0)
            unlink(folder->lock_path);
        close(folder->descriptor);
    }
    VECTOR_FREE(&folder->shards);
    arena_free(&folder->arena);
    free(folder);
}
