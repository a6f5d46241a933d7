/* The bytes of the HDF5 file that is being written. They stay in memory until the file is closed,
 * because a failed write leaves HDF5 with a file that it can neither use nor close. There is one
 * image, so that its pages are reused. Hold hdf5_lock throughout. */
#pragma once

#include "base/hash.h"
#include "base/output_file.h"

#include <hdf5.h>

/* The file is negative if HDF5 fails. `original` is read, and left as it is. */
hid_t hdf5_image_create(hid_t creation);
bool hdf5_image_copy(const char *original, hid_t *file, Error *error);

/* Closes the file and, if it is `sound`, adds its bytes to `output`. */
bool hdf5_image_save(hid_t file, bool sound, OutputFile *output, Hash *contents, Error *error);
