/* The HDF5 files of a run; docs/running.md has their layout. A shard holds the tables of some
 * workloads end to end, because a group per workload is a hundred times slower to write. */
#pragma once

#include "base/output_file.h"
#include "store/packed_tables.h"

enum { STORE_FORMAT_VERSION = 1 };

/* All workloads of a shard have the same columns, except that one may have none at all. */
typedef struct {
    const char *id;
    int64_t corpus_index;
    PackedTables tables;
} ShardWorkload;

/* Equal for shards that would hold the same bytes. */
Hash shard_hash(const ShardWorkload *workloads, size_t count);

bool shard_write(const char *path, const ShardWorkload *workloads, size_t count, Error *error);

typedef struct {
    const char *name;
    const char *path; /* relative to the index, so that the run folder can move */
} ShardLink;

/* Writes a file of external links into the open `output`, which the caller commits. */
bool shard_write_index(const OutputFile *output, const ShardLink *links, size_t count,
                       Error *error);
