#include "input/mentions.h"

#include "input/data_workload.h"
#include "input/query_sources.h"

static bool has_promql(const Workload *workload) {
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        const Query *query = &workload->queries.items[i];
        if (query->language == LANGUAGE_PROMQL && query->status != QUERY_SKIPPED) return true;
    }
    return false;
}

static const char *nearest_column(const Table *table, const char *name) {
    StringVector columns = {0};
    for (uint32_t i = 0; i < table->column_count; i++)
        VECTOR_PUSH(&columns, table->columns[i].name);
    const char *nearest = names_nearest((Names){columns.items, columns.count}, name);
    VECTOR_FREE(&columns);
    return nearest ? nearest : "";
}

/* `table` is NULL if it has no schema. */
static bool check_for_table(const Mention *mention, const Table *table, Error *warning) {
    if (mention->kind == MENTION_OLD_SIGN)
        return fail_at(warning, mention->position,
                       "\"values_non_negative\" has no effect: it names no column of a SQL "
                       "table; use \"column_signs\"");
    return !table || table_has_column(table, mention->column) ||
           fail_at(
               warning, mention->position,
               "the column \"%s\" has no effect: the table \"%s\" lacks it; did you mean \"%s\"?",
               mention->column, table->name, nearest_column(table, mention->column));
}

static bool check_for_metric(const Mention *mention, Error *warning) {
    return mention->kind != MENTION_COLUMN || strcmp(mention->column, VALUE_COLUMN) == 0 ||
           fail_at(warning, mention->position,
                   "the column \"%s\" has no effect: a PromQL source's only column is \"%s\"",
                   mention->column, VALUE_COLUMN);
}

/* The tables of the queries that may read a column named like a metric's. */
static void list_tables_at_risk(WorkloadReader *reader, StringVector *tables) {
    const Workload *workload = reader->workload;
    bool has_old_sign = data_workload_default_has_old_sign(reader);
    for (uint32_t i = 0; i < reader->mentions.count; i++)
        has_old_sign |= reader->mentions.items[i].kind == MENTION_OLD_SIGN;
    for (uint32_t i = 0; has_old_sign && i < workload->queries.count; i++) {
        const Query *query = &workload->queries.items[i];
        if (query->language != LANGUAGE_PROMQL && query->status == QUERY_PLANNED &&
            (query->views || strcasestr(query->text, VALUE_COLUMN)))
            query_list_sources(workload, query, &reader->tree, tables);
    }
}

void mentions_settle(WorkloadReader *reader) {
    bool sql = reader_has_sql(reader), promql = has_promql(reader->workload);
    StringVector at_risk = {0};
    if (sql && promql) list_tables_at_risk(reader, &at_risk);
    for (uint32_t i = 0, count = reader->mentions.count; i < count; i++) {
        Mention copy = reader->mentions.items[i]; /* adding a sign adds to the list */
        const Mention *mention = &copy;
        const Table *table = sql ? catalog_find(&reader->workload->catalog, mention->source) : NULL;
        Error error;
        bool is_table =
            table || names_find((Names){at_risk.items, at_risk.count}, mention->source) != SIZE_MAX;
        if (is_table || mention->use == FACTS_FOR_TABLES ||
            (mention->use == FACTS_ALONE && !promql)) {
            if (!check_for_table(mention, table, &error)) reader_warn(reader, &error);
        } else if (mention->kind == MENTION_OLD_SIGN) {
            if (!data_workload_add_old_sign(reader, mention, &error))
                reader_note_unread(reader, &error);
        } else if (mention->use == FACTS_FOR_PROMQL || !sql) {
            if (!check_for_metric(mention, &error)) reader_warn(reader, &error);
        }
    }
    for (uint32_t i = 0; i < at_risk.count; i++)
        data_workload_withhold_old_sign(reader, at_risk.items[i]);
    VECTOR_FREE(&at_risk);
}
