#include "store/run_marks.h"

#include "input/path.h"
#include "store/shard.h"

#include <unistd.h>

bool folder_has(const char *folder, const char *name) {
    Arena arena = {0};
    bool has = access(path_inside(folder, name, &arena), F_OK) == 0;
    arena_free(&arena);
    return has;
}

bool is_run_folder(const char *path) {
    return folder_has(path, RUN_INDEX) || folder_has(path, UNFINISHED_MARK);
}

bool run_folder_check_finished(const char *folder, Error *error) {
    return !folder_has(folder, UNFINISHED_MARK) ||
           fail(error, "the run in %s has not finished; running it again resumes it", folder);
}

/* A shard is known by its name too, since shards/ may be a link to another disk. */
static bool is_kept_by_a_run(const char *path, Arena *arena) {
    const char *name = path_name(path), *folder = path_beside(path, ".", arena);
    if (strcmp(name, UNFINISHED_MARK) == 0 || shard_name_from(name, &(ShardName){0})) return true;
    if (strcmp(name, RUN_INDEX) == 0) return is_run_folder(folder);
    return strcmp(path_stem(folder, arena), SHARDS) == 0 &&
           is_run_folder(path_inside(folder, "..", arena));
}

bool output_spares_runs(const char *output, Error *error) {
    Arena arena = {0};
    bool spares = !output || !is_kept_by_a_run(path_resolve(output, &arena), &arena);
    arena_free(&arena);
    return spares || fail(error, "cannot write %s: a run folder keeps its own files there", output);
}
