#include "tests/support/test.h"

#include "store/shard.h"

#include <glob.h>
#include <hdf5.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

/* HDF5 loses a few blocks of its own when it refuses a damaged file. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define IGNORING_LEAKS(call) (H5garbage_collect(), __lsan_disable(), (call), __lsan_enable())
#else
#define IGNORING_LEAKS(call) ((void)(call))
#endif

typedef struct {
    Hash hash;
    double cost;
    int64_t window;
    uint32_t input;
    uint8_t kind;
} Row;

/* Row i of the workload at corpus index n has the input 1000000 n + i. */
static ShardWorkload make_workload(const char *id, uint32_t corpus_index, uint32_t row_count) {
    VECTOR(Row) rows = {0};
    for (uint32_t i = 0; i < row_count; i++)
        VECTOR_PUSH(&rows, (Row){{i, UINT64_MAX - i},
                                 i + 0.5,
                                 -(int64_t)i - INT32_MAX,
                                 1000000 * corpus_index + i,
                                 (uint8_t)(200 + i)});
    ShardWorkload workload = {.id = id, .corpus_index = corpus_index, .key = {corpus_index, 1}};
    text_format(&workload.record[RECORD_PLAN], "plan of %s", id);
    ColumnVisitor visitor = packed_tables_visitor(&workload.tables);
    VISIT_FIELD(visitor, "rows", &rows, input, U32);
    VISIT_FIELD(visitor, "rows", &rows, kind, U8);
    visit_column(visitor, (ColumnView){"letters", "byte", COLUMN_U8, id, 1, strlen(id)});
    VISIT_FIELD(visitor, "rows", &rows, window, I64);
    VISIT_FIELD(visitor, "rows", &rows, cost, F64);
    VISIT_FIELD(visitor, "rows", &rows, hash, HASH);
    visit_column(visitor, (ColumnView){"empty", "nothing", COLUMN_F64, NULL, sizeof(double), 0});
    VECTOR_FREE(&rows);
    return workload;
}

static const char *folder(void) {
    test_write_file("run/shards/note", "");
    return test_scratch_path("run/shards");
}

static const char *path_of(ShardName name) { return test_format("%s/%s", folder(), name.text); }

static bool save(ShardWorkloads *workloads, ShardName *name, Error *error) {
    OutputFile output;
    bool written =
        shard_write(test_scratch_path("run/shards"), workloads, NULL, &output, name, error) &&
        output_files_commit(&output, 1, error);
    shard_workloads_free(workloads);
    return written;
}

/* The first workload failed, and so has no columns. */
static bool write_example(uint32_t last_row_count, ShardName *name, Error *error) {
    ShardWorkloads workloads = {0};
    VECTOR_PUSH(&workloads, make_workload("cd", 7, last_row_count));
    VECTOR_PUSH(&workloads, (ShardWorkload){.id = "bad", .corpus_index = 4});
    VECTOR_PUSH(&workloads, make_workload("a", 5, 2));
    VECTOR_PUSH(&workloads, make_workload("\xC3\xA9t\xC3\xA9", 6, 0));
    return save(&workloads, name, error);
}

static ShardName example(uint32_t last_row_count) {
    Error error = {0};
    ShardName name = {0};
    folder();
    EXPECT_THAT(write_example(last_row_count, &name, &error), "%s", error.message);
    return name;
}

/* Whether the dataset can be read, and holds exactly these bytes. */
static bool holds(const char *path, const char *name, const void *expected, size_t size) {
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
    hid_t type = H5Dget_type(dataset), space = H5Dget_space(dataset);
    char *values = ALLOCATE(char, size);
    bool equal = dataset >= 0 &&
                 (size_t)H5Sget_simple_extent_npoints(space) * H5Tget_size(type) == size &&
                 H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0 &&
                 memcmp(values, expected, size) == 0;
    free(values);
    H5Sclose(space);
    H5Tclose(type);
    H5Dclose(dataset);
    H5Fclose(file);
    return equal;
}

#define HOLDS(path, name, Type, ...)                                                               \
    holds((path), (name), (const Type[]){__VA_ARGS__}, sizeof((const Type[]){__VA_ARGS__}))

static size_t file_size(const char *path) {
    struct stat status;
    CHECK(stat(path, &status) == 0);
    return (size_t)status.st_size;
}

TEST(columns_of_every_type_run_on_from_one_workload_to_the_next) {
    const char *path = path_of(example(1));
    EXPECT(HOLDS(path, "tables/rows/input", uint32_t, 5000000, 5000001, 7000000));
    EXPECT(HOLDS(path, "tables/rows/kind", uint8_t, 200, 201, 200));
    EXPECT(HOLDS(path, "tables/rows/window", int64_t, -2147483647, -2147483648, -2147483647));
    EXPECT(HOLDS(path, "tables/rows/cost", double, 0.5, 1.5, 0.5));
    EXPECT(
        HOLDS(path, "tables/rows/hash", uint64_t, 0, UINT64_MAX, 1, UINT64_MAX - 1, 0, UINT64_MAX));
    EXPECT(holds(path, "tables/empty/nothing", "", 0));
}

TEST(offsets_and_ids_say_which_rows_are_whose) {
    const char *path = path_of(example(1));
    EXPECT(HOLDS(path, "offsets/rows", int64_t, 0, 0, 2, 2, 3));
    EXPECT(HOLDS(path, "offsets/letters", int64_t, 0, 0, 1, 6, 8));
    EXPECT(HOLDS(path, "offsets/empty", int64_t, 0, 0, 0, 0, 0));
    EXPECT(HOLDS(path, "workloads/corpus_index", int64_t, 4, 5, 6, 7));
    const char ids[4][5] = {"bad", "a", "\xC3\xA9t\xC3\xA9", "cd"};
    EXPECT(holds(path, "workloads/id", ids, sizeof ids));
}

TEST(a_shard_states_its_format_version) {
    hid_t file = H5Fopen(path_of(example(1)), H5F_ACC_RDONLY, H5P_DEFAULT);
    hid_t attribute = H5Aopen(file, "format_version", H5P_DEFAULT);
    int version = 0;
    EXPECT(H5Aread(attribute, H5T_NATIVE_INT, &version) >= 0 && version == STORE_FORMAT_VERSION);
    H5Aclose(attribute);
    H5Fclose(file);
}

TEST(a_long_column_reads_back_until_one_bit_is_damaged) {
    enum { ROWS = 50001 };
    const char *path = path_of(example(ROWS));
    uint32_t *inputs = ALLOCATE(uint32_t, ROWS + 2);
    for (uint32_t i = 0; i < ROWS + 2; i++) inputs[i] = i < 2 ? 5000000 + i : 7000000 + i - 2;
    size_t size = (ROWS + 2) * sizeof *inputs;
    EXPECT(holds(path, "tables/rows/input", inputs, size));

    const char *bytes = test_read_file(path);
    const char *spot = memmem(bytes, file_size(path), &inputs[100], 4 * sizeof *inputs);
    FILE *file = fopen(path, "r+");
    CHECK(spot && file && fseek(file, spot - bytes, SEEK_SET) == 0);
    inputs[100] ^= 1;
    CHECK(fwrite(&inputs[100], sizeof *inputs, 1, file) == 1 && fclose(file) == 0);
    EXPECT(!holds(path, "tables/rows/input", inputs, size));
    free(inputs);
}

TEST(equal_contents_give_equal_names) {
    ShardName first = example(3), second = example(3), other = example(4);
    EXPECT_TEXT(first.text, second.text);
    EXPECT(strcmp(first.text, other.text) != 0);
}

TEST(workloads_that_were_read_back_mix_with_new_ones) {
    ShardWorkloads workloads = {0};
    ShardName name = example(1);
    Error error;
    EXPECT(shard_read(folder(), name, true, &workloads, &error) && workloads.count == 4);
    EXPECT_TEXT(workloads.items[3].id, "cd");
    EXPECT_TEXT(text_string(&workloads.items[3].record[RECORD_PLAN]), "plan of cd");
    VECTOR_PUSH(&workloads, make_workload("new", 2, 1));
    EXPECT(save(&workloads, &name, &error));
    const char *path = path_of(name);
    EXPECT(HOLDS(path, "tables/rows/input", uint32_t, 2000000, 5000000, 5000001, 7000000));
    EXPECT(HOLDS(path, "tables/rows/cost", double, 0.5, 0.5, 1.5, 0.5));
    EXPECT(HOLDS(path, "offsets/letters", int64_t, 0, 3, 3, 4, 9, 11));
    EXPECT(HOLDS(path, "workloads/key", uint64_t, 2, 1, 0, 0, 5, 1, 6, 1, 7, 1));
}

TEST(damage_to_any_byte_is_noticed) {
    ShardName name = example(1);
    const char *path = path_of(name), *bytes = test_read_file(path);
    FILE *file = fopen(path, "r+");
    CHECK(file && setvbuf(file, NULL, _IONBF, 0) == 0);
    for (size_t at = 0; at < file_size(path); at += 97) {
        CHECK(fseek(file, (long)at, SEEK_SET) == 0 && fputc(bytes[at] ^ 16, file) != EOF);
        ShardWorkloads workloads = {0};
        Error error;
        Arena arena = {0};
        ShardKeys keys;
        bool read;
        IGNORING_LEAKS(
            read = shard_read_keys(test_scratch_path("run/shards"), name, &arena, &keys, &error));
        if (read) EXPECT(keys.count == 4 && keys.keys[3].low == 7 && keys.corpus_indexes[3] == 7);
        arena_free(&arena);
        EXPECT(!shard_read(test_scratch_path("run/shards"), name, false, &workloads, &error));
        CHECK(fseek(file, (long)at, SEEK_SET) == 0 && fputc(bytes[at], file) != EOF);
    }
    fclose(file);
}

TEST(the_index_finds_its_shards_after_the_folder_has_moved) {
    ShardName name = example(1);
    OutputFile index;
    Error error;
    EXPECT(output_file_open(&index, test_scratch_path("run/run.h5"), &error) &&
           shard_write_index(&index, &name, 1, &error) && output_files_commit(&index, 1, &error));
    CHECK(rename(test_scratch_path("run"), test_scratch_path("after")) == 0);
    EXPECT(HOLDS(test_scratch_path("after/run.h5"), "shard-0000000004/tables/rows/kind", uint8_t,
                 200, 201, 200));
}

TEST(a_write_that_runs_out_of_room_keeps_the_old_shard_and_leaves_nothing_else) {
    const char *path = path_of(example(1));
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_FSIZE, &limit) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    for (rlim_t room = 0; room < 2000000; room = 2 * room + 500) {
        CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, limit.rlim_max}) == 0);
        Error error = {0};
        bool written = write_example(60000, &(ShardName){0}, &error);
        CHECK(setrlimit(RLIMIT_FSIZE, &limit) == 0);

        EXPECT(!written);
        EXPECT_TEXT(error.message,
                    test_format("cannot write %s/shard-0000000004: File too large", folder()));
        EXPECT(H5Fget_obj_count((hid_t)H5F_OBJ_ALL, H5F_OBJ_ALL) == 0);
    }
    EXPECT(HOLDS(path, "offsets/rows", int64_t, 0, 0, 2, 2, 3));
    glob_t hidden;
    EXPECT(glob(test_scratch_path("run/shards/.shard*"), 0, NULL, &hidden) == GLOB_NOMATCH);
    globfree(&hidden);
}
