#include "store/hdf5_writer.h"

#include "store/hdf5_reader.h"

/* Reading one workload reads and checks whole chunks, so they are kept small. */
enum { CHUNK_BYTES = 1 << 16 };

/* HDF5 refuses the id that a failed call returns, so later calls fail without harm. */
static hid_t checked(Hdf5Writer *writer, hid_t result) {
    writer->failed |= result < 0;
    return result;
}

static hid_t timeless_properties(hid_t kind) {
    hid_t properties = H5Pcreate(kind);
    H5Pset_obj_track_times(properties, false);
    return properties;
}

static hid_t string_type(size_t width) {
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, width);
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

static void add_attribute(Hdf5Writer *writer, const char *name, hid_t type, const void *value) {
    hid_t space = H5Screate(H5S_SCALAR);
    hid_t attribute =
        checked(writer, H5Acreate2(writer->file, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    checked(writer, H5Awrite(attribute, type, value));
    checked(writer, H5Aclose(attribute));
    H5Sclose(space);
}

void hdf5_add_text_attribute(Hdf5Writer *writer, const char *name, const char *value) {
    hid_t type = string_type(strlen(value));
    add_attribute(writer, name, type, value);
    H5Tclose(type);
}

Hdf5Writer hdf5_create(const char *format, uint32_t format_version) {
    hid_t creation = timeless_properties(H5P_FILE_CREATE);
    Hdf5Writer writer = {.file = hdf5_image_create(creation),
                         .group = timeless_properties(H5P_GROUP_CREATE),
                         .empty = timeless_properties(H5P_DATASET_CREATE),
                         .chunked = timeless_properties(H5P_DATASET_CREATE)};
    H5Pset_fletcher32(writer.chunked);
    H5Pclose(creation);

    hdf5_add_text_attribute(&writer, "format", format);
    add_attribute(&writer, "format_version", H5T_NATIVE_UINT32, &format_version);
    return writer;
}

bool hdf5_close(Hdf5Writer *writer, OutputFile *output, Hash *contents, Error *error) {
    H5Pclose(writer->group);
    H5Pclose(writer->empty);
    H5Pclose(writer->chunked);
    return hdf5_image_save(writer->file, !writer->failed, output, contents, error);
}

bool hdf5_copy_with(const char *original, const char *path, const int64_t *values,
                    OutputFile *output, Hash *contents, Error *error) {
    Hdf5Writer writer = {0};
    TRY(hdf5_image_copy(original, &writer.file, error));
    hid_t dataset = H5Dopen2(writer.file, path, H5P_DEFAULT);
    checked(&writer, H5Dwrite(dataset, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    checked(&writer, H5Dclose(dataset));
    return hdf5_image_save(writer.file, !writer.failed, output, contents, error);
}

void hdf5_add_group(Hdf5Writer *writer, const char *path) {
    if (writer->failed) return;
    hid_t group =
        checked(writer, H5Gcreate2(writer->file, path, H5P_DEFAULT, writer->group, H5P_DEFAULT));
    checked(writer, H5Gclose(group));
}

void hdf5_add_link(Hdf5Writer *writer, const char *path, const char *other_file) {
    checked(writer,
            H5Lcreate_external(other_file, "/", writer->file, path, H5P_DEFAULT, H5P_DEFAULT));
}

static size_t divide_up(size_t a, size_t b) { return (a + b - 1) / b; }

static void add_dataset(Hdf5Writer *writer, const char *path, hid_t type, const void *values,
                        size_t rows, size_t width) {
    if (writer->failed) return;
    int dimensions = width > 1 ? 2 : 1;
    hid_t space = H5Screate_simple(dimensions, (hsize_t[]){rows, width}, NULL);
    size_t bytes = rows * width * H5Tget_size(type);
    hid_t creation = rows ? writer->chunked : writer->empty;
    /* Even chunks, because the last one is stored whole. */
    if (rows)
        H5Pset_chunk(creation, dimensions,
                     (hsize_t[]){divide_up(rows, divide_up(bytes, CHUNK_BYTES)), width});
    hid_t dataset = checked(
        writer, H5Dcreate2(writer->file, path, type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
    if (rows) checked(writer, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    checked(writer, H5Dclose(dataset));
    H5Sclose(space);
}

void hdf5_add_column(Hdf5Writer *writer, const char *path, ColumnType type, const void *values,
                     size_t count) {
    add_dataset(writer, path, hdf5_type_of(type), values, count, type == COLUMN_HASH ? 2 : 1);
}

void hdf5_add_strings(Hdf5Writer *writer, const char *path, const char *values, size_t width,
                      size_t count) {
    hid_t type = string_type(width);
    add_dataset(writer, path, type, values, count, 1);
    H5Tclose(type);
}
