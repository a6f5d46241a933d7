/* Each column in turn: its count in 8 bytes, and its values, padded to a multiple of 8. */
#include "workload/columns.h"

static size_t padded(size_t length) { return (length + 7) & ~(size_t)7; }

static void pack_column(void *bytes, const ColumnView *column) {
    uint64_t count = column->count;
    size_t length = column->count * column->stride;
    text_add_bytes(bytes, (const char *)&count, sizeof count);
    text_add_bytes(bytes, column->first, length);
    text_add_bytes(bytes, (const char[8]){0}, padded(length) - length);
}

void workload_pack(const Workload *workload, Text *bytes) {
    workload_visit(workload, (ColumnVisitor){pack_column, bytes});
}

typedef struct {
    const char *next;
    size_t left;
    bool is_cut_short;
    VECTOR(ColumnView) columns;
} Unpacker;

/* An empty workload is visited for the names and types. */
static void unpack_column(void *state, const ColumnView *model) {
    Unpacker *unpacker = state;
    uint64_t count = UINT64_MAX;
    if (unpacker->left >= sizeof count) memcpy(&count, unpacker->next, sizeof count);
    if (count > unpacker->left || sizeof count + padded(count * model->stride) > unpacker->left) {
        unpacker->is_cut_short = true;
        return;
    }
    VECTOR_PUSH(&unpacker->columns,
                (ColumnView){model->table, model->name, model->type, unpacker->next + sizeof count,
                             model->stride, count});
    size_t length = sizeof count + padded(count * model->stride);
    unpacker->next += length;
    unpacker->left -= length;
}

bool workload_unpack(const void *bytes, size_t length, Workload *workload, Error *error) {
    Unpacker unpacker = {.next = bytes, .left = length};
    workload_visit(&(Workload){0}, (ColumnVisitor){unpack_column, &unpacker});
    Columns columns = {.items = unpacker.columns.items, .count = unpacker.columns.count};
    bool loaded = unpacker.is_cut_short || unpacker.left
                      ? fail(error, "a packed workload has the wrong length")
                      : workload_load(&columns, workload, error);
    VECTOR_FREE(&unpacker.columns);
    return loaded;
}
