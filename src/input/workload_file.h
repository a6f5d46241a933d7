/* Workload files, added one after another to one workload. */
#pragma once

#include "input/reader.h"
#include "input/source.h"

/* A file that fails adds nothing. With `may_pass_over`, one that is plainly no workload is only
 * counted. The source's name must last as long as the workload. */
bool workload_file_read(WorkloadReader *reader, const Source *source, bool may_pass_over,
                        Error *error);

/* The same in two steps, of which the first needs no reader. The entries start zeroed. */
typedef struct {
    Workload read;           /* only its queries */
    IndexVector own_targets; /* those that state their accuracy */
} Entries;

bool workload_file_parse(const Source *source, Arena *tree, const Value **root, Entries *entries,
                         Error *error);
bool workload_file_add(WorkloadReader *reader, const Value *root, Entries *entries,
                       bool may_pass_over, Error *error);
void entries_free(Entries *entries);

/* The same for a file that is a tree already, with its entries. */
bool workload_file_read_tree(WorkloadReader *reader, const Value *root, bool may_pass_over,
                             Error *error);

/* Gives the queries from `first` on their language, and adds the facts in `data`. */
bool workload_file_read_context(WorkloadReader *reader, uint32_t first, const Value *language,
                                const Value *data, Error *error);
