/* Writes one HDF5 file. The first failure is kept and reported on closing, so callers check once.
 * Equal calls give equal bytes. Hold hdf5_lock meanwhile. */
#pragma once

#include "base/output_file.h"
#include "base/table.h"

#include <hdf5.h>

typedef struct {
    hid_t file;
    hid_t group, empty, chunked; /* how groups and datasets are created */
    const OutputFile *output;
    int first_errno; /* 0 while all is well */
} Hdf5Writer;

/* Writes into the open `output`, which the caller commits after hdf5_close. The root gets the
 * attributes `format` and `format_version`. */
Hdf5Writer hdf5_create(const OutputFile *output, const char *format, uint32_t format_version);
bool hdf5_close(Hdf5Writer *writer, Error *error);

/* Replaces all values of one dataset, in the HDF5 file that `output` already holds. */
bool hdf5_overwrite(const OutputFile *output, const char *path, const int64_t *values,
                    Error *error);

/* Of the root. The text is not empty. */
void hdf5_add_text_attribute(Hdf5Writer *writer, const char *name, const char *value);

/* Paths start at the root, and the groups above them must exist. */
void hdf5_add_group(Hdf5Writer *writer, const char *path);
void hdf5_add_link(Hdf5Writer *writer, const char *path, const char *other_file);

/* Checksummed datasets. A hash is a row of two integers; a string is padded with NULs. */
void hdf5_add_column(Hdf5Writer *writer, const char *path, ColumnType type, const void *values,
                     size_t count);
void hdf5_add_strings(Hdf5Writer *writer, const char *path, const char *values, size_t width,
                      size_t count);
