/* Which workloads were being planned when a run died. Each rank keeps a small mapped file with a
 * slot for each thread, so that noting a workload costs no system call and outlasts the process.
 * A workload is known by the hash of its id. */
#pragma once

#include "base/map.h"
#include "cluster/rank.h"

typedef struct {
    Hash *slots; /* NULL if nothing is stored */
    size_t slot_count;
    const char *path;
    Arena arena;
} Journal;

bool journal_open(Journal *journal, const Rank *rank, size_t slot_count, Error *error);

/* The calling thread is now at this workload, or with NULL, at none. */
void journal_note(Journal *journal, size_t slot, const char *id);

/* This rank will not die of its workloads, so none is a suspect. */
void journal_withdraw(const Journal *journal);
void journal_free(Journal *journal);

/* The rest is for rank 0, while no journal is open. */

typedef VECTOR(Hash) Suspects;

/* Adds the workloads that earlier runs left as suspects, or died at. */
void journal_read_suspects(const char *shards_path, Map *suspects);

/* Replaces all that with this list. */
bool journal_write_suspects(const char *shards_path, const Suspects *suspects, Error *error);
