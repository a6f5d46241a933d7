#include "store/shelf.h"

#include "store/hdf5_reader.h"
#include "store/shard.h"
#include "workload/columns.h"

/* Reading a dataset costs the same for one workload as for a whole shard, so shards are kept. */
enum { KEPT_BYTES = 64 << 20 };

typedef struct {
    const char *path;
    size_t workload_count;
    /* Per wanted column, while the shard is kept. */
    ColumnView *columns;
    const int64_t **offsets;
    size_t bytes;
    Arena arena;
} Shard;

struct Shelf {
    VECTOR(Shard) shards;
    VECTOR(ShelvedWorkload) workloads;
    VECTOR(ColumnView) wanted;
    IndexVector kept; /* shards, of which those from `oldest_kept` on are still in memory */
    uint32_t oldest_kept;
    size_t kept_bytes;
    Arena arena;
};

static bool check_version(const Hdf5Reader *reader, Error *error) {
    return reader->format_version <= STORE_FORMAT_VERSION ||
           fail(error, "%s has format %u, and this version of sketchplan reads up to %d",
                reader->path, reader->format_version, STORE_FORMAT_VERSION);
}

static bool list_workloads(Shelf *shelf, const char *path, Error *error) {
    Arena arena = {0};
    Hdf5Reader reader = hdf5_open(path, "sketchplan-shard");
    ColumnView ids = hdf5_read(&reader, "workloads/id", 0, HDF5_ALL_ROWS, &arena);
    ColumnView indexes = hdf5_read(&reader, "workloads/corpus_index", 0, ids.count, &arena);
    hdf5_require(&reader, ids.count && ids.type == COLUMN_U8 && indexes.type == COLUMN_I64,
                 "workloads");
    bool listed = hdf5_finish_reading(&reader, error) && check_version(&reader, error);
    for (uint32_t slot = 0; listed && slot < ids.count; slot++) {
        const char *id = (const char *)ids.first + slot * ids.stride;
        VECTOR_PUSH(&shelf->workloads,
                    (ShelvedWorkload){arena_copy(&shelf->arena, id, strnlen(id, ids.stride)),
                                      ((const int64_t *)indexes.first)[slot], path,
                                      reader.format_version, shelf->shards.count, slot});
    }
    VECTOR_PUSH(&shelf->shards, (Shard){.path = path, .workload_count = ids.count});
    arena_free(&arena);
    return listed;
}

static bool is_in_shards(const char *link) {
    return link && string_starts_with(link, "shards/") && !strchr(link + strlen("shards/"), '/');
}

static bool list_shards(Shelf *shelf, const char *folder, Error *error) {
    Arena *arena = &shelf->arena;
    StringVector names = {0};
    Hdf5Reader index = hdf5_open(arena_format(arena, "%s/run.h5", folder), "sketchplan-run");
    hdf5_list(&index, "/", arena, &names);
    for (uint32_t i = 0; i < names.count; i++) {
        const char *link = hdf5_read_link(&index, names.items[i], arena);
        if (hdf5_require(&index, is_in_shards(link), "its links"))
            names.items[i] = arena_format(arena, "%s/%s", folder, link);
    }
    hdf5_require(&index, names.count > 0, "its links");
    bool listed = hdf5_finish_reading(&index, error) && check_version(&index, error);
    for (uint32_t i = 0; listed && i < names.count; i++)
        listed = list_workloads(shelf, names.items[i], error);
    VECTOR_FREE(&names);
    return listed;
}

static int compare_workloads(const void *left, const void *right) {
    const ShelvedWorkload *a = left, *b = right;
    return COMPARE(a->corpus_index, b->corpus_index);
}

static void want_column(void *state, const ColumnView *column) {
    VECTOR_PUSH(&((Shelf *)state)->wanted, *column);
}

Shelf *shelf_open(const char *folder, Error *error) {
    Shelf *shelf = ALLOCATE(Shelf, 1);
    hdf5_lock();
    bool listed = list_shards(shelf, folder, error);
    hdf5_unlock();
    if (!listed) {
        shelf_close(shelf);
        return NULL;
    }
    VECTOR_SORT(&shelf->workloads, compare_workloads);
    workload_visit(&(Workload){0}, (ColumnVisitor){want_column, shelf});
    return shelf;
}

void shelf_close(Shelf *shelf) {
    for (uint32_t i = 0; i < shelf->shards.count; i++) arena_free(&shelf->shards.items[i].arena);
    VECTOR_FREE(&shelf->shards);
    VECTOR_FREE(&shelf->workloads);
    VECTOR_FREE(&shelf->wanted);
    VECTOR_FREE(&shelf->kept);
    arena_free(&shelf->arena);
    free(shelf);
}

size_t shelf_count(const Shelf *shelf) { return shelf->workloads.count; }

const ShelvedWorkload *shelf_workload(const Shelf *shelf, size_t index) {
    return &shelf->workloads.items[index];
}

static const int64_t *read_offsets(Hdf5Reader *reader, Shard *shard, const char *name) {
    ColumnView view = hdf5_read(reader, name, 0, shard->workload_count + 1, &shard->arena);
    const int64_t *offsets = view.first;
    bool sound = view.type == COLUMN_I64 && offsets[0] == 0;
    for (size_t i = 0; sound && i < shard->workload_count; i++)
        sound = offsets[i] <= offsets[i + 1];
    return hdf5_require(reader, sound, name) ? offsets : NULL;
}

/* A shard lacks the tables and columns that came after it was written. HDF5's checksums tell that
 * from damage. */
static void read_columns(const Shelf *shelf, Hdf5Reader *reader, Shard *shard) {
    const int64_t *no_rows = ARENA_NEW(&shard->arena, int64_t, shard->workload_count + 1);
    const int64_t *offsets = no_rows;
    for (uint32_t i = 0; i < shelf->wanted.count; i++) {
        const ColumnView *wanted = &shelf->wanted.items[i];
        if (i == 0 || strcmp(wanted->table, wanted[-1].table) != 0) {
            const char *name = arena_format(&shard->arena, "offsets/%s", wanted->table);
            offsets = hdf5_has(reader, name) ? read_offsets(reader, shard, name) : no_rows;
        }
        if (!offsets) return;
        shard->offsets[i] = offsets;
        size_t rows = (size_t)offsets[shard->workload_count];
        if (!rows) continue;
        const char *name = arena_format(&shard->arena, "tables/%s/%s", wanted->table, wanted->name);
        if (!hdf5_has(reader, name)) continue;
        ColumnView found = hdf5_read(reader, name, 0, rows, &shard->arena);
        hdf5_require(reader, found.type == wanted->type && found.stride == wanted->stride, name);
        shard->columns[i] = found;
        shard->bytes += found.count * found.stride;
    }
}

static void drop(Shard *shard) {
    arena_free(&shard->arena);
    *shard = (Shard){.path = shard->path, .workload_count = shard->workload_count};
}

static bool keep(Shelf *shelf, uint32_t number, Error *error) {
    Shard *shard = &shelf->shards.items[number];
    if (shard->columns) return true;
    while (shelf->kept_bytes > KEPT_BYTES) {
        Shard *oldest = &shelf->shards.items[shelf->kept.items[shelf->oldest_kept++]];
        shelf->kept_bytes -= oldest->bytes;
        drop(oldest);
    }
    shard->columns = ARENA_NEW(&shard->arena, ColumnView, shelf->wanted.count);
    shard->offsets = ARENA_NEW(&shard->arena, const int64_t *, shelf->wanted.count);
    Hdf5Reader reader = hdf5_open(shard->path, "sketchplan-shard");
    read_columns(shelf, &reader, shard);
    if (!hdf5_finish_reading(&reader, error)) {
        drop(shard);
        return false;
    }
    VECTOR_PUSH(&shelf->kept, number);
    shelf->kept_bytes += shard->bytes;
    return true;
}

static Columns copy_rows(const Shelf *shelf, const ShelvedWorkload *workload, Arena *arena) {
    const Shard *shard = &shelf->shards.items[workload->shard];
    ColumnView *copies = ARENA_NEW(arena, ColumnView, shelf->wanted.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < shelf->wanted.count; i++) {
        const int64_t *offsets = shard->offsets[i] + workload->slot;
        const char *values = shard->columns[i].first;
        size_t rows = (size_t)(offsets[1] - offsets[0]);
        if (rows && !values) continue;
        ColumnView *copy = &copies[count++];
        *copy = shelf->wanted.items[i];
        copy->count = rows;
        copy->first = rows ? arena_copy(arena, values + (size_t)offsets[0] * copy->stride,
                                        rows * copy->stride)
                           : NULL;
    }
    return (Columns){.items = copies, .count = count};
}

bool shelf_read(Shelf *shelf, size_t index, Arena *arena, Columns *columns, Error *error) {
    const ShelvedWorkload *workload = &shelf->workloads.items[index];
    hdf5_lock();
    bool read = keep(shelf, workload->shard, error);
    if (read) *columns = copy_rows(shelf, workload, arena);
    hdf5_unlock();
    return read;
}
