#include "store/stored_run.h"

#include "input/corpus.h"
#include "input/path.h"
#include "pipeline/stored.h"
#include "store/first_format.h"
#include "store/shelf.h"

struct StoredRun {
    const char *folder;
    Shelf *shelf;
    FirstFormat first_format;
    Arena arena;
};

static Shelf *open_shelf(const char *folder, Error *error) {
    return run_folder_check_finished(folder, error) ? shelf_open(folder, error) : NULL;
}

static bool holds_its_workload(const Shelf *shelf, size_t index) {
    return shelf_workload(shelf, index)->format_version > 1;
}

static bool has_rows(const Columns *columns) {
    for (uint32_t i = 0; i < columns->count; i++)
        if (columns->items[i].count) return true;
    return false;
}

/* Fails as the run did, if that could not read the workload. */
static bool load(Shelf *shelf, size_t index, Workload *workload, Error *error) {
    const ShelvedWorkload *shelved = shelf_workload(shelf, index);
    Arena arena = {0};
    Columns columns;
    Error damage;
    bool loaded =
        shelf_read(shelf, index, &arena, &columns, error) &&
        (has_rows(&columns) ||
         fail(error, "the run stored nothing of \"%s\", as it did not survive planning it",
              shelved->id)) &&
        (stored_workload_load(&columns, workload, &damage) ||
         fail(error, "%s is damaged: in the workload \"%s\", %s", shelved->shard_path, shelved->id,
              damage.message));
    arena_free(&arena);
    if (!loaded) workload_free(workload);
    workload->id = arena_string(&workload->arena, shelved->id);
    TRY(loaded);
    const char *failure = workload->stored_with->read_failure;
    return !failure || fail(error, "%s", failure);
}

/* ---- As a corpus ---- */

static bool read_item(CorpusReading *reading, Error *error) {
    const Corpus *corpus = reading->corpus;
    Workload *workload = reading->workload;
    workload_free(workload);
    bool loaded = load(corpus->state, corpus_find(corpus, reading->item->id), workload, error);
    /* The --accuracy file that these refer to is not at hand. */
    workload->matched_targets.count = 0;
    TRY(loaded);
    reading->deployment.ignore_guarantees = workload->stored_with->input_ignores_guarantees;
    return true;
}

/* By content, so that it holds when the first run is made again, and not when that is damaged. */
static void describe_item(const Corpus *corpus, const CorpusItem *item, CorpusKey *key) {
    Arena arena = {0};
    Columns columns = {0};
    Error ignored; /* reading the workload will report it */
    key->is_unknown |=
        !shelf_read(corpus->state, corpus_find(corpus, item->id), &arena, &columns, &ignored);
    for (uint32_t i = 0; i < columns.count; i++) {
        const ColumnView *column = &columns.items[i];
        key_add(&key->content, hash_bytes(column->first, column->count * column->stride));
    }
    arena_free(&arena);
}

static void close_shelf(void *shelf) { shelf_close(shelf); }

static bool add_items(Corpus *corpus, Error *error) {
    if (corpus->options.given_option)
        return fail(error,
                    "--%s acts while queries are read, and the run folder %s holds them as they "
                    "were read; to change that, run the corpus again",
                    corpus->options.given_option, corpus->path);
    corpus->state = open_shelf(corpus->path, error);
    TRY(corpus->state);
    corpus->read = read_item;
    corpus->describe = describe_item;
    corpus->free_state = close_shelf;
    for (size_t i = 0; i < shelf_count(corpus->state); i++) {
        if (!holds_its_workload(corpus->state, i)) return first_format_refuse(corpus->path, error);
        const ShelvedWorkload *shelved = shelf_workload(corpus->state, i);
        CorpusItem item = {.id = shelved->id, .position.file = shelved->shard_path};
        TRY(corpus_add_item(corpus, item, error));
    }
    return true;
}

Corpus *corpus_open_or_reopen(const char *path, const InputOptions *options, Error *error) {
    if (strcmp(path_name(path), RUN_INDEX) == 0) {
        fail(error, "%s only links to shards; to use a run, name its folder", path);
        return NULL;
    }
    if (!is_run_folder(path)) return corpus_open(path, options, error);
    Corpus *corpus = ALLOCATE(Corpus, 1);
    corpus->path = arena_string(&corpus->arena, path);
    corpus->options = *options;
    key_add_options(&corpus->options_key, options);
    if (add_items(corpus, error)) return corpus;
    corpus_close(corpus);
    return NULL;
}

/* ---- The run's own plans ---- */

StoredRun *stored_run_open(const char *folder, Error *error) {
    Shelf *shelf = open_shelf(folder, error);
    if (!shelf) return NULL;
    StoredRun *run = ALLOCATE(StoredRun, 1);
    run->folder = arena_string(&run->arena, folder);
    run->shelf = shelf;
    return run;
}

void stored_run_close(StoredRun *run) {
    first_format_close(&run->first_format);
    shelf_close(run->shelf);
    arena_free(&run->arena);
    free(run);
}

Names stored_run_other_inputs(const StoredRun *run) { return names_in(&run->first_format.paths); }

size_t stored_run_count(const StoredRun *run) { return shelf_count(run->shelf); }

const char *stored_run_id(const StoredRun *run, size_t index) {
    return shelf_workload(run->shelf, index)->id;
}

bool stored_run_find(const StoredRun *run, const char *id, size_t *index, Error *error) {
    for (*index = 0; *index < stored_run_count(run); ++*index)
        if (strcmp(stored_run_id(run, *index), id) == 0) return true;
    return fail(error, "%s has no workload \"%s\"", run->folder, id);
}

bool stored_run_holds_queries(const StoredRun *run, size_t index) {
    return holds_its_workload(run->shelf, index);
}

static bool read_first_format(StoredRun *run, size_t index, Workload *workload,
                              PlanOptions *options, Error *error) {
    const char *id = stored_run_id(run, index);
    TRY(first_format_check_has_plans(run->folder, id, error));
    Error cause;
    return first_format_read(&run->first_format, run->folder, id, workload, options, &cause) ||
           fail(
               error,
               "%s has format 1, which does not hold the queries, so its corpus was tried, but: %s",
               run->folder, cause.message);
}

bool stored_run_read(StoredRun *run, size_t index, Workload *workload, PlanOptions *options,
                     Error *error) {
    if (!holds_its_workload(run->shelf, index))
        return read_first_format(run, index, workload, options, error);
    TRY(load(run->shelf, index, workload, error));
    *options = stored_options(workload);
    options->last_stage = STAGE_SELECT;
    return input_apply_deployment(workload, &workload->stored_with->deployment, error);
}
