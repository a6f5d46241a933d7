#include "report/diff/snapshots.h"

#include "base/output_file.h"
#include "input/path.h"
#include "report/diff/snapshot_name.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

bool snapshots_open(Snapshots *snapshots, bool updates, Error *error) {
    const char *folder = snapshots->diff.name[BEFORE];
    if (path_is_run_folder(folder))
        return fail(error, "%s is a run folder; snapshots need a folder of their own", folder);
    snapshots->diff.forgives_damage = updates;
    if (updates && !(snapshots->changed = tmpfile()))
        return fail(error, "cannot make a temporary file: %m");
    return plan_set_open_snapshots(&snapshots->stored, folder, error);
}

void snapshots_close(Snapshots *snapshots) {
    if (snapshots->changed) fclose(snapshots->changed);
    plan_set_close(&snapshots->stored);
    arena_free(&snapshots->scratch);
    diff_free(&snapshots->diff);
}

/* Its own part of the path starts at `*name`. */
static char *path_of(Snapshots *snapshots, const char *id, char **name) {
    Arena *arena = &snapshots->scratch;
    const char *relative = snapshot_name(id, arena);
    char *path = arena_string(arena, path_inside(snapshots->stored.folder, relative, arena));
    *name = path + strlen(path) - strlen(relative);
    return path;
}

/* Below the folder, a link could lead anywhere, and anything but a file or folder is a user's. */
static bool check_way(Snapshots *snapshots, const char *id, Error *error) {
    char *end, *path = path_of(snapshots, id, &end);
    for (bool is_last = false; !is_last; *end++ = '/') {
        end = strchrnul(end, '/');
        is_last = !*end;
        *end = '\0';
        struct stat status;
        if (lstat(path, &status) != 0)
            return errno == ENOENT || fail(error, "cannot write %s: %m", path);
        if (is_last ? !S_ISREG(status.st_mode) : !S_ISDIR(status.st_mode))
            return fail(error, "%s is in the way of the snapshot of \"%s\": it is no plain %s",
                        path, id, is_last ? "file" : "folder");
    }
    return true;
}

static bool add_plan(Snapshots *snapshots, const PlanText *plan, Error *error) {
    uint32_t count = snapshots->diff.changes.count;
    TRY(diff_add(&snapshots->diff, &snapshots->stored, plan, error));
    if (!snapshots->changed || snapshots->diff.changes.count == count) return true;
    TRY(check_way(snapshots, plan->id, error));
    /* No JSON text holds a NUL. */
    fwrite(plan->source.bytes, 1, plan->source.length, snapshots->changed);
    return fputc('\0', snapshots->changed) != EOF ||
           fail(error, "cannot write a temporary file: %m");
}

bool snapshots_add(Snapshots *snapshots, const Source *plan, Error *error) {
    PlanText opened;
    arena_reset(&snapshots->scratch);
    return plan_text_open(plan, &snapshots->scratch, &opened, error) &&
           add_plan(snapshots, &opened, error);
}

static bool add_set(Snapshots *snapshots, PlanSet *set, Error *error) {
    Diff *diff = &snapshots->diff;
    /* Such a run does not say that the other workloads are gone. */
    if (set->only_id && set->entries.count == 1 && !diff->only_id)
        diff->only_id = arena_string(&diff->arena, set->only_id);
    for (PlanText plan;;) {
        TRY(plan_set_next(set, &plan, error));
        if (!plan.id) break;
        arena_reset(&snapshots->scratch);
        TRY(add_plan(snapshots, &plan, error));
    }
    return !diff->only_id || diff->changes.count + diff->unchanged ||
           fail(error, "%s has no workload \"%s\"", diff->name[AFTER], diff->only_id);
}

bool snapshots_add_stored(Snapshots *snapshots, const char *path, Error *error) {
    PlanSet set;
    bool added = plan_set_open(&set, path, error) && add_set(snapshots, &set, error);
    plan_set_close(&set);
    return added;
}

static bool make_folders_above(char *path, Error *error) {
    for (char *slash = path + 1; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        if (!path_is_folder(path) && mkdir(path, ACCESSPERMS) != 0)
            return fail(error, "cannot make the folder %s: %m", path);
    }
    return true;
}

static bool write_snapshot(Snapshots *snapshots, const Source *source, Error *error) {
    PlanText plan;
    arena_reset(&snapshots->scratch);
    TRY(plan_text_open(source, &snapshots->scratch, &plan, error));
    char *name, *path = path_of(snapshots, plan.id, &name);
    if (map_find(&snapshots->stored.entry_of_key, hash_string(name)) == NO_INDEX) {
        /* Some file systems take two names for one, if they differ only in case. */
        if (access(path, F_OK) == 0)
            return fail(error, "%s is another file under another name", path);
        if (!path_is_folder(path_beside(path, ".", &snapshots->scratch)))
            TRY(make_folders_above(path, error));
    }
    OutputFile file;
    TRY(output_file_open(&file, path, error));
    plan_text_lay_out(source, &file.text);
    return output_files_commit(&file, 1, error);
}

static bool write_changed(Snapshots *snapshots, Error *error) {
    FILE *changed = snapshots->changed;
    if (fflush(changed) != 0 || ferror(changed) || fseek(changed, 0, SEEK_SET) != 0)
        return fail(error, "cannot write a temporary file: %m");
    char *bytes = NULL;
    size_t capacity = 0;
    bool written = true;
    for (ssize_t length; written && (length = getdelim(&bytes, &capacity, '\0', changed)) > 0;)
        written =
            write_snapshot(snapshots, &(Source){bytes, (size_t)length - 1, {"", 1, 1}}, error);
    free(bytes);
    return written && (feof(changed) || fail(error, "cannot read a temporary file: %m"));
}

/* With the folders that this leaves empty. */
static bool remove_snapshot(Snapshots *snapshots, const char *id, Error *error) {
    arena_reset(&snapshots->scratch);
    char *name, *path = path_of(snapshots, id, &name);
    if (unlink(path) != 0) return fail(error, "cannot remove %s: %m", path);
    for (char *slash; (slash = strrchr(name, '/'));) {
        *slash = '\0';
        if (rmdir(path) != 0) break;
    }
    return true;
}

bool snapshots_update(Snapshots *snapshots, Error *error) {
    const Diff *diff = &snapshots->diff;
    uint32_t first_removed = diff->changes.count - diff->counts[CHANGE_REMOVED];
    for (uint32_t i = first_removed; i < diff->changes.count; i++)
        TRY(check_way(snapshots, diff->changes.items[i].id, error));
    TRY(write_changed(snapshots, error));
    for (uint32_t i = first_removed; i < diff->changes.count; i++)
        TRY(remove_snapshot(snapshots, diff->changes.items[i].id, error));
    return true;
}
