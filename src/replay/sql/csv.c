/* Tables from CSV files as RFC 4180 has them, with a header. An empty cell without quotes is NULL,
 * as PostgreSQL's COPY writes it. */
#include "input/source.h"
#include "replay/sql/store.h"
#include "replay/sql/tables.h"

#include <strings.h>
#include <sys/stat.h>

typedef struct {
    Datum value; /* a text or NULL */
    size_t offset;
} Cell;

typedef struct {
    Store *store;
    Source source;
    size_t offset;
    VECTOR(Cell) cells; /* the header's, and then each row's */
    uint32_t width;
    char separator;
    bool is_padded; /* as its header is, with spaces that are no part of the cells */
    Error *error;
} Csv;

static Position place(const Csv *csv, size_t offset) {
    return position_after(csv->source.start, csv->source.bytes, offset);
}

static int peek(const Csv *csv) {
    return csv->offset < csv->source.length ? (unsigned char)csv->source.bytes[csv->offset] : EOF;
}

static bool take(Csv *csv, char character) { return peek(csv) == character && ++csv->offset; }

static bool cell_ends(const Csv *csv) {
    return peek(csv) == csv->separator || peek(csv) == '\n' || peek(csv) == EOF;
}

static void take_padding(Csv *csv) {
    bool is_header = !csv->width;
    while ((is_header || csv->is_padded) && take(csv, ' ')) csv->is_padded = true;
}

/* False if it is never closed. */
static bool read_quoted(Csv *csv, Text *text) {
    while (peek(csv) != EOF) {
        if (take(csv, '"') && peek(csv) != '"') return true;
        text_add_char(text, csv->source.bytes[csv->offset++]);
    }
    return false;
}

static bool read_cell(Csv *csv) {
    take_padding(csv);
    size_t start = csv->offset;
    Text text = {0};
    bool is_quoted = take(csv, '"'), is_closed = !is_quoted || read_quoted(csv, &text);
    while (!is_quoted && !cell_ends(csv)) text_add_char(&text, csv->source.bytes[csv->offset++]);
    while (!is_quoted && !csv->width && text.length && text.bytes[text.length - 1] == ' ')
        text.length--;
    take_padding(csv);
    bool is_null = !is_quoted && !text.length;
    Datum value = datum_from_text(&csv->store->values, &text);
    if (!is_closed) return fail_at(csv->error, place(csv, start), "this quote is never closed");
    if (!cell_ends(csv))
        return fail_at(csv->error, place(csv, csv->offset), "the cell goes on after its quote");
    if (value.kind == DATUM_ERROR)
        return fail_at(csv->error, place(csv, start), "this cell is too long");
    VECTOR_PUSH(&csv->cells, (Cell){is_null ? NULL_DATUM : value, start});
    return true;
}

/* The first comma, semicolon or tab outside quotes, in the first line that has anything. */
static char separator_of(Source source) {
    Source line = {0};
    bool is_quoted = false;
    for (size_t i = 0, length = source_next_line(&source, &line) ? line.length : 0; i < length;
         i++) {
        is_quoted ^= line.bytes[i] == '"';
        if (!is_quoted && strchr(",;\t", line.bytes[i])) return line.bytes[i];
    }
    return ',';
}

static bool takes_blank_line(Csv *csv) {
    size_t start = csv->offset;
    while (take(csv, ' ')) continue;
    if (take(csv, '\n') || peek(csv) == EOF) return true;
    csv->offset = start;
    return false;
}

/* A blank line is a row only where rows have one cell. */
static bool read_cells(Csv *csv) {
    csv->separator = separator_of(csv->source);
    while (peek(csv) != EOF) {
        if (csv->width != 1 && takes_blank_line(csv)) continue;
        uint32_t first = csv->cells.count;
        do TRY(read_cell(csv));
        while (take(csv, csv->separator));
        take(csv, '\n');
        if (!csv->width) csv->width = csv->cells.count;
        if (csv->cells.count - first != csv->width)
            return fail_at(csv->error, place(csv, csv->cells.items[first].offset),
                           "this row has %u cells, but the header has %u", csv->cells.count - first,
                           csv->width);
    }
    return csv->width ||
           fail_at(csv->error, csv->source.start, "expected a header of column names");
}

/* NO_INDEX if there is none. A name in the same case comes first. */
static uint32_t column_named(const Csv *csv, const char *name) {
    uint32_t found = NO_INDEX;
    for (uint32_t i = csv->width; i-- > 0;) {
        Datum header = csv->cells.items[i].value;
        if (header.kind && strcmp(header.text, name) == 0) return i;
        if (header.kind && strcasecmp(header.text, name) == 0) found = i;
    }
    return found;
}

/* The narrowest that holds all of a column. */
static DatumKind kind_of_column(const Csv *csv, uint32_t column) {
    static const DatumKind kinds[] = {DATUM_INTEGER, DATUM_NUMBER, DATUM_BOOLEAN, DATUM_DATE,
                                      DATUM_TIME};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        bool holds = true;
        for (uint32_t at = csv->width + column; holds && at < csv->cells.count; at += csv->width) {
            Datum text = csv->cells.items[at].value;
            holds = !text.kind || !*text.text ||
                    (datum_cast(&csv->store->values, text, kinds[i]).kind != DATUM_ERROR &&
                     (kinds[i] != DATUM_DATE || !strchr(text.text, ':')) &&
                     (kinds[i] != DATUM_BOOLEAN || strchr("tfTF", *text.text)));
        }
        if (holds) return kinds[i];
    }
    return DATUM_TEXT;
}

static bool convert_column(Csv *csv, const Field *field, uint32_t column) {
    DatumKind kind = field->kind ? field->kind : kind_of_column(csv, column);
    if (!field->kind && field->is_summed && kind == DATUM_TEXT) kind = DATUM_NUMBER;
    for (uint32_t at = csv->width + column; at < csv->cells.count; at += csv->width) {
        Cell *cell = &csv->cells.items[at];
        if (kind != DATUM_TEXT && cell->value.kind && !*cell->value.text) cell->value = NULL_DATUM;
        cell->value = datum_cast(&csv->store->values, cell->value, kind);
        if (cell->value.kind == DATUM_ERROR)
            return fail_at(csv->error, place(csv, cell->offset), "%s: %s", field->name,
                           cell->value.text);
        if (!cell->value.kind && (!field->is_nullable || field->is_time))
            return fail_at(csv->error, place(csv, cell->offset), "%s cannot be NULL", field->name);
    }
    return true;
}

static bool add_rows(Csv *csv, const SqlTable *table, uint32_t *columns, DataSource *rows) {
    uint32_t width = table->fields.count;
    for (uint32_t i = 0; i < width; i++) {
        const Field *field = table->fields.items[i];
        columns[i] = column_named(csv, field->name);
        if (columns[i] != NO_INDEX)
            TRY(convert_column(csv, field, columns[i]));
        else if ((field->is_read || field->is_time) && strcmp(field->name, "*") != 0)
            return fail_at(csv->error, csv->source.start, "the header lacks the column \"%s\"",
                           field->name);
    }
    for (uint32_t first = csv->width; first < csv->cells.count; first += csv->width) {
        Tuple *draft =
            store_draft(csv->store, width, HASH_WORDS(table->name.index, rows->rows.count).low);
        Row row = {0};
        for (uint32_t i = 0; i < width; i++) {
            draft->cells[i] =
                columns[i] == NO_INDEX ? NULL_DATUM : csv->cells.items[first + columns[i]].value;
            if (table->fields.items[i]->is_time) row.time_ms = draft->cells[i].integer;
        }
        row.key = store_keep(csv->store, draft);
        VECTOR_PUSH(&rows->rows, row);
    }
    return true;
}

static bool read_table(Store *store, const SqlTable *table, const char *path, Dataset *data,
                       Error *error) {
    SourceFile file;
    Arena arena = {0};
    Csv csv = {.store = store, .error = error};
    bool read = source_open(path, path, &file, error);
    if (read) csv.source = source_with_plain_line_breaks(&file.source, &arena);
    read = read && read_cells(&csv) &&
           add_rows(&csv, table, ARENA_NEW(&arena, uint32_t, table->fields.count),
                    dataset_source(data, table->name));
    VECTOR_FREE(&csv.cells);
    arena_free(&arena);
    source_close(&file);
    return read;
}

bool read_tables(Replay *replay, const char *path, Dataset *data, Error *error) {
    Store *store = replay->store;
    struct stat status;
    bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    if (!is_folder && store->tables.count > 1)
        return fail(error,
                    "%s: the queries read %u tables, so give a folder with a TABLE.csv for each",
                    path, store->tables.count);
    for (uint32_t i = 0; i < store->tables.count; i++) {
        const SqlTable *table = store->tables.items[i];
        const char *name = symbol_text(&replay->ir.symbols, table->name);
        if (is_folder && strchr(name, '/'))
            return fail(error, "%s: no file can be named %s.csv", path, name);
        TRY(read_table(store, table,
                       is_folder ? arena_format(&replay->arena, "%s/%s.csv", path, name) : path,
                       data, error));
    }
    return true;
}
