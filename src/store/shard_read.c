#include "store/hdf5_reader.h"
#include "store/shard.h"

static ColumnView read_all(Hdf5Reader *reader, const char *group, const char *name, Arena *arena) {
    return hdf5_read(reader, arena_format(arena, "%s/%s", group, name), 0, HDF5_ALL_ROWS, arena);
}

static ShardKeys read_keys(Hdf5Reader *reader, Arena *arena) {
    ColumnView keys = read_all(reader, "workloads", "key", arena);
    ColumnView indexes = read_all(reader, "workloads", "corpus_index", arena);
    bool sound = keys.type == COLUMN_HASH && indexes.type == COLUMN_I64 && keys.count &&
                 keys.count == indexes.count;
    if (!hdf5_require(reader, sound, "workloads")) return (ShardKeys){0};
    return (ShardKeys){keys.first, indexes.first, keys.count};
}

bool shard_read_keys(const char *folder, ShardName name, Arena *arena, ShardKeys *keys,
                     Error *error) {
    hdf5_lock();
    Hdf5Reader reader = hdf5_open(arena_format(arena, "%s/%s", folder, name.text), SHARD_FORMAT);
    *keys =
        reader.format_version == STORE_FORMAT_VERSION ? read_keys(&reader, arena) : (ShardKeys){0};
    bool read = hdf5_finish_reading(&reader, error);
    hdf5_unlock();
    return read;
}

typedef struct {
    Hdf5Reader file;
    ShardWorkloads *workloads;
    Arena arena; /* for the table being read */
} ShardReader;

/* Whether `offsets` cuts all of `column` into one part for each workload. */
static bool cuts(ShardReader *reader, ColumnView offsets, ColumnView column) {
    const int64_t *at = offsets.first;
    size_t count = reader->workloads->count;
    bool sound = offsets.type == COLUMN_I64 && offsets.count == count + 1 && at[0] == 0 &&
                 (size_t)at[count] == column.count;
    for (size_t i = 0; sound && i < count; i++) sound = at[i] <= at[i + 1];
    return hdf5_require(&reader->file, sound, "offsets");
}

static ColumnView part_of(ColumnView column, ColumnView offsets, size_t workload) {
    const int64_t *at = offsets.first;
    column.first = (const char *)column.first + (size_t)at[workload] * column.stride;
    column.count = (size_t)(at[workload + 1] - at[workload]);
    return column;
}

static void read_workloads(ShardReader *reader) {
    ShardKeys keys = read_keys(&reader->file, &reader->arena);
    ColumnView ids = read_all(&reader->file, "workloads", "id", &reader->arena);
    if (!hdf5_require(&reader->file, ids.count == keys.count, "ids")) return;
    for (size_t i = 0; i < keys.count; i++) {
        ShardWorkload workload = {
            .corpus_index = keys.corpus_indexes[i], .key = keys.keys[i], .was_read = true};
        workload.id = arena_copy(&workload.tables.arena, (const char *)ids.first + i * ids.stride,
                                 ids.stride);
        VECTOR_PUSH(reader->workloads, workload);
    }
}

static void read_record_part(ShardReader *reader, RecordPart part) {
    const char *group = arena_format(&reader->arena, "records/%s", shard_record_part_name(part));
    ColumnView offsets = read_all(&reader->file, group, "offsets", &reader->arena);
    ColumnView bytes = read_all(&reader->file, group, "bytes", &reader->arena);
    if (!cuts(reader, offsets, bytes)) return;
    for (size_t i = 0; i < reader->workloads->count; i++) {
        ColumnView own = part_of(bytes, offsets, i);
        text_add_bytes(&reader->workloads->items[i].record[part], own.first, own.count);
    }
}

static void read_table(ShardReader *reader, const char *table) {
    arena_reset(&reader->arena);
    const char *group = arena_format(&reader->arena, "tables/%s", table);
    ColumnView offsets = read_all(&reader->file, "offsets", table, &reader->arena);
    StringVector names = {0};
    hdf5_list(&reader->file, group, &reader->arena, &names);
    for (uint32_t i = 0; i < names.count; i++) {
        ColumnView column = read_all(&reader->file, group, names.items[i], &reader->arena);
        column.table = table;
        column.name = names.items[i];
        if (!cuts(reader, offsets, column)) break;
        for (size_t j = 0; j < reader->workloads->count; j++)
            visit_column(packed_tables_visitor(&reader->workloads->items[j].tables),
                         part_of(column, offsets, j));
    }
    VECTOR_FREE(&names);
}

static bool read_shard(const char *path, bool with_tables, ShardWorkloads *workloads, Arena *arena,
                       Error *error) {
    hdf5_lock();
    ShardReader reader = {.file = hdf5_open(path, SHARD_FORMAT), .workloads = workloads};
    read_workloads(&reader);
    for (RecordPart part = 0; part < RECORD_PART_COUNT; part++) read_record_part(&reader, part);
    StringVector tables = {0};
    if (with_tables) hdf5_list(&reader.file, "tables", arena, &tables);
    for (uint32_t i = 0; i < tables.count; i++) read_table(&reader, tables.items[i]);
    bool read = hdf5_finish_reading(&reader.file, error);
    hdf5_unlock();
    VECTOR_FREE(&tables);
    arena_free(&reader.arena);
    return read;
}

static bool check_bytes(const char *path, ShardName name, Error *error) {
    Hash contents;
    if (!hash_file(path, &contents)) return fail(error, "%s cannot be read: %m", path);
    return strcmp(strrchr(name.text, '-'), strrchr(shard_name_of(0, contents).text, '-')) == 0 ||
           fail(error, "%s is damaged: its bytes do not match its name", path);
}

bool shard_read(const char *folder, ShardName name, bool with_tables, ShardWorkloads *workloads,
                Error *error) {
    Arena arena = {0};
    const char *path = arena_format(&arena, "%s/%s", folder, name.text);
    bool read =
        check_bytes(path, name, error) && read_shard(path, with_tables, workloads, &arena, error);
    arena_free(&arena);
    return read;
}
