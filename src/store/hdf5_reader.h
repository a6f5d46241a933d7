/* Reads one HDF5 file. The first failure is kept, later calls give nothing, and closing reports
 * it. Checksums are verified. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/table.h"
#include "base/vector.h"

#include <hdf5.h>

/* Of one value, or of half a hash. */
hid_t hdf5_type_of(ColumnType type);

/* HDF5 may be built for one thread, so readers and writers take turns: hold this around them. */
void hdf5_lock(void);
void hdf5_unlock(void);

typedef struct {
    hid_t file;
    const char *path; /* not copied */
    uint32_t format_version;
    bool failed;
    Error error;
} Hdf5Reader;

/* Fails unless the root's attribute `format` is as given. */
Hdf5Reader hdf5_open(const char *path, const char *format);
bool hdf5_finish_reading(Hdf5Reader *reader, Error *error);

/* Fails the reader unless `sound`. Returns whether all is still well. */
bool hdf5_require(Hdf5Reader *reader, bool sound, const char *what);

/* Whether a group that is there has this member. */
bool hdf5_has(Hdf5Reader *reader, const char *path);

/* Adds the names in a group, in the order of strcmp. */
void hdf5_list(Hdf5Reader *reader, const char *group, Arena *arena, StringVector *names);

/* The file that an external link names; NULL if it is none. */
const char *hdf5_read_link(Hdf5Reader *reader, const char *name, Arena *arena);

#define HDF5_ALL_ROWS SIZE_MAX

/* Some rows of a dataset, densely and without names. Padded strings are COLUMN_U8, and the stride
 * is their width. */
ColumnView hdf5_read(Hdf5Reader *reader, const char *dataset, size_t first, size_t count,
                     Arena *arena);
