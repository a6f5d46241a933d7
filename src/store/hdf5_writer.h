/* Writes one HDF5 file. A failure is reported on closing, so callers check once.
 * Equal calls give equal bytes. Hold hdf5_lock meanwhile. */
#pragma once

#include "base/table.h"
#include "store/hdf5_image.h"

typedef struct {
    hid_t file;
    hid_t group, empty, chunked; /* how groups and datasets are created */
    bool failed;
} Hdf5Writer;

/* The root gets the attributes `format` and `format_version`. */
Hdf5Writer hdf5_create(const char *format, uint32_t format_version);

/* Writes the file into the open `output`, which the caller commits, and hashes its bytes. */
bool hdf5_close(Hdf5Writer *writer, OutputFile *output, Hash *contents, Error *error);

/* The same for a copy of the file `original`, with other values in the dataset at `path`. */
bool hdf5_copy_with(const char *original, const char *path, const int64_t *values,
                    OutputFile *output, Hash *contents, Error *error);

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
