#include "workload/fields.h"

/* Each member starts at 0, so one offsetof serves every table. */
#define ROW_MEMBER(name, Type, FIELDS) Type name;
typedef union {
    WORKLOAD_TABLES(ROW_MEMBER)
} Row;

#define FLAG .kind = FIELD_FLAG
#define ENUM(last) .kind = FIELD_ENUM, .greatest = (last)
#define COUNT .kind = FIELD_COUNT
#define TIME .kind = FIELD_TIME
#define NUMBER .kind = FIELD_NUMBER
#define STRING .kind = FIELD_STRING
#define OPTIONAL_STRING .kind = FIELD_OPTIONAL_STRING
#define LIST(table, count)                                                                         \
    .kind = FIELD_LIST, .items = RECORD_##table, .count_offset = offsetof(Row, count)
#define ROW(table) .kind = FIELD_ROW, .items = RECORD_##table
#define WHOLE_TABLE(table, vector)                                                                 \
    .kind = FIELD_WHOLE_TABLE, .items = RECORD_##table,                                            \
    .count_offset = offsetof(Row, vector.count), .capacity_offset = offsetof(Row, vector.capacity)
#define NOT_STORED .kind = FIELD_NOT_STORED

#define DESCRIBE_FIELD(member, ...) {.path = #member, .offset = offsetof(Row, member), __VA_ARGS__},
#define DESCRIBE_FIELDS(name, Type, FIELDS)                                                        \
    static const Field name##_fields[] = {FIELDS(DESCRIBE_FIELD, name)};
WORKLOAD_TABLES(DESCRIBE_FIELDS)

#define DESCRIBE_RECORD(name, Type, FIELDS)                                                        \
    {#name, sizeof(Type), name##_fields, COUNT_OF(name##_fields)},
const Record workload_records[RECORD_COUNT] = {WORKLOAD_TABLES(DESCRIBE_RECORD)};

/* An error here means that a struct has a field which fields.h does not list. Each is initialised
 * from its listed fields by position, which also finds a field that would fit into padding. */
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic error "-Wmissing-field-initializers"
#define READ_FIELD(member, ...) row->member,
#define REBUILD(name, Type, FIELDS)                                                                \
    Type name = {FIELDS(READ_FIELD, name)};                                                        \
    row->name = name;
__attribute__((unused)) static void every_field_is_listed(Row *row){WORKLOAD_TABLES(REBUILD)}

ColumnView field_column(const Record *record, const Field *field) {
    static const ColumnType types[] = {
        [FIELD_FLAG] = COLUMN_U8,
        [FIELD_ENUM] = COLUMN_U8,
        [FIELD_COUNT] = COLUMN_U32,
        [FIELD_TIME] = COLUMN_I64,
        [FIELD_NUMBER] = COLUMN_F64,
        [FIELD_STRING] = COLUMN_I64,
        [FIELD_OPTIONAL_STRING] = COLUMN_I64,
        [FIELD_LIST] = COLUMN_U32,
        [FIELD_ROW] = COLUMN_U32,
    };
    const char *members = field->path + strlen(record->table);
    ColumnType type = types[field->kind];
    return (ColumnView){record->table, *members ? members + 1 : "value", type,
                        .stride = column_value_size(type)};
}
