#include "store/hdf5_image.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { GROWTH_BYTES = 1 << 16, MOST_KEPT_BYTES = 64 << 20 };

/* HDF5 looks on the disk for a file of the image's name, so this is the name of none. */
#define IMAGE_NAME "/"

static Text image;

/* HDF5 would copy the image for each property list and file. With these four, all share it. */

static void *resize(void *old, size_t size, H5FD_file_image_op_t purpose, void *state) {
    (void)old, (void)purpose, (void)state;
    if (size > image.length) text_make_room(&image, size - image.length);
    return image.bytes;
}

static void *share(size_t size, H5FD_file_image_op_t purpose, void *state) {
    return resize(NULL, size, purpose, state);
}

static void *skip_copy(void *to, const void *from, size_t size, H5FD_file_image_op_t purpose,
                       void *state) {
    (void)from, (void)size, (void)purpose, (void)state;
    return to;
}

static herr_t keep(void *bytes, H5FD_file_image_op_t purpose, void *state) {
    (void)bytes, (void)purpose, (void)state;
    return 0;
}

/* The 1.10 format has checksums on its own structures, and is quicker to write. */
static hid_t access_properties(void) {
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
    H5Pset_fapl_core(access, GROWTH_BYTES, false);
    H5Pset_file_image_callbacks(access, &(H5FD_file_image_callbacks_t){.image_malloc = share,
                                                                       .image_memcpy = skip_copy,
                                                                       .image_realloc = resize,
                                                                       .image_free = keep});
    return access;
}

hid_t hdf5_image_create(hid_t creation) {
    hid_t access = access_properties();
    hid_t file = H5Fcreate(IMAGE_NAME, H5F_ACC_TRUNC, creation, access);
    H5Pclose(access);
    return file;
}

static bool load(const char *path, Error *error) {
    int from = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = from < 0 ? -1 : 1;
    while (count > 0) {
        text_make_room(&image, GROWTH_BYTES);
        count = TEMP_FAILURE_RETRY(
            read(from, image.bytes + image.length, image.capacity - image.length));
        if (count > 0) image.length += (size_t)count;
    }
    if (count < 0) fail(error, "%s cannot be read: %m", path);
    if (from >= 0) close(from);
    return count == 0;
}

bool hdf5_image_copy(const char *original, hid_t *file, Error *error) {
    bool loaded = load(original, error);
    if (loaded) {
        hid_t access = access_properties();
        H5Pset_file_image(access, image.bytes, image.length);
        *file = H5Fopen(IMAGE_NAME, H5F_ACC_RDWR, access);
        H5Pclose(access);
    }
    text_clear(&image);
    return loaded;
}

bool hdf5_image_save(hid_t file, bool sound, OutputFile *output, Hash *contents, Error *error) {
    ssize_t length = H5Fflush(file, H5F_SCOPE_LOCAL) < 0 ? -1 : H5Fget_file_image(file, NULL, 0);
    bool built = H5Fclose(file) >= 0 && length > 0 && sound;
    if (built) {
        *contents = hash_bytes(image.bytes, (size_t)length);
        text_add_bytes(&output->text, image.bytes, (size_t)length);
    }
    bool saved = built ? output_file_flush(output, error)
                       : fail(error, "cannot write %s: HDF5 failed to build it", output->name);
    if (image.capacity > MOST_KEPT_BYTES) text_free(&image);
    return saved;
}
