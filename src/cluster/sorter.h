/* Puts the entries of reports into corpus order. While one workload is slow the others go on
 * finishing, so what waits for it goes to a temporary file. */
#pragma once

#include "cluster/report.h"

typedef struct Held Held;

/* Zeroed but for the first two fields, it is empty. */
typedef struct {
    size_t next_index;
    const char *folder; /* for the temporary file; NULL for the system's */

    VECTOR(Held) heap; /* by the index of each report's next entry */
    size_t bytes_in_memory;
    FILE *file;
    size_t reports_in_file, file_length;
    Text entry;
} Sorter;

/* Takes over the report. */
bool sorter_add(Sorter *sorter, Text report, Error *error);

/* Sets `entry` to the next in corpus order, valid until the next call, or to NULL if that has yet
 * to arrive. */
bool sorter_take(Sorter *sorter, const char **entry, Error *error);

void sorter_free(Sorter *sorter);
