#include "store/shard.h"

#include "store/hdf5_writer.h"

typedef struct {
    Hdf5Writer file;
    const ShardWorkload *workloads;
    size_t count;
    Text values; /* the column being joined */
    Arena arena;
} ShardWriter;

Hash shard_hash(const ShardWorkload *workloads, size_t count) {
    Hash hash = HASH_WORDS(STORE_FORMAT_VERSION);
    for (const ShardWorkload *workload = workloads; workload < workloads + count; workload++) {
        Hash id = hash_string(workload->id);
        hash = HASH_WORDS(HASH_PARTS(hash), HASH_PARTS(id), (uint64_t)workload->corpus_index,
                          HASH_PARTS(workload->tables.hash));
    }
    return hash;
}

static void add_workloads(ShardWriter *writer) {
    size_t width = 1, count = writer->count;
    for (size_t i = 0; i < count; i++) width = MAX(width, strlen(writer->workloads[i].id));
    char *ids = arena_allocate(&writer->arena, count, width);
    int64_t *indexes = ARENA_NEW(&writer->arena, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        strncpy(ids + i * width, writer->workloads[i].id, width);
        indexes[i] = writer->workloads[i].corpus_index;
    }
    hdf5_add_group(&writer->file, "workloads");
    hdf5_add_strings(&writer->file, "workloads/id", ids, width, count);
    hdf5_add_column(&writer->file, "workloads/corpus_index", COLUMN_I64, indexes, count);
}

static size_t rows_in(const PackedTables *tables, uint32_t column) {
    return tables->columns.count ? tables->columns.items[column].count : 0;
}

static void add_table(ShardWriter *writer, const char *table, uint32_t first_column) {
    int64_t *offsets = ARENA_NEW(&writer->arena, int64_t, writer->count + 1);
    for (size_t i = 0; i < writer->count; i++)
        offsets[i + 1] = offsets[i] + (int64_t)rows_in(&writer->workloads[i].tables, first_column);
    hdf5_add_column(&writer->file, arena_format(&writer->arena, "offsets/%s", table), COLUMN_I64,
                    offsets, writer->count + 1);
    hdf5_add_group(&writer->file, arena_format(&writer->arena, "tables/%s", table));
}

static void add_column(ShardWriter *writer, const PackedTables *model, uint32_t column) {
    const ColumnView *view = &model->columns.items[column];
    uint32_t first_column = 0;
    while (strcmp(model->columns.items[first_column].table, view->table) != 0) first_column++;
    if (first_column == column) add_table(writer, view->table, column);

    text_clear(&writer->values);
    for (size_t i = 0; i < writer->count; i++) {
        const PackedTables *tables = &writer->workloads[i].tables;
        if (!tables->columns.count) continue;
        CHECK(tables->columns.count == model->columns.count);
        const ColumnView *part = &tables->columns.items[column];
        CHECK(part->type == view->type && part->count == rows_in(tables, first_column));
        text_add_bytes(&writer->values, part->first, part->count * part->stride);
    }
    hdf5_add_column(&writer->file,
                    arena_format(&writer->arena, "tables/%s/%s", view->table, view->name),
                    view->type, writer->values.bytes, writer->values.length / view->stride);
}

static void add_tables(ShardWriter *writer) {
    hdf5_add_group(&writer->file, "offsets");
    hdf5_add_group(&writer->file, "tables");
    for (size_t i = 0; i < writer->count; i++) {
        const PackedTables *model = &writer->workloads[i].tables;
        for (uint32_t column = 0; column < model->columns.count; column++)
            add_column(writer, model, column);
        if (model->columns.count) return;
    }
}

bool shard_write(const char *path, const ShardWorkload *workloads, size_t count, Error *error) {
    OutputFile output;
    TRY(output_file_open(&output, path, error));
    ShardWriter writer = {.file = hdf5_create(&output, "sketchplan-shard", STORE_FORMAT_VERSION),
                          .workloads = workloads,
                          .count = count};
    add_workloads(&writer);
    add_tables(&writer);
    text_free(&writer.values);
    arena_free(&writer.arena);
    if (hdf5_close(&writer.file, error)) return output_files_commit(&output, 1, error);
    output_files_discard(&output, 1);
    return false;
}

bool shard_write_index(const OutputFile *output, const ShardLink *links, size_t count,
                       Error *error) {
    Hdf5Writer writer = hdf5_create(output, "sketchplan-run", STORE_FORMAT_VERSION);
    for (size_t i = 0; i < count; i++) hdf5_add_link(&writer, links[i].name, links[i].path);
    return hdf5_close(&writer, error);
}
