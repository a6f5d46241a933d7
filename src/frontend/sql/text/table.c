/* CREATE TABLE is read from its tokens: only names, types and NULLs matter, and the dialects
 * differ in nearly everything else. */
#include "frontend/sql/text/table.h"

#include "frontend/sql/text/list.h"
#include "frontend/sql/text/script.h"

#define SERIAL_TYPES "serial smallserial bigserial serial2 serial4 serial8"

typedef struct {
    const char *text;
    Language language;
    Arena *arena;
    SqlError *error;
    VECTOR(TableColumn) columns;
    Map column_by_name;
    Token *primary_key; /* the bracket before its columns */
} TableReader;

ColumnKind column_kind_of(const char *type, size_t length) {
    static const char *const names[] = {
        [TYPE_TIMESTAMP] = "timestamp timestamptz datetime datetime32 datetime64",
        [TYPE_STRING] = "text varchar char character bpchar string fixedstring utf8",
        [TYPE_INTEGER] = "int integer tinyint smallint bigint int2 int4 int8 int16 int32 int64 "
                         "int128 int256 uint8 uint16 uint32 uint64 uint128 uint256 " SERIAL_TYPES,
        [TYPE_NUMBER] = "real float double float4 float8 float32 float64 numeric dec decimal "
                        "decimal32 decimal64 decimal128 decimal256",
    };
    for (ColumnKind kind = TYPE_TIMESTAMP; kind <= TYPE_NUMBER; kind++)
        if (word_is_among(type, length, names[kind])) return kind;
    return TYPE_OTHER;
}

static bool ends_item(const Token *token) { return TOKEN_IS(token, ',', ')'); }

static bool is_constraint(const Token *item, Language language) {
    if (token_spells(item, "constraint primary unique check foreign")) return true;
    if (token_spells(item, "exclude")) return TOKEN_IS(item + 1, '(', WORD_USING);
    return language == LANGUAGE_CLICKHOUSE && token_spells(item, "index projection") &&
           !ends_item(item + 1) && !ends_item(item + 2) &&
           column_kind_of(item[1].text, item[1].length) == TYPE_OTHER;
}

static bool read_column(TableReader *reader, Token *item) {
    size_t offset = (size_t)(item->text - reader->text);
    if (item->code == WORD_LIKE)
        return sql_fail(reader->error, offset, "LIKE is not supported here: list the columns");
    const char *name =
        token_is_name(item) ? token_value(item, reader->language, reader->arena) : NULL;
    if (!name || !token_is_name(item + 1))
        return sql_fail(reader->error, offset, "expected a column's name and type");
    uint32_t next = reader->columns.count;
    if (map_intern(&reader->column_by_name, hash_string(name), next) != next)
        return sql_fail(reader->error, offset, "the column \"%s\" is declared twice", name);

    TableColumn column = {.name = name, .nullable = reader->language != LANGUAGE_CLICKHOUSE};
    const Token *type = item + 1;
    for (; token_spells(type, "nullable lowcardinality") && type[1].code == '('; type += 2)
        column.nullable |= token_spells(type, "nullable");
    column.type = column_kind_of(type->text, type->length);
    if (token_spells(type, SERIAL_TYPES)) column.nullable = false;
    bool in_default = false;
    for (Token *token = item + 1; !ends_item(token); token = token_skip(token)) {
        in_default |= token_spells(token, "default materialized alias");
        if (!in_default && TOKEN_IS(token, '[', WORD_ARRAY)) column.type = TYPE_OTHER;
        if (!in_default && token->code == WORD_NULL) column.nullable = true;
        bool not_null =
            token->code == WORD_NULL && token[-1].code == WORD_NOT && token[-2].code != WORD_IS;
        if (not_null || token_spells(token, "primary")) column.nullable = false;
    }
    LIST_PUSH(reader->arena, &reader->columns, column);
    return true;
}

static bool read_columns(TableReader *reader, Token *open) {
    for (Token *token = open + 1; token < open->partner; token++) {
        bool constraint = is_constraint(token, reader->language);
        if (!constraint) TRY(read_column(reader, token));
        for (; !ends_item(token); token = token_skip(token))
            if (constraint && token_spells(token, "primary") && token[2].code == '(')
                reader->primary_key = token + 2;
    }
    if (token_spells(open->partner + 1, "inherits"))
        return sql_fail(reader->error, open->partner[1].text - reader->text,
                        "INHERITS is not supported: list the columns");
    /* ClickHouse's primary keys may hold NULLs. */
    Token *key = reader->language == LANGUAGE_CLICKHOUSE ? NULL : reader->primary_key;
    for (Token *token = key; key && token < key->partner; token++) {
        if (!token_is_name(token)) continue;
        const char *name = token_value(token, reader->language, reader->arena);
        uint32_t index = map_find(&reader->column_by_name, hash_string(name));
        if (index < reader->columns.count) reader->columns.items[index].nullable = false;
    }
    return true;
}

static uint32_t only_timestamp(const TableReader *reader) {
    uint32_t found = NO_INDEX;
    for (uint32_t i = 0; i < reader->columns.count; i++) {
        if (reader->columns.items[i].type != TYPE_TIMESTAMP) continue;
        if (found != NO_INDEX) return NO_INDEX;
        found = i;
    }
    return found;
}

static bool read_table(TableReader *reader, Token *token, Table *table) {
    const char *text = reader->text;
    StatementHead head = statement_head(text, text + strlen(text), reader->language, reader->arena);
    if (head.kind != STATEMENT_CREATE_TABLE || !head.name)
        return sql_fail(reader->error, token->text - text,
                        "expected CREATE TABLE with a name and a list of columns");
    while (token->code != TOKEN_END && token->text < head.rest) token++;
    if (token->code == '(') TRY(read_columns(reader, token));
    if (!reader->columns.count)
        return sql_fail(reader->error, token->text - text, "expected a list of columns");
    *table =
        (Table){head.name, reader->columns.items, reader->columns.count, only_timestamp(reader)};
    return true;
}

bool sql_read_table(const char *statement, Language language, Arena *arena, Table *table,
                    SqlError *error) {
    Arena scratch = {0};
    TableReader reader = {.text = statement, .language = language, .arena = arena, .error = error};
    Token *tokens = tokens_read(statement, language, &scratch, error);
    bool sound = tokens && read_table(&reader, tokens, table);
    map_free(&reader.column_by_name);
    arena_free(&scratch);
    return sound;
}
