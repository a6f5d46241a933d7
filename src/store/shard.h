/* The HDF5 files of a run; docs/tables.md has their layout. A shard holds some workloads end to
 * end, because a group per workload is a hundred times slower to write. All of this is safe on
 * several threads at once. */
#pragma once

#include "base/hash.h"
#include "base/output_file.h"
#include "store/packed_tables.h"

#define SHARD_FORMAT "sketchplan-shard"
enum { STORE_FORMAT_VERSION = 2 };

/* What a shard keeps of a workload besides its tables, so that a rerun need not plan it. */
typedef enum {
    RECORD_PLAN,     /* its line of plans.jsonl */
    RECORD_ROW,      /* its row of summary.csv, up to the column `reused` */
    RECORD_MESSAGES, /* for standard error */
    RECORD_MILP,     /* its textbook model, with --write-milp */
    RECORD_OUTCOME,  /* structs, which only the same build reads */
    RECORD_TARGETS,
    RECORD_PART_COUNT
} RecordPart;

/* Workloads visit the same columns in the same order, but one may stop after any table. */
typedef struct {
    const char *id; /* in the arena of `tables` */
    int64_t corpus_index;
    Hash key; /* of all that it depends on; zero if it may not be reused */
    Text record[RECORD_PART_COUNT];
    PackedTables tables;
    bool was_read; /* from a shard */
} ShardWorkload;

typedef VECTOR(ShardWorkload) ShardWorkloads;

size_t shard_workload_bytes(const ShardWorkload *workload);
void shard_workload_free(ShardWorkload *workload);
void shard_workloads_sort(ShardWorkloads *workloads); /* by corpus index */
void shard_workloads_free(ShardWorkloads *workloads);

/* "shard-FIRST-HASH.h5", after its lowest corpus index and a hash of its bytes. */
typedef struct {
    char text[sizeof "shard-0123456789-0123456789abcdef.h5"];
} ShardName;

bool shard_name_from(const char *file_name, ShardName *name);

/* Sorts the workloads by corpus index, and writes them into `folder`. The shard is durable, and has
 * its name, once the caller commits `output`. Given an `original` whose rows they are, all and in
 * order, it is a copy of that with new corpus indexes, and the workloads need no tables. */
bool shard_write(const char *folder, ShardWorkloads *workloads, const ShardName *original,
                 OutputFile *output, ShardName *name, Error *error);

typedef struct {
    const Hash *keys;
    const int64_t *corpus_indexes;
    size_t count;
} ShardKeys;

/* Quick, as it checks only what it reads. A shard of another format version has no keys. */
bool shard_read_keys(const char *folder, ShardName name, Arena *arena, ShardKeys *keys,
                     Error *error);

/* Fails if any byte of the file has changed. The caller frees `workloads`, even then. */
bool shard_read(const char *folder, ShardName name, bool with_tables, ShardWorkloads *workloads,
                Error *error);

/* Writes run.h5, with a link to each shard in the folder `shards` beside it, into the open
 * `output`. The caller commits that. */
bool shard_write_index(OutputFile *output, const ShardName *names, size_t count, Error *error);

/* For the writer and the reader. */
const char *shard_record_part_name(RecordPart part);
ShardName shard_name_of(int64_t first, Hash contents);
