/* Tables, subqueries, VALUES and functions in FROM. */
#include "frontend/sql/bind/binder.h"
#include "frontend/sql/text/script.h"

static void add_output(Draft *draft, Result *result, const char *name, const Column *column) {
    PUSH(draft, &result->outputs, (Output){name, column->term});
}

Result copy_result(Binder *binder, Result result) {
    Draft *draft = binder->draft;
    Result copy = {.relation = draft_relation(draft, RELATION_MAP, result.relation, NULL)};
    for (uint32_t i = 0; i < result.outputs.count; i++) {
        Output output = result.outputs.items[i];
        add_output(draft, &copy, output.name, define_once(binder, copy.relation, output.term));
    }
    return copy;
}

Result rename_outputs(Binder *binder, Result result, Syntax *const *names, size_t count,
                      int location) {
    if (count) require_schemas(binder, &result, location, "a list of column names");
    if (count > result.outputs.count) REFUSE(binder, location, "there are more names than columns");
    for (size_t i = 0; i < count; i++) result.outputs.items[i].name = names[i]->string->sval;
    return result;
}

void add_source(Binder *binder, Block *block, Result result, const char *name,
                const PgQuery__Alias *alias, int location) {
    if (alias)
        result = rename_outputs(binder, result, alias->colnames, alias->n_colnames, location);
    Source *source = make_source(binder, alias ? alias->aliasname : name);
    for (uint32_t i = 0; i < result.outputs.count; i++)
        add_field(binder, source, result.outputs.items[i].name, result.outputs.items[i].term);
    PUSH(binder->draft, &block->sources, source);
}

static void add_star(Draft *draft, Result *result, const char *table) {
    Column *star = draft_column(draft, result->relation, TYPE_OTHER);
    star->name = SQL_STAR;
    star->star_of = table;
    add_output(draft, result, SQL_STAR, star);
}

static Result scan_table(Binder *binder, const char *name, const char *bare_name) {
    Draft *draft = binder->draft;
    Result result = {.relation = draft_relation(draft, RELATION_SCAN, NULL, NULL)};
    const Table *table = binder->catalog ? catalog_find(binder->catalog, name) : NULL;
    if (!table && binder->catalog) table = catalog_find(binder->catalog, bare_name);
    result.relation->source = name;
    result.relation->table = table;
    if (!table) add_star(draft, &result, name);
    for (uint32_t i = 0; table && i < table->column_count; i++) {
        const TableColumn *declared = &table->columns[i];
        Column *column = draft_column(draft, result.relation, declared->type);
        column->name = declared->name;
        column->nullable = declared->nullable;
        column->not_null = !declared->nullable;
        add_output(draft, &result, declared->name, column);
    }
    return result;
}

static Result find_named_query(Binder *binder, const NameScope *scope, const char *name,
                               int location) {
    for (; scope; scope = scope->outer) {
        Block *block = scope->block;
        draft_spend(binder->draft, 1);
        uint32_t index =
            block->named_queries.count
                ? map_find(&binder->draft->names, name_key(KEY_NAMED_QUERY, block->serial, name))
                : NO_INDEX;
        if (index != NO_INDEX) {
            Result found = block->named_queries.items[index];
            block->reads_previous_rows |= found.relation == block->previous_rows;
            return found;
        }
        refuse_early_reference(binder, block, name, location);
    }
    return (Result){0};
}

static Relation *bind_table(Binder *binder, Block *block, const PgQuery__RangeVar *table) {
    Arena *arena = &binder->draft->arena;
    if (!table->inh) REFUSE(binder, table->location, "ONLY is not supported");
    const char *name = qualified_name(qualified_name(table->catalogname, table->schemaname, arena),
                                      table->relname, arena);
    Result result = {0};
    if (!*table->schemaname)
        result = find_named_query(binder, &block->empty, name, table->location);
    if (!result.relation) result = read_view(binder, name, table->location);
    /* Each reader of a CTE or view has columns of its own. */
    result =
        result.relation ? copy_result(binder, result) : scan_table(binder, name, table->relname);
    add_source(binder, block, result, table->relname, table->alias, table->location);
    return result.relation;
}

static Relation *bind_final(Binder *binder, Block *block, const PgQuery__RangeTableSample *sample) {
    if (strcmp(last_name(sample->method, sample->n_method), MARK_FINAL) != 0)
        REFUSE(binder, sample->location, "sampling is not supported");
    Relation *scan = bind_table(binder, block, sample->relation->range_var);
    if (scan->kind != RELATION_SCAN) REFUSE(binder, sample->location, "FINAL needs a table");
    scan->final = true;
    return scan;
}

static Relation *one_row(Draft *draft) {
    Relation *values = draft_relation(draft, RELATION_VALUES, NULL, NULL);
    PUSH(draft, &values->terms, EMPTY_LIST);
    return values;
}

/* Subqueries among the values are joined to one row, which the values then read. */
static Relation *with_subqueries(Binder *binder, Relation *values) {
    Relation *row = one_row(binder->draft), *joined = attach_deferred(binder, row, values->terms);
    return joined == row ? values : make_join(binder, FUNCTION_INNER_JOIN, joined, values);
}

Result bind_values(Binder *binder, Block *block) {
    Draft *draft = binder->draft;
    const Select *select = block->select;
    Relation *values = draft_relation(draft, RELATION_VALUES, NULL, NULL);
    size_t width = select->values_lists[0]->list->n_items;
    for (size_t i = 0; i < select->n_values_lists; i++) {
        const PgQuery__List *row = select->values_lists[i]->list;
        if (row->n_items != width)
            REFUSE(binder, syntax_location(row->items[0]), "the rows of VALUES differ in length");
        Terms terms = bind_expressions(binder, &block->empty, row->items, width);
        PUSH(draft, &values->terms, draft_list(draft, terms.items, terms.count));
        forbid_calls(binder, block, VECTOR_LAST(&values->terms), HOLDS_MEASURE | HOLDS_WINDOW,
                     "VALUES");
    }
    Result result = {.relation = with_subqueries(binder, values)};
    for (size_t i = 0; i < width; i++)
        add_output(draft, &result, arena_format(&draft->arena, "column%zu", i + 1),
                   draft_column(draft, values, TYPE_NUMBER));
    return result;
}

/* ClickHouse's table functions take bare names of clusters and tables, and other such functions. */
static TermId bind_table_argument(Binder *binder, const NameScope *scope, const Syntax *argument) {
    if (!binder->draft->clickhouse || !SYNTAX_IS(argument, COLUMN_REF))
        return bind_plain(binder, scope, argument, "FROM");
    const PgQuery__ColumnRef *name = argument->column_ref;
    return draft_string(binder->draft, joined_name(binder, name->fields, name->n_fields));
}

static void add_function_columns(Binder *binder, const PgQuery__RangeFunction *item,
                                 const char *name, size_t width, Result *result) {
    Draft *draft = binder->draft;
    const PgQuery__Alias *alias = item->alias;
    size_t named = alias ? alias->n_colnames : 0;
    if (named > item->ordinality + width) width = named - item->ordinality;
    if (!width) add_star(draft, result, name);
    const char *own_name = alias && width == 1 ? alias->aliasname : name;
    for (size_t i = 0; i < width; i++)
        add_output(draft, result, own_name, draft_column(draft, result->relation, TYPE_NUMBER));
    if (item->ordinality && width)
        add_output(draft, result, "ordinality",
                   draft_column(draft, result->relation, TYPE_INTEGER));
}

static Relation *bind_function(Binder *binder, const NameScope *lateral,
                               const PgQuery__RangeFunction *item) {
    Draft *draft = binder->draft;
    const Syntax *syntax = item->functions[0]->list->items[0];
    int location = syntax_location(syntax);
    if (item->is_rowsfrom || item->n_coldeflist || !SYNTAX_IS(syntax, FUNC_CALL))
        REFUSE(binder, location, "this form of table function is not supported");
    const PgQuery__FuncCall *call = syntax->func_call;
    const char *name = joined_name(binder, call->funcname, call->n_funcname);
    Terms arguments = {0};
    for (size_t i = 0; i < call->n_args; i++)
        PUSH(draft, &arguments, bind_table_argument(binder, lateral, call->args[i]));

    bool known = scalar_kind(name) == SCALAR_EXPANDS;
    /* An unknown function may read tables, so its rows depend on when it runs. */
    TermId rows = known ? make_scalar_call(binder, name, arguments, location)
                        : make_timed_call(binder, name, arguments);
    Result result = {.relation = draft_relation(draft, RELATION_VALUES, NULL, NULL)};
    PUSH(draft, &result.relation->terms,
         item->ordinality ? TOTAL(draft, "WITH ORDINALITY", rows) : rows);
    size_t width = known && !strstr(name, "json");
    add_function_columns(binder, item, name, strcmp(name, "unnest") == 0 ? call->n_args : width,
                         &result);
    add_source(binder, lateral->block, result, name, item->alias, location);
    return with_subqueries(binder, result.relation);
}

Relation *bind_from_item(Binder *binder, const NameScope *lateral, const Syntax *item) {
    Block *block = lateral->block;
    switch (item->node_case) {
    case PG_QUERY__NODE__NODE_RANGE_VAR: return bind_table(binder, block, item->range_var);
    case PG_QUERY__NODE__NODE_JOIN_EXPR: return bind_join(binder, lateral, item->join_expr);
    case PG_QUERY__NODE__NODE_RANGE_FUNCTION:
        return bind_function(binder, lateral, item->range_function);
    case PG_QUERY__NODE__NODE_RANGE_TABLE_SAMPLE:
        return bind_final(binder, block, item->range_table_sample);
    case PG_QUERY__NODE__NODE_RANGE_SUBSELECT: {
        const PgQuery__RangeSubselect *subquery = item->range_subselect;
        const Select *select = subquery->subquery->select_stmt;
        Result result = bind_select(binder, select, subquery->lateral ? lateral : &block->empty);
        add_source(binder, block, result, "", subquery->alias, select_location(select));
        return result.relation;
    }
    default: REFUSE(binder, syntax_location(item), "this kind of table is not supported");
    }
}

Relation *bind_from(Binder *binder, Block *block) {
    Relation *relation = NULL;
    for (size_t i = 0; i < block->select->n_from_clause; i++) {
        NameScope lateral = {block, 0, block->sources.count, block->empty.outer};
        Relation *item = bind_from_item(binder, &lateral, block->select->from_clause[i]);
        relation = relation ? make_join(binder, FUNCTION_INNER_JOIN, relation, item) : item;
    }
    return relation ? relation : one_row(binder->draft);
}
