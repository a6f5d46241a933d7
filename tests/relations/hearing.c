#include "tests/relations/hearing.h"

#include "replay/sql/relation.h"
#include "replay/survey.h"
#include "tests/relations/postgres.h"

#include <math.h>

struct Case {
    const char *query, *failure;
    bool is_ordered;
    uint32_t width, row_count;
    VECTOR(Datum) cells; /* with their texts in the hearing's pool */
};

/* now() stands still, and DataFusion's aggregates are exact. */
static const char prologue[] =
    "DROP SCHEMA IF EXISTS own CASCADE; CREATE SCHEMA own; SET search_path = own, pg_catalog;\n"
    "CREATE FUNCTION now() RETURNS timestamp STABLE RETURN current_setting('own.now')::timestamp;\n"
    "CREATE FUNCTION add(all_so_far numeric[], x numeric, q numeric) RETURNS numeric[]\n"
    "  RETURN coalesce(all_so_far, ARRAY[q]) || x;\n"
    "CREATE FUNCTION add(all_so_far numeric[], x numeric) RETURNS numeric[]\n"
    "  RETURN add(all_so_far, x, 0.5);\n"
    "CREATE FUNCTION quantile_of(a numeric[]) RETURNS float8\n"
    "  RETURN (SELECT percentile_cont(a[1]) WITHIN GROUP (ORDER BY x) FROM unnest(a[2:]) x);\n"
    "CREATE AGGREGATE approx_percentile_cont(numeric, numeric)\n"
    "  (sfunc = add, stype = numeric[], finalfunc = quantile_of);\n"
    "CREATE AGGREGATE median(numeric) (sfunc = add, stype = numeric[], finalfunc = quantile_of);\n"
    "CREATE FUNCTION count_distinct(a anycompatiblearray) RETURNS bigint LANGUAGE sql\n"
    "  AS 'SELECT count(DISTINCT x) FROM unnest(a) x';\n"
    "CREATE AGGREGATE approx_distinct(anycompatible)\n"
    "  (sfunc = array_append, stype = anycompatiblearray, finalfunc = count_distinct);\n";

#define CASE_MARK "=case="

static const char *type_of_column(const Store *store, const SqlTable *table,
                                  const DataSource *source, uint32_t column) {
    static const char *const types[] = {
        [DATUM_NULL] = "numeric",   [DATUM_BOOLEAN] = "boolean", [DATUM_INTEGER] = "integer",
        [DATUM_NUMBER] = "numeric", [DATUM_TEXT] = "text",       [DATUM_DATE] = "date",
        [DATUM_TIME] = "timestamp"};
    DatumKind kind = table->fields.items[column]->kind;
    for (uint32_t i = 0; !kind && i < source->rows.count; i++)
        kind = tuple_of(store, source->rows.items[i].key)->cells[column].kind;
    return types[kind];
}

static void add_table(Store *store, const DataSource *source, Text *script) {
    const SqlTable *table = store_table(store, source->name);
    const char *name = symbol_text(&store->replay->ir.symbols, source->name);
    text_format(script, "CREATE TABLE %s (", name);
    for (uint32_t i = 0; i < table->fields.count; i++)
        text_format(script, "%s\"%s\" %s", i ? ", " : "", table->fields.items[i]->name,
                    type_of_column(store, table, source, i));
    text_format(script, ");\nCOPY %s FROM STDIN (NULL 'NULL');\n", name);
    for (uint32_t i = 0; i < source->rows.count; i++) {
        const Tuple *row = tuple_of(store, source->rows.items[i].key);
        for (uint32_t j = 0; j < row->width; j++) {
            datum_print(row->cells[j], script);
            text_add_char(script, j + 1 < row->width ? '\t' : '\n');
        }
    }
    text_add(script, "\\.\n");
}

static void add_views(const Query *query, Text *script) {
    for (const View *view = query->views; view; view = view->older)
        if (view->statement && strstr(query->text, view->name))
            text_format(script, "%s;\n", view->statement);
}

/* Ranges take it that rows stamped now() or later have not arrived. */
static void keep_rows_before(Dataset *data, int64_t now_ms) {
    for (uint32_t i = 0; i < data->sources.count; i++) {
        DataSource *source = &data->sources.items[i];
        source->rows.count = rows_first_after(source->rows.items, source->rows.count, now_ms - 1);
        for (uint32_t j = 0; j < source->rows.count; j++) source->rows.items[j].late_ms = 0;
    }
}

static void keep_answer(Hearing *hearing, Case *heard, const Store *store, const Rows *answer) {
    heard->row_count = answer->count;
    for (uint32_t i = 0; i < answer->count; i++) {
        const Tuple *row = tuple_of(store, answer->items[i].key);
        for (uint32_t j = 0; j < heard->width; j++) {
            Datum cell = row->cells[j];
            if (cell.kind == DATUM_TEXT)
                cell = datum_text(&hearing->values, cell.text, strlen(cell.text));
            VECTOR_PUSH(&heard->cells, cell.kind >= DATUM_ARRAY
                                           ? datum_cast(&hearing->values, cell, DATUM_TEXT)
                                           : cell);
        }
    }
}

static void add_case(Hearing *hearing, Replay *replay, const Program *program, const Query *query,
                     Random random) {
    const Step *root = program->outputs.items[0].step;
    Case *heard = ALLOCATE(Case, 1);
    *heard = (Case){test_format("%s", query->text), .width = relation_of(root)->heading.count,
                    .is_ordered = strstr(query->text, "/* in total order */")};
    VECTOR_PUSH(&hearing->cases, heard);

    Requests requests = requests_choose(&query->schedule, ALL_TIME, false, &random);
    requests.list.count = 1;
    Clock clock = requests.list.items[0].clock;
    Dataset data =
        generate_data(replay, program, &(Program){0}, &requests, (DataRequest){.random = random});
    keep_rows_before(&data, clock.now_ms);
    Machine machine = machine_open(replay, program, &data, 0);
    machine_set_clock(&machine, clock);
    const Rows *answer = machine_read(&machine, root, moment_at(clock.now_ms));
    if (answer)
        keep_answer(hearing, heard, replay->store, answer);
    else
        heard->failure = test_format("%s", machine.error.message);

    Text *script = &hearing->script;
    text_format(script, "\\echo " CASE_MARK "\nBEGIN; SET own.now = '%s';\n",
                time_name(clock.now_ms).text);
    for (uint32_t i = 0; i < data.sources.count; i++)
        add_table(replay->store, &data.sources.items[i], script);
    add_views(query, script);
    text_format(script, "%s;\nROLLBACK;\n", query->text);
    rows_release(answer);
    machine_close(&machine);
    dataset_free(&data);
    requests_free(&requests);
}

void hearing_add(Hearing *hearing, const Workload *workload, uint64_t seed) {
    if (!hearing->script.length) text_add(&hearing->script, prologue);
    Replay replay;
    replay_open(&replay, workload);
    Program all = program_of_queries(&replay);
    for (uint32_t i = 0; i < all.outputs.count; i++) {
        const Query *query = &workload->queries.items[i];
        if (!EXPECT_THAT(all.outputs.items[i].step, "%s\n%s", query->text,
                         all.outputs.items[i].obstacle))
            continue;
        Program part = program_part(&all, &i, 1);
        add_case(hearing, &replay, &part, query, (Random){HASH_WORDS(seed, i).low});
        program_release(&part);
    }
    program_release(&all);
    replay_close(&replay);
}

/* ---- Comparing ---- */

static bool cell_agrees(Pool *pool, Datum ours, const char *text, size_t length) {
    Datum theirs = datum_text(pool, text, length);
    if (strcmp(theirs.text, POSTGRES_NULL) == 0 || !ours.kind)
        return !ours.kind && strcmp(theirs.text, POSTGRES_NULL) == 0;
    theirs = datum_cast(pool, theirs, ours.kind == DATUM_INTEGER ? DATUM_NUMBER : ours.kind);
    if (ours.kind != DATUM_NUMBER || theirs.kind != DATUM_NUMBER)
        return !datum_compare(ours, theirs);
    return fabs(ours.number - theirs.number) <= 1e-9 * fmax(fabs(ours.number), 1);
}

static bool row_agrees(Pool *pool, const Case *heard, uint32_t row, const char *line) {
    for (uint32_t i = 0; i < heard->width; i++) {
        size_t length = strcspn(line, POSTGRES_SEPARATOR "\n");
        TRY(cell_agrees(pool, heard->cells.items[row * heard->width + i], line, length));
        line += length;
        TRY((*line++ == '\n') == (i + 1 == heard->width));
    }
    return true;
}

static const char *our_row(const Case *heard, uint32_t row) {
    Text text = {0};
    for (uint32_t i = 0; row < heard->row_count && i < heard->width; i++) {
        datum_print(heard->cells.items[row * heard->width + i], &text);
        text_add_char(&text, ' ');
    }
    const char *kept = test_format("%s", text_string(&text));
    text_free(&text);
    return kept;
}

static bool answers_agree(Pool *pool, const Case *heard, const char *lines, const char *end) {
    bool *is_matched = ALLOCATE(bool, heard->row_count + 1);
    uint32_t first_unmatched = 0;
    for (; lines < end; lines = strchr(lines, '\n') + 1) {
        uint32_t row = first_unmatched,
                 last = heard->is_ordered ? MIN(row + 1, heard->row_count) : heard->row_count;
        while (row < last && (is_matched[row] || !row_agrees(pool, heard, row, lines))) row++;
        if (row == last) break;
        is_matched[row] = true;
        while (is_matched[first_unmatched]) first_unmatched++;
    }
    free(is_matched);
    return EXPECT_THAT(lines == end && first_unmatched == heard->row_count,
                       "%s\nPostgreSQL has: %.*s\nwe have:        %s", heard->query,
                       lines < end ? (int)strcspn(lines, "\n") : 0, lines,
                       our_row(heard, first_unmatched));
}

Ruling hearing_close(Hearing *hearing) {
    Ruling ruling = {.cases = hearing->cases.count};
    text_add(&hearing->script, "\\echo " CASE_MARK "\n");
    const char *output = postgres_run(text_string(&hearing->script)),
               *lines = strstr(output, CASE_MARK);
    EXPECT_THAT(lines && !memmem(output, (size_t)(lines - output), "ERROR", 5), "%.2000s", output);
    for (uint32_t i = 0; i < ruling.cases; i++) {
        Case *heard = hearing->cases.items[i];
        const char *end = lines ? strstr(lines += sizeof CASE_MARK, CASE_MARK) : NULL;
        bool they_fail = end && memmem(lines, (size_t)(end - lines), "ERROR: ", 7);
        if (they_fail && heard->failure) {
            ruling.failed_in_both++;

        } else if (EXPECT_THAT(end && !they_fail && !heard->failure, "%s\nfails only %s: %.300s",
                               heard->query, they_fail ? "there" : "here",
                               they_fail ? lines : heard->failure) &&
                   answers_agree(&hearing->values, heard, lines, end)) {
            ruling.agreed++;
            ruling.with_rows += heard->row_count > 0;
        }
        lines = end;
        VECTOR_FREE(&heard->cells);
        free(heard);
    }
    VECTOR_FREE(&hearing->cases);
    pool_free(&hearing->values);
    text_free(&hearing->script);
    return ruling;
}
