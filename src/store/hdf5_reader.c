#include "store/hdf5_reader.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void hdf5_lock(void) {
    pthread_mutex_lock(&lock);
    /* No file is open at exit, so HDF5's handler would only take time. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

void hdf5_unlock(void) {
    /* Left alone, the list of errors would be lost with its thread. */
    H5Eclear2(H5E_DEFAULT);
    pthread_mutex_unlock(&lock);
}

bool hdf5_require(Hdf5Reader *reader, bool sound, const char *what) {
    if (!sound && !reader->failed) {
        fail(&reader->error, "%s is damaged: cannot read %s", reader->path, what);
        reader->failed = true;
    }
    return !reader->failed;
}

/* HDF5 refuses the id that a failed call returns, so only the last call needs a check. */
static void read_attribute(Hdf5Reader *reader, const char *name, hid_t type, void *value) {
    hid_t attribute = H5Aopen(reader->file, name, H5P_DEFAULT), space = H5Aget_space(attribute);
    hdf5_require(reader,
                 H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, value) >= 0,
                 name);
    H5Sclose(space);
    H5Aclose(attribute);
}

Hdf5Reader hdf5_open(const char *path, const char *format) {
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    Hdf5Reader reader = {.file = H5Fopen(path, H5F_ACC_RDONLY, access), .path = path};
    H5Pclose(access);
    hdf5_require(&reader, reader.file >= 0, "it as HDF5");

    char found[64] = "";
    hid_t text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, sizeof found);
    H5Tset_cset(text, H5T_CSET_UTF8);
    read_attribute(&reader, "format", text, found);
    H5Tclose(text);
    hdf5_require(&reader, strcmp(found, format) == 0, format);
    read_attribute(&reader, "format_version", H5T_NATIVE_UINT32, &reader.format_version);
    return reader;
}

bool hdf5_finish_reading(Hdf5Reader *reader, Error *error) {
    H5Fclose(reader->file);
    if (reader->failed) *error = reader->error;
    return !reader->failed;
}

bool hdf5_has(Hdf5Reader *reader, const char *path) {
    htri_t exists = H5Lexists(reader->file, path, H5P_DEFAULT);
    return hdf5_require(reader, exists >= 0, path) && exists;
}

typedef struct {
    Arena *arena;
    StringVector *names;
} Listing;

static herr_t add_name(hid_t group, const char *name, const H5L_info_t *link, void *state) {
    (void)group, (void)link;
    Listing *listing = state;
    VECTOR_PUSH(listing->names, arena_string(listing->arena, name));
    return 0;
}

void hdf5_list(Hdf5Reader *reader, const char *group, Arena *arena, StringVector *names) {
    if (reader->failed) return;
    herr_t result = H5Literate_by_name(reader->file, group, H5_INDEX_NAME, H5_ITER_INC, NULL,
                                       add_name, &(Listing){arena, names}, H5P_DEFAULT);
    hdf5_require(reader, result >= 0, group);
}

const char *hdf5_read_link(Hdf5Reader *reader, const char *name, Arena *arena) {
    H5L_info_t link;
    if (H5Lget_info(reader->file, name, &link, H5P_DEFAULT) < 0 || link.type != H5L_TYPE_EXTERNAL)
        return NULL;
    char *value = arena_allocate(arena, link.u.val_size + 1, 1);
    const char *file = NULL;
    if (H5Lget_val(reader->file, name, value, link.u.val_size, H5P_DEFAULT) >= 0)
        H5Lunpack_elink_val(value, link.u.val_size, NULL, &file, NULL);
    return file;
}

hid_t hdf5_type_of(ColumnType type) {
    const hid_t types[] = {[COLUMN_U8] = H5T_NATIVE_UINT8,
                           [COLUMN_U32] = H5T_NATIVE_UINT32,
                           [COLUMN_I64] = H5T_NATIVE_INT64,
                           [COLUMN_F64] = H5T_NATIVE_DOUBLE,
                           [COLUMN_HASH] = H5T_NATIVE_UINT64};
    return types[type];
}

/* False for a type that hdf5_writer.c does not write. */
static bool find_type(hid_t type, hsize_t width, ColumnType *found) {
    for (*found = 0; *found <= COLUMN_HASH; ++*found)
        if (H5Tequal(type, hdf5_type_of(*found)) > 0)
            return width == (*found == COLUMN_HASH ? 2 : 1);
    *found = COLUMN_U8;
    return width == 1 && H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0;
}

static bool read_rows(const Hdf5Reader *reader, hid_t dataset, hid_t type, hid_t space,
                      size_t first, Arena *arena, ColumnView *view) {
    hsize_t size[2] = {0, 1};
    int dimensions = H5Sget_simple_extent_ndims(space);
    TRY((dimensions == 1 || dimensions == 2) && H5Sget_simple_extent_dims(space, size, NULL) >= 0);
    TRY(find_type(type, size[1], &view->type) && first <= size[0]);
    if (view->count == HDF5_ALL_ROWS) view->count = size[0] - first;
    view->stride = H5Tget_size(type) * size[1];
    TRY(view->stride && view->count <= size[0] - first);
    /* A dataset may claim any size, and memory is only spent on what the file could hold. */
    hsize_t file_size = 0;
    TRY(H5Fget_filesize(reader->file, &file_size) >= 0 && view->count <= file_size / view->stride);
    void *values = arena_allocate(arena, view->count, view->stride);
    view->first = values;
    if (!view->count) return true;
    size[0] = view->count;
    hid_t memory = H5Screate_simple(dimensions, size, NULL);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){first, 0}, NULL, size, NULL);
    bool read = H5Dread(dataset, type, memory, space, H5P_DEFAULT, values) >= 0;
    H5Sclose(memory);
    return read;
}

ColumnView hdf5_read(Hdf5Reader *reader, const char *dataset, size_t first, size_t count,
                     Arena *arena) {
    if (reader->failed) return (ColumnView){0};
    ColumnView view = {.count = count};
    hid_t opened = H5Dopen2(reader->file, dataset, H5P_DEFAULT);
    hid_t type = H5Dget_type(opened), space = H5Dget_space(opened);
    hdf5_require(reader, read_rows(reader, opened, type, space, first, arena, &view), dataset);
    H5Sclose(space);
    H5Tclose(type);
    H5Dclose(opened);
    return reader->failed ? (ColumnView){0} : view;
}
