#include "store/shard.h"

#include "base/map.h"
#include "store/hdf5_reader.h"
#include "store/legend.h"

#include <inttypes.h>

typedef struct {
    Hdf5Writer file;
    const ShardWorkload *workloads;
    size_t count;
    uint32_t *next_columns; /* of each workload */
    Map tables;
    Text values; /* the column being joined */
    Arena arena;
} ShardWriter;

const char *shard_record_part_name(RecordPart part) {
    static const char *const names[] = {"plan", "summary_row", "messages",
                                        "milp", "outcome",     "targets"};
    return names[part];
}

size_t shard_workload_bytes(const ShardWorkload *workload) {
    size_t bytes = workload->tables.bytes;
    for (RecordPart part = 0; part < RECORD_PART_COUNT; part++)
        bytes += workload->record[part].length;
    return bytes;
}

void shard_workload_free(ShardWorkload *workload) {
    for (RecordPart part = 0; part < RECORD_PART_COUNT; part++) text_free(&workload->record[part]);
    packed_tables_free(&workload->tables);
}

void shard_workloads_free(ShardWorkloads *workloads) {
    for (uint32_t i = 0; i < workloads->count; i++) shard_workload_free(&workloads->items[i]);
    VECTOR_FREE(workloads);
}

ShardName shard_name_of(int64_t first, Hash contents) {
    ShardName name;
    snprintf(name.text, sizeof name.text, "shard-%010" PRIu32 "-%016" PRIx64 ".h5", (uint32_t)first,
             contents.low);
    return name;
}

bool shard_name_from(const char *file_name, ShardName *name) {
    int length = 0;
    sscanf(file_name, "shard-%*10[0-9]-%*16[0-9a-f].h5%n", &length);
    TRY(length == sizeof name->text - 1 && !file_name[length]);
    memcpy(name->text, file_name, sizeof name->text);
    return true;
}

static void add_workloads(ShardWriter *writer) {
    size_t width = 1, count = writer->count;
    for (size_t i = 0; i < count; i++) width = MAX(width, strlen(writer->workloads[i].id));
    char *ids = arena_allocate(&writer->arena, count, width);
    int64_t *indexes = ARENA_NEW(&writer->arena, int64_t, count);
    Hash *keys = ARENA_NEW(&writer->arena, Hash, count);
    for (size_t i = 0; i < count; i++) {
        keys[i] = writer->workloads[i].key;
        strncpy(ids + i * width, writer->workloads[i].id, width);
        indexes[i] = writer->workloads[i].corpus_index;
    }
    hdf5_add_group(&writer->file, "workloads");
    hdf5_add_strings(&writer->file, "workloads/id", ids, width, count);
    hdf5_add_column(&writer->file, "workloads/corpus_index", COLUMN_I64, indexes, count);
    hdf5_add_column(&writer->file, "workloads/key", COLUMN_HASH, keys, count);
}

static void add_record_part(ShardWriter *writer, RecordPart part) {
    Arena *arena = &writer->arena;
    int64_t *offsets = ARENA_NEW(arena, int64_t, writer->count + 1);
    text_clear(&writer->values);
    for (size_t i = 0; i < writer->count; i++) {
        const Text *own = &writer->workloads[i].record[part];
        text_add_bytes(&writer->values, own->bytes, own->length);
        offsets[i + 1] = (int64_t)writer->values.length;
    }
    const char *group = arena_format(arena, "records/%s", shard_record_part_name(part));
    hdf5_add_group(&writer->file, group);
    hdf5_add_column(&writer->file, arena_format(arena, "%s/offsets", group), COLUMN_I64, offsets,
                    writer->count + 1);
    hdf5_add_column(&writer->file, arena_format(arena, "%s/bytes", group), COLUMN_U8,
                    writer->values.bytes, writer->values.length);
}

static int compare_columns(const void *left, const void *right) {
    const ColumnView *a = left, *b = right;
    int order = strcmp(a->table, b->table);
    return order ? order : strcmp(a->name, b->name);
}

static const ColumnView *next_column(const ShardWriter *writer, size_t workload) {
    const PackedTables *tables = &writer->workloads[workload].tables;
    uint32_t next = writer->next_columns[workload];
    return next < tables->columns.count ? &tables->columns.items[next] : NULL;
}

/* A workload that lacks the column has no rows in it. */
static void add_column(ShardWriter *writer, const ColumnView *column) {
    Arena *arena = &writer->arena;
    uint32_t known = writer->tables.count;
    bool is_first = map_intern(&writer->tables, hash_string(column->table), known) == known;
    int64_t *offsets = is_first ? ARENA_NEW(arena, int64_t, writer->count + 1) : NULL;
    text_clear(&writer->values);
    for (size_t i = 0; i < writer->count; i++) {
        const ColumnView *part = next_column(writer, i);
        if (part && compare_columns(part, column) == 0) {
            CHECK(part->type == column->type);
            text_add_bytes(&writer->values, part->first, part->count * part->stride);
            writer->next_columns[i]++;
        }
        if (offsets) offsets[i + 1] = (int64_t)(writer->values.length / column->stride);
    }
    if (is_first) {
        hdf5_add_column(&writer->file, arena_format(arena, "offsets/%s", column->table), COLUMN_I64,
                        offsets, writer->count + 1);
        hdf5_add_group(&writer->file, arena_format(arena, "tables/%s", column->table));
    }
    hdf5_add_column(&writer->file, arena_format(arena, "tables/%s/%s", column->table, column->name),
                    column->type, writer->values.bytes, writer->values.length / column->stride);
}

/* Merges the workloads' lists of columns, which are all in the planner's order or all sorted. */
static void add_tables(ShardWriter *writer) {
    hdf5_add_group(&writer->file, "offsets");
    hdf5_add_group(&writer->file, "tables");
    writer->next_columns = ARENA_NEW(&writer->arena, uint32_t, writer->count);
    for (;;) {
        const ColumnView *least = NULL;
        for (size_t i = 0; i < writer->count; i++) {
            const ColumnView *column = next_column(writer, i);
            if (column && (!least || compare_columns(column, least) < 0)) least = column;
        }
        if (!least) return;
        add_column(writer, least);
    }
}

static int compare_workloads(const void *left, const void *right) {
    const ShardWorkload *a = left, *b = right;
    return COMPARE(a->corpus_index, b->corpus_index);
}

void shard_workloads_sort(ShardWorkloads *workloads) { VECTOR_SORT(workloads, compare_workloads); }

/* Columns come out of a shard in the order of their names. */
static void match_column_orders(ShardWorkloads *workloads) {
    bool any_read = false;
    for (uint32_t i = 0; i < workloads->count; i++) any_read |= workloads->items[i].was_read;
    for (uint32_t i = 0; any_read && i < workloads->count; i++)
        if (!workloads->items[i].was_read)
            VECTOR_SORT(&workloads->items[i].tables.columns, compare_columns);
}

static bool write_contents(const ShardWorkloads *workloads, OutputFile *output, Hash *contents,
                           Error *error) {
    hdf5_lock();
    ShardWriter writer = {.file = hdf5_create(SHARD_FORMAT, STORE_FORMAT_VERSION),
                          .workloads = workloads->items,
                          .count = workloads->count};
    add_workloads(&writer);
    hdf5_add_group(&writer.file, "records");
    for (RecordPart part = 0; part < RECORD_PART_COUNT; part++) add_record_part(&writer, part);
    add_tables(&writer);
    bool written = hdf5_close(&writer.file, output, contents, error);
    hdf5_unlock();
    map_free(&writer.tables);
    text_free(&writer.values);
    arena_free(&writer.arena);
    return written;
}

static bool write_renumbered(const char *original, const int64_t *indexes, OutputFile *output,
                             Hash *contents, Error *error) {
    hdf5_lock();
    bool written =
        hdf5_copy_with(original, "workloads/corpus_index", indexes, output, contents, error);
    hdf5_unlock();
    return written;
}

bool shard_write(const char *folder, ShardWorkloads *workloads, const ShardName *original,
                 OutputFile *output, ShardName *name, Error *error) {
    Arena arena = {0};
    int64_t *indexes = ARENA_NEW(&arena, int64_t, workloads->count);
    for (uint32_t i = 0; i < workloads->count; i++) indexes[i] = workloads->items[i].corpus_index;
    shard_workloads_sort(workloads);
    match_column_orders(workloads);
    int64_t first = workloads->items[0].corpus_index;
    Hash contents;
    bool written =
        output_file_open(output, arena_format(&arena, "%s/shard-%010" PRId64, folder, first),
                         error) &&
        (original ? write_renumbered(arena_format(&arena, "%s/%s", folder, original->text), indexes,
                                     output, &contents, error)
                  : write_contents(workloads, output, &contents, error));
    arena_free(&arena);
    if (!written) {
        output_files_discard(output, 1);
        return false;
    }
    *name = shard_name_of(first, contents);
    output->target = arena_format(&output->arena, "%s/%s", folder, name->text);
    output->durable = output->is_seldom_read = true;
    return true;
}

bool shard_write_index(OutputFile *output, const ShardName *names, size_t count, Error *error) {
    hdf5_lock();
    Hdf5Writer writer = hdf5_create("sketchplan-run", STORE_FORMAT_VERSION);
    legend_add(&writer);
    Arena arena = {0};
    for (const ShardName *name = names; name < names + count; name++) {
        size_t before_hash = (size_t)(strrchr(name->text, '-') - name->text);
        /* Relative, so that the run folder can move. */
        hdf5_add_link(&writer, arena_copy(&arena, name->text, before_hash),
                      arena_format(&arena, "shards/%s", name->text));
    }
    arena_free(&arena);
    bool written = hdf5_close(&writer, output, &(Hash){0}, error);
    hdf5_unlock();
    return written;
}
