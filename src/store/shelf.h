/* The shards of a finished run, opened for reading. Safe on several threads at once. */
#pragma once

#include "base/arena.h"
#include "base/columns.h"

typedef struct Shelf Shelf;

typedef struct {
    const char *id;
    int64_t corpus_index;
    const char *shard_path;
    uint32_t format_version; /* of its shard */
    uint32_t shard, slot;
} ShelvedWorkload;

/* Reads the index, and the ids in each shard that it links to. */
Shelf *shelf_open(const char *folder, Error *error);
void shelf_close(Shelf *shelf);

/* In corpus order. */
size_t shelf_count(const Shelf *shelf);
const ShelvedWorkload *shelf_workload(const Shelf *shelf, size_t index);

/* Copies the workload's rows of the columns that workload_load reads into the arena. */
bool shelf_read(Shelf *shelf, size_t index, Arena *arena, Columns *columns, Error *error);
