#include "cluster/survey.h"

#include "cluster/run_key.h"

#include <dirent.h>
#include <sys/stat.h>

typedef enum { NEEDS_PLANNING, NEEDS_TRIAL, NEEDS_NOTHING } Need;

enum { SMALL_SHARD_WORKLOADS = 64, SMALL_SHARD_BYTES = 2 << 20, FEW_WORKLOADS = 256 };

typedef struct {
    ShardName name;
    ShardKeys rows;
    bool is_small, is_kept;
} OldShard;

typedef struct {
    VECTOR(OldShard) shards;
    Map key_numbers;
    uint32_t *index_of_key; /* by number: the workload that has it now, or NO_INDEX */
    Arena arena;
} Stock;

static int compare_names(const void *left, const void *right) {
    return strcmp(((const OldShard *)left)->name.text, ((const OldShard *)right)->name.text);
}

static void list_shards(const char *folder, Stock *stock, Text *warnings) {
    DIR *listing = opendir(folder);
    if (!listing) return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        OldShard shard = {0};
        struct stat status;
        Error error;
        if (!shard_name_from(entry->d_name, &shard.name) ||
            fstatat(dirfd(listing), entry->d_name, &status, 0) != 0)
            continue;
        if (!shard_read_keys(folder, shard.name, &stock->arena, &shard.rows, &error))
            outcome_add_message(NULL, "warning", error.message, warnings);
        shard.is_small =
            shard.rows.count < SMALL_SHARD_WORKLOADS && status.st_size < SMALL_SHARD_BYTES;
        if (shard.rows.count) VECTOR_PUSH(&stock->shards, shard);
    }
    closedir(listing);
    VECTOR_SORT(&stock->shards, compare_names);
}

/* Keys hold ids, so no two workloads share one. */
static void match_keys(const Rank *rank, Span workloads, Stock *stock) {
    Map *numbers = &stock->key_numbers;
    for (uint32_t i = 0; i < stock->shards.count; i++)
        for (size_t row = 0; row < stock->shards.items[i].rows.count; row++)
            map_intern(numbers, stock->shards.items[i].rows.keys[row], numbers->count);
    stock->index_of_key = ARENA_NEW(&stock->arena, uint32_t, numbers->count);
    for (uint32_t i = 0; i < numbers->count; i++) stock->index_of_key[i] = NO_INDEX;
#pragma omp parallel for schedule(dynamic, 64) if (workloads.end - workloads.first > FEW_WORKLOADS)
    for (size_t index = workloads.first; index < workloads.end; index++) {
        Hash keys[KEY_LEVEL_COUNT];
        if (!run_workload_keys(rank, index, false, keys)) continue;
        for (KeyLevel level = 0; level < KEY_LEVEL_COUNT; level++) {
            uint32_t number = map_find(numbers, keys[level]);
            if (number != NO_INDEX) stock->index_of_key[number] = (uint32_t)index;
        }
    }
}

static uint8_t *need_of(const Survey *survey, size_t index) {
    return &survey->needs[index - survey->workloads.first];
}

/* The workload that the row would serve, unless another row serves it already. */
static uint32_t wanted_index(const Survey *survey, const Stock *stock, const OldShard *shard,
                             size_t row) {
    uint32_t index = stock->index_of_key[map_find(&stock->key_numbers, shard->rows.keys[row])];
    return index == NO_INDEX || *need_of(survey, index) == NEEDS_NOTHING ? NO_INDEX : index;
}

static bool is_still_right(const Survey *survey, const Stock *stock, const OldShard *shard) {
    for (size_t row = 0; row < shard->rows.count; row++)
        TRY(wanted_index(survey, stock, shard, row) == shard->rows.corpus_indexes[row]);
    return true;
}

static void use_shard(Survey *survey, const Stock *stock, const OldShard *shard) {
    TaskKind kind = shard->is_kept ? TASK_KEEP : shard->is_small ? TASK_REPACK : TASK_RENUMBER;
    Task head = {kind, NO_INDEX, (uint32_t)shard->rows.count, shard->name};
    Task *task = arena_allocate(&survey->arena, 1, task_size(&head));
    *task = head;
    for (size_t row = 0; row < task->row_count; row++) {
        uint32_t index = task->indexes[row] = wanted_index(survey, stock, shard, row);
        if (index == NO_INDEX) {
            task->kind = TASK_REPACK;
            continue;
        }
        *need_of(survey, index) = NEEDS_NOTHING;
        task->index = MIN(task->index, index);
        survey->reusable++;
    }
    if (task->index == NO_INDEX) return;
    VECTOR_PUSH(&survey->shards, task);
    survey->weight_left += task_weight(task);
}

static int compare_tasks(const void *left, const void *right) {
    return COMPARE((*(Task *const *)left)->index, (*(Task *const *)right)->index);
}

/* After a killed run a workload may be in two shards, so those that need no rewriting choose first.
 * A run with anything to write also joins the small shards, or they would pile up. */
static void use_shards(Survey *survey, Stock *stock) {
    OldShard *first = stock->shards.items, *end = first + stock->shards.count;
    for (OldShard *shard = first; shard < end; shard++) {
        shard->is_kept = is_still_right(survey, stock, shard);
        if (shard->is_kept) use_shard(survey, stock, shard);
    }
    bool has_changes = survey->reusable < survey->workloads.end - survey->workloads.first;
    Task **task = survey->shards.items;
    for (OldShard *shard = first; shard < end; shard++) {
        if (shard->is_kept && shard->is_small && has_changes) (*task)->kind = TASK_REPACK;
        if (shard->is_kept) task++;
    }
    for (OldShard *shard = first; shard < end; shard++)
        if (!shard->is_kept) use_shard(survey, stock, shard);
    VECTOR_SORT(&survey->shards, compare_tasks);
}

static void mark_suspects(Survey *survey, const Rank *rank, const Map *suspects) {
    for (size_t index = survey->workloads.first; index < survey->workloads.end; index++) {
        Hash id = hash_string(corpus_id(rank->corpus, index));
        if (*need_of(survey, index) != NEEDS_PLANNING || map_find(suspects, id) == NO_INDEX)
            continue;
        *need_of(survey, index) = NEEDS_TRIAL;
        VECTOR_PUSH(&survey->suspects, id);
    }
}

Survey survey_take(const Rank *rank, Span workloads, Text *warnings) {
    size_t count = workloads.end - workloads.first;
    Survey survey = {.workloads = workloads, .next = workloads.first};
    Stock stock = {0};
    Map suspects = {0};
    if (rank->shards_path) journal_read_suspects(rank->shards_path, &suspects);
    /* An earlier run may not have been asked for the model. */
    if (rank->shards_path && !rank->settings->fresh && !rank->settings->milp_path)
        list_shards(rank->shards_path, &stock, warnings);
    if (stock.shards.count || suspects.count)
        survey.needs = ARENA_NEW(&survey.arena, uint8_t, count);
    if (stock.shards.count) {
        match_keys(rank, workloads, &stock);
        use_shards(&survey, &stock);
    }
    if (suspects.count) mark_suspects(&survey, rank, &suspects);
    survey.weight_left += count - survey.reusable;
    map_free(&suspects);
    VECTOR_FREE(&stock.shards);
    map_free(&stock.key_numbers);
    arena_free(&stock.arena);
    return survey;
}

bool survey_deal(Survey *survey, TaskQueue *tasks) {
    while (survey->next < survey->workloads.end) {
        size_t index = survey->next++;
        Need need = survey->needs ? *need_of(survey, index) : NEEDS_PLANNING;
        Task own = {.kind = need == NEEDS_TRIAL ? TASK_TRY : TASK_PLAN, .index = (uint32_t)index};
        const Task *task = &own;
        if (need == NEEDS_NOTHING) {
            if (survey->next_shard == survey->shards.count) continue;
            task = survey->shards.items[survey->next_shard];
            if (task->index != index) continue;
            survey->next_shard++;
        }
        tasks_add(tasks, *task, task->indexes);
        survey->weight_left -= task_weight(task);
        return true;
    }
    return false;
}

void survey_free(Survey *survey) {
    VECTOR_FREE(&survey->suspects);
    VECTOR_FREE(&survey->shards);
    arena_free(&survey->arena);
}
