#include "report/diff/plan_set.h"

#include "input/format.h"
#include "input/path.h"
#include "report/diff/snapshot_name.h"
#include "store/run_marks.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

bool path_is_run_folder(const char *path) {
    return is_run_folder(path) || folder_has(path, "plans.jsonl");
}

bool path_holds_plans(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return path_is_run_folder(path);
    char start[256];
    Source source = {start, .length = source_read_start(path, start, sizeof start)};
    return format_starts_like_plan(&source);
}

static bool add_plan(PlanSet *set, const Source *source, Error *error) {
    PlanEntry entry = {0};
    arena_reset(&set->scratch);
    TRY(plan_text_open(source, &set->scratch, &entry.plan, error));
    const char *id = entry.plan.id = arena_string(&set->arena, entry.plan.id);
    uint32_t first = map_intern(&set->entry_of_key, hash_string(id), set->entries.count);
    if (first != set->entries.count)
        return fail_at(error, source->start, "line %u has a plan of \"%s\" already",
                       set->entries.items[first].plan.source.start.line, id);
    VECTOR_PUSH(&set->entries, entry);
    return true;
}

static bool open_file(PlanSet *set, const char *path, Error *error) {
    const Source *source = &set->file.source;
    TRY(source_open(path, path, &set->file, error));
    set->file.source = source_with_plain_line_breaks(source, &set->arena);
    /* By its text first, since plans may be saved under any name. */
    Source unnamed = {source->bytes, source->length, {.file = ""}};
    set->is_one_document =
        format_syntax(&unnamed) != SYNTAX_JSON_LINES && format_syntax(source) != SYNTAX_JSON_LINES;
    if (set->is_one_document) return add_plan(set, source, error);
    for (Source line = {0}; source_next_line(source, &line);) TRY(add_plan(set, &line, error));
    return set->entries.count || fail(error, "%s: there are no plans", path);
}

static bool open_run(PlanSet *set, const char *folder, Error *error) {
    TRY(run_folder_check_finished(folder, error));
    const Value *statistics;
    Error ignored; /* the plans are whole without it */
    if (json_parse_file(path_inside(folder, "stats.json", &set->arena), &set->arena, &statistics,
                        &ignored))
        set->only_id = value_peek_name(value_get(statistics, "options"), "only");
    return open_file(set, path_inside(folder, "plans.jsonl", &set->arena), error);
}

static bool is_snapshot_name(const char *name) { return !strcmp(path_extension(name), ".json"); }

bool plan_set_open_snapshots(PlanSet *set, const char *folder, Error *error) {
    *set = (PlanSet){.folder = folder};
    if (access(folder, F_OK) != 0 && errno == ENOENT) return true;
    if (!path_is_folder(folder)) return fail(error, "%s is not a folder", folder);
    StringVector names = {0};
    bool listed = path_list_folder(folder, is_snapshot_name, &set->arena, &names, error);
    for (uint32_t i = 0; i < names.count; i++) {
        map_intern(&set->entry_of_key, hash_string(names.items[i]), i);
        VECTOR_PUSH(&set->entries, (PlanEntry){.name = names.items[i]});
    }
    VECTOR_FREE(&names);
    return listed;
}

bool plan_set_open(PlanSet *set, const char *path, Error *error) {
    *set = (PlanSet){0};
    if (!path_is_folder(path)) return open_file(set, path, error);
    return path_is_run_folder(path) ? open_run(set, path, error)
                                    : plan_set_open_snapshots(set, path, error);
}

static bool read_snapshot(PlanSet *set, const PlanEntry *entry, Error *error) {
    source_close(&set->file);
    const char *path = path_inside(set->folder, entry->name, &set->scratch);
    return source_open(path, path, &set->file, error);
}

bool plan_set_take(PlanSet *set, const char *id, Source *source, Error *error) {
    *source = (Source){0};
    arena_reset(&set->scratch);
    uint32_t index = map_find(&set->entry_of_key,
                              hash_string(set->folder ? snapshot_name(id, &set->scratch) : id));
    if (index == NO_INDEX) return true;
    PlanEntry *entry = &set->entries.items[index];
    if (entry->taken) return fail(error, "two workloads have the id \"%s\"", id);
    entry->taken = set->gave_a_plan = true;
    if (set->folder) TRY(read_snapshot(set, entry, error));
    *source = set->folder ? set->file.source : entry->plan.source;
    return true;
}

static bool holds_own_plan(PlanSet *set, const PlanEntry *entry, PlanText *plan) {
    Error ignored;
    if (!plan_text_open(&set->file.source, &set->scratch, plan, &ignored)) return false;
    const char *name = snapshot_name(plan->id, &set->scratch);
    if (strcmp(name, entry->name) == 0) return true;
    Text warning = {.sink = stderr};
    text_add(&warning, "warning: ");
    text_add_one_line(&warning, arena_format(&set->scratch,
                                             "%s is left aside: the snapshot of its workload is %s",
                                             set->file.source.start.file, name));
    text_add_char(&warning, '\n');
    text_free(&warning);
    return false;
}

bool plan_set_next(PlanSet *set, PlanText *plan, Error *error) {
    while (set->next < set->entries.count) {
        const PlanEntry *entry = &set->entries.items[set->next++];
        if (entry->taken) continue;
        *plan = entry->plan;
        if (!set->folder) return true;
        arena_reset(&set->scratch);
        if (read_snapshot(set, entry, error)) {
            if (holds_own_plan(set, entry, plan)) return set->gave_a_plan = true;
        } else if (!set->file.is_open && errno != ENOENT) {
            return false; /* it may be a snapshot, which a binary file or a dead link is not */
        }
    }
    *plan = (PlanText){0};
    return true;
}

void plan_set_close(PlanSet *set) {
    source_close(&set->file);
    VECTOR_FREE(&set->entries);
    map_free(&set->entry_of_key);
    arena_free(&set->arena);
    arena_free(&set->scratch);
}
